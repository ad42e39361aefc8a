use super::{Entry, FileResult, Files};
use crate::error::TaskError;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

/// The computer's own files. A relative path starts at the current directory.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiskFiles;

fn unicode(name: OsString) -> FileResult<String> {
    name.into_string().map_err(|name| TaskError::new(format!("the name {name:?} is not Unicode")))
}

impl Files for DiskFiles {
    fn absolute(&self, path: &str) -> FileResult<String> {
        let mut plain = PathBuf::new();
        for component in std::path::absolute(path)?.components() {
            match component {
                Component::ParentDir => _ = plain.pop(),
                other => plain.push(other),
            }
        }
        Ok(unicode(plain.into())?.replace(MAIN_SEPARATOR, "/"))
    }

    fn stat(&self, path: &str) -> FileResult<Option<Entry>> {
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => Ok(Some(Entry::Directory)),
            Ok(found) if found.is_file() => Ok(Some(Entry::File { size: found.len() })),
            Ok(_) => Err(TaskError::new("it is neither a regular file nor a directory")),
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => Ok(None),
                _ => Err(error.into()),
            },
        }
    }

    fn list(&self, directory: &str) -> FileResult<Vec<String>> {
        let names = fs::read_dir(directory)?.map(|entry| unicode(entry?.file_name()));
        let mut names = names.collect::<FileResult<Vec<_>>>()?;
        names.sort_unstable();
        Ok(names)
    }

    fn read(&self, path: &str, start: u64, end: u64) -> FileResult<Vec<u8>> {
        let mut file = File::open(path)?;
        let len = end.min(file.metadata()?.len()).saturating_sub(start);
        let mut bytes = Vec::with_capacity(len as usize);
        file.seek(SeekFrom::Start(start))?;
        file.take(len).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn create_directory(&self, path: &str) -> FileResult<()> {
        Path::new(path).parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::create_dir(path)?)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> FileResult<()> {
        Ok(File::create_new(path)?.write_all(bytes)?)
    }

    fn remove(&self, directory: &str) -> FileResult<()> {
        Ok(fs::remove_dir_all(directory)?)
    }
}
