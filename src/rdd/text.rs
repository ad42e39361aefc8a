//! `text_file`, `whole_text_files` and `save_as_text_file`, as lineage nodes and a job.

use super::job::Results;
use super::step::Step;
use super::{Data, Rdd, SparkContext, call};
use crate::error::{Result, TaskError};
use crate::files::{
    self, Compression, Files, InputFormat, OutputDirectory, ReadOptions, RecordReader, Split,
};
use crate::lineage::{Call, partition_count};
use crate::task::Started;
use std::cell::Cell;
use std::fmt::{Display, Write};
use std::rc::Rc;

fn read_records(
    files: Rc<dyn Files>,
    split: &Split,
    delimiter: Option<String>,
    step: Step,
) -> impl Iterator<Item = String> + use<> {
    let max_bytes = step.task.limits.max_bytes;
    let mut reader = step.check(RecordReader::new(files, split, delimiter.as_deref(), max_bytes));
    let blocks = std::iter::from_fn(move || step.check(reader.as_mut()?.read_block())?);
    blocks.flat_map(move |block| {
        block.split(delimiter.as_deref().unwrap_or("\n")).map(String::from).collect::<Vec<_>>()
    })
}

impl SparkContext {
    fn plan_partitions(
        &self,
        call: &Rc<Call>,
        path: &str,
        format: InputFormat,
        options: &ReadOptions,
    ) -> Result<Vec<Vec<Split>>> {
        let plan = |count| files::plan_partitions(&*self.files(), path, format, count, options);
        let min_partitions = options.min_partitions.unwrap_or(self.default_parallelism().min(2));
        let partitions = plan(partition_count(call, min_partitions.into(), 1)?)?;
        let split_paths = partitions.iter().flatten().map(|split| split.path.as_str());
        for path in path.split(',').chain(split_paths) {
            self.lineages().session().redact_directory_of(path);
        }
        match self.lineages().source_partitions(call, partitions.len() as u32) {
            count if count == partitions.len() as u32 => Ok(partitions),
            perturbed_count => plan(perturbed_count),
        }
    }

    /// The lines of a file, a directory or a glob, or of several with commas between them. The
    /// files are listed now, and read by tasks. `options` may be a minimum number of partitions,
    /// `None`, or [`ReadOptions`].
    #[track_caller]
    pub fn text_file(&self, path: &str, options: impl Into<ReadOptions>) -> Rdd<String> {
        let (call, files, options) = (call("text_file"), self.files(), options.into());
        self.unless_refused(|| {
            let partitions = self.plan_partitions(&call, path, InputFormat::Text, &options)?;
            let source = self.source(&call, "HadoopRDD", partitions.len() as u32, move |step| {
                let split = &partitions[step.partition as usize][0];
                read_records(files.clone(), split, options.delimiter.clone(), step.clone())
            });
            Ok(source.set_name(path).pass_on(&call, false).set_name(path))
        })
    }

    /// Each file as `file:` and its absolute path, with its text.
    #[track_caller]
    pub fn whole_text_files(
        &self,
        path: &str,
        options: impl Into<ReadOptions>,
    ) -> Rdd<(String, String)> {
        let (call, files, options) = (call("whole_text_files"), self.files(), options.into());
        self.unless_refused(|| {
            let partitions = self.plan_partitions(&call, path, InputFormat::WholeText, &options)?;
            let source =
                self.source(&call, "WholeTextFileRDD", partitions.len() as u32, move |step| {
                    let (files, step) = (files.clone(), step.clone());
                    let max_bytes = step.task.limits.max_bytes;
                    partitions[step.partition as usize].clone().into_iter().map_while(
                        move |split| {
                            let text = files::read_whole_text(files.clone(), &split, max_bytes);
                            Some((format!("file:{}", split.path), step.check(text)?))
                        },
                    )
                });
            Ok(source.set_name(path).pass_on(&call, false).set_name(path))
        })
    }
}

impl<T: Data + Display> Rdd<T> {
    /// Makes a new directory with a file for each partition, once every task has succeeded.
    #[track_caller]
    pub fn save_as_text_file(&self, path: &str) -> Result<()> {
        self.save_as_text_file_with(path, None)
    }

    /// Saves as [`Rdd::save_as_text_file`] does, and compresses each file with `compression`.
    #[track_caller]
    pub fn save_as_text_file_with(
        &self,
        path: &str,
        compression: impl Into<Option<Compression>>,
    ) -> Result<()> {
        let (call, files) = (call("save_as_text_file"), self.context.files());
        let partitions = (0..self.partition_count()?).collect();
        let compression = compression.into();
        let directory = OutputDirectory::new(&*files, path, compression, false)?;
        self.context.lineages().session().redact_directory_of(&directory.path);
        let (parts, is_saved) = (Results::<Vec<u8>>::default(), Rc::new(Cell::new(false)));
        let commit = {
            let (files, directory, parts, is_saved) =
                (files.clone(), directory.clone(), parts.clone(), is_saved.clone());
            move |tasks| {
                let write = |part, path: &str| {
                    files.write(path, &parts.borrow_mut()[part as usize].take().unwrap_or_default())
                };
                let saved = directory.save(&*files, tasks, &write);
                is_saved.set(saved.is_ok());
                Started::Done(saved.map_err(TaskError::from))
            }
        };
        let to_text = move |records: super::Records<T>, step: &Step| {
            let (mut text, mut lines) = (String::new(), 0);
            for record in records {
                step.check(step.look(&record, |record| writeln!(text, "{record}"))?)?;
                step.check(step.task.limits.check_size(text.len()))?;
                lines += 1;
            }
            step.task.inner.context.count_records("OUTPUT_RECORDS", lines);
            Some(match compression {
                Some(format) => format.compress(text.as_bytes()),
                None => text.into_bytes(),
            })
        };
        let ended = self.pass_on(&call, false).run_into(
            &call,
            partitions,
            &parts,
            Some(Rc::new(commit)),
            to_text,
        );
        // A kill can still arrive between the commit and the end of the job.
        if ended.is_err() && is_saved.get() {
            directory.discard(&*files);
        }
        ended
    }
}
