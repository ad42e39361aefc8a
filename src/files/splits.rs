//! Divides input files into partitions, as Hadoop's input formats do.

use super::paths::{File, Subdirectories, find};
use super::{Compression, Files, ReadOptions};
use crate::error::{Result, bad_input};
use crate::graph::MAX_TASKS;

/// A byte range of one file. It holds each record whose preceding delimiter starts in the range,
/// and the file's first record if `start` is 0.
#[derive(Clone, serde::Serialize)]
pub(crate) struct Split {
    pub path: String,
    pub start: u64,
    pub end: u64,
}

/// How the files of an input are divided.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum InputFormat {
    /// `textFile`: one byte range for each partition.
    Text,
    /// `wholeTextFiles`: complete files, grouped by size.
    WholeText,
    /// `binaryFiles`: complete files, grouped as Spark groups them.
    #[cfg(target_arch = "wasm32")]
    Binary,
}

/// The block size of Hadoop's local file system.
const MAX_SPLIT_BYTES: u64 = 32 << 20;

/// Returns the splits of each partition of the files that `paths` names.
pub(crate) fn plan_partitions(
    files: &dyn Files,
    paths: &str,
    format: InputFormat,
    min_partitions: u32,
    options: &ReadOptions,
) -> Result<Vec<Vec<Split>>> {
    if options.delimiter.as_deref() == Some("") {
        return Err(bad_input!("the record delimiter must not be empty"));
    }
    let subdirectories = match format {
        _ if options.recursive => Subdirectories::Read,
        InputFormat::Text => Subdirectories::Reject,
        _ => Subdirectories::Skip,
    };
    let inputs = find(files, paths, subdirectories)?;
    let total_bytes: u64 = inputs.iter().map(|file| file.size).sum();
    let min_partitions = u64::from(min_partitions);
    match format {
        InputFormat::Text => {
            split_files(paths, inputs, (total_bytes / min_partitions).clamp(1, MAX_SPLIT_BYTES))
        }
        InputFormat::WholeText => {
            Ok(group_files(inputs, total_bytes.div_ceil(min_partitions).max(1)))
        }
        #[cfg(target_arch = "wasm32")]
        InputFormat::Binary => {
            // The defaults of spark.files.openCostInBytes and spark.files.maxPartitionBytes.
            let (open_cost, max_bytes) = (4 << 20, 128 << 20);
            let total_cost = total_bytes + open_cost * inputs.len() as u64;
            Ok(group_files(inputs, (total_cost / min_partitions).clamp(open_cost, max_bytes)))
        }
    }
}

/// Cuts each file into ranges of `split_bytes`. An empty file has no split.
fn split_files(paths: &str, inputs: Vec<File>, split_bytes: u64) -> Result<Vec<Vec<Split>>> {
    let mut partitions = Vec::new();
    for File { path, size } in inputs {
        let is_splittable =
            matches!(Compression::from_path(&path)?, None | Some(Compression::Bzip2));
        let mut start = 0;
        while start < size {
            if partitions.len() as u64 >= MAX_TASKS {
                return Err(bad_input!("{paths} would have more than {MAX_TASKS} partitions"));
            }
            // The last split may exceed `split_bytes` by 10%.
            let is_last = !is_splittable || (size - start) * 10 <= split_bytes * 11;
            let end = if is_last { size } else { start + split_bytes };
            partitions.push(vec![Split { path: path.clone(), start, end }]);
            start = end;
        }
    }
    Ok(partitions)
}

/// Adds files to a partition until it holds at least `partition_bytes`.
fn group_files(inputs: Vec<File>, partition_bytes: u64) -> Vec<Vec<Split>> {
    let (mut partitions, mut current, mut current_bytes) = (Vec::new(), Vec::new(), 0);
    for File { path, size } in inputs {
        current.push(Split { path, start: 0, end: size });
        current_bytes += size;
        if current_bytes >= partition_bytes {
            partitions.push(std::mem::take(&mut current));
            current_bytes = 0;
        }
    }
    partitions.extend((!current.is_empty()).then_some(current));
    partitions
}
