//! Saves a job's partitions. Nothing is written until every task has succeeded.

use super::paths::{absolute, join, stat};
use super::{Compression, Entry, FileResult, Files, cannot};
use crate::error::{Result, bad_input};

/// The directory that a job saves its partitions in.
#[derive(Clone)]
pub(crate) struct OutputDirectory {
    /// An absolute path.
    pub path: String,
    /// The format that the parts are in, which gives their extension.
    pub compression: Option<Compression>,
    /// Whether the directory existed before the job. Its other files are then kept.
    is_reused: bool,
}

impl OutputDirectory {
    /// Fails if `path` exists, unless it is a directory and `overwrite` is set.
    pub fn new(
        files: &dyn Files,
        path: &str,
        compression: Option<Compression>,
        overwrite: bool,
    ) -> Result<Self> {
        let path = absolute(files, path)?;
        let is_reused = match stat(files, &path)? {
            None => false,
            Some(Entry::Directory) if overwrite => true,
            Some(_) => return Err(bad_input!("Output directory {path} already exists")),
        };
        Ok(Self { path, compression, is_reused })
    }

    /// Calls `write_part` with the index and the path of each part, and then writes `_SUCCESS`.
    /// If any write fails, the directory is discarded.
    pub fn save(
        &self,
        files: &dyn Files,
        part_count: u32,
        write_part: &dyn Fn(u32, &str) -> FileResult<()>,
    ) -> Result<()> {
        if self.is_reused {
            self.discard(files);
        } else {
            // Another job may have created it since this one was submitted.
            Self::new(files, &self.path, None, false)?;
            files
                .create_directory(&self.path)
                .map_err(|cause| cannot("create", &self.path, cause))?;
        }
        let extension = self.compression.map_or("", Compression::extension);
        let get_part_path = |part| join(&self.path, &format!("part-{part:05}{extension}"));
        let written = (0..part_count)
            .try_for_each(|part| write_part(part, &get_part_path(part)))
            .and_then(|()| files.write(&self.marker_path(), &[]));
        written.map_err(|cause| {
            self.discard(files);
            cannot("write to", &self.path, cause)
        })
    }

    /// Removes the directory, or only its `_SUCCESS` if it existed before the job. A failure is
    /// ignored, as the caller has an earlier one to report.
    pub fn discard(&self, files: &dyn Files) {
        _ = files.remove(&if self.is_reused { self.marker_path() } else { self.path.clone() });
    }

    fn marker_path(&self) -> String {
        join(&self.path, "_SUCCESS")
    }
}
