//! Text files in and out of RDDs, by Hadoop's rules, over a small file interface.
//!
//! It knows nothing of RDDs or tasks: a front end makes a partition of each split, and saves in
//! its job's commit.

mod compression;
#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod glob;
mod output;
mod paths;
mod records;
mod source;
mod splits;

pub use compression::Compression;
pub(crate) use compression::decompress_file;
#[cfg(not(target_arch = "wasm32"))]
pub use disk::DiskFiles;
pub(crate) use output::OutputDirectory;
pub(crate) use records::RecordReader;
#[cfg(target_arch = "wasm32")]
pub(crate) use source::read_binary;
pub(crate) use source::read_whole_text;
pub(crate) use splits::{InputFormat, Split, plan_partitions};

use crate::error::{Error, TaskError, bad_input};

/// What a method of [`Files`] returns. `?` turns any error into one.
pub type FileResult<T> = Result<T, TaskError>;

/// Where a session reads and saves. Names in a path are separated by `/`.
pub trait Files {
    /// The path from the root, without `.`, `..` or a final `/`. The other methods are given these.
    fn absolute(&self, path: &str) -> FileResult<String>;
    /// `None` if nothing is there.
    fn stat(&self, path: &str) -> FileResult<Option<Entry>>;
    /// The names in a directory, sorted.
    fn list(&self, directory: &str) -> FileResult<Vec<String>>;
    /// The bytes from `start` up to `end`, or up to the end of the file if that comes first.
    fn read(&self, path: &str, start: u64, end: u64) -> FileResult<Vec<u8>>;
    /// Makes missing parents too, and fails if the path exists.
    fn create_directory(&self, path: &str) -> FileResult<()>;
    /// Makes a file in a directory that `create_directory` has just made.
    fn write(&self, path: &str, bytes: &[u8]) -> FileResult<()>;
    /// Removes a directory that `create_directory` made, with its files.
    fn remove(&self, directory: &str) -> FileResult<()>;
}

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    File { size: u64 },
    Directory,
}

/// The options of a read of text files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The minimum number of partitions. The default is 2, or 1 if the default parallelism is 1.
    pub min_partitions: Option<u32>,
    /// The text between records. By default LF, CR and CRLF each end a record.
    pub delimiter: Option<String>,
    /// Whether the files in subdirectories are read too.
    pub recursive: bool,
}

impl From<u32> for ReadOptions {
    fn from(min_partitions: u32) -> Self {
        Some(min_partitions).into()
    }
}

impl From<Option<u32>> for ReadOptions {
    fn from(min_partitions: Option<u32>) -> Self {
        Self { min_partitions, ..Self::default() }
    }
}

fn cannot(verb: &str, path: &str, cause: TaskError) -> Error {
    bad_input!("cannot {verb} {path}: {}", cause.message)
}
