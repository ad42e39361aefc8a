use crate::files::{Entry, FileResult, Files, decompress_file};
use std::cell::RefCell;
use std::rc::Rc;

/// Reads through to the real files, and keeps what is saved in memory.
pub(super) struct ScratchFiles {
    real: Rc<dyn Files>,
    /// By absolute path, in the order they were made. A directory has no bytes.
    own: RefCell<Vec<(String, Option<Vec<u8>>)>>,
}

/// The rest of `path`, if it is inside `directory`.
fn inside<'a>(directory: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(directory.trim_end_matches('/'))?.strip_prefix('/')
}

impl ScratchFiles {
    pub fn new(real: Rc<dyn Files>) -> Self {
        Self { real, own: RefCell::default() }
    }

    pub fn saved(&self) -> Vec<(String, String)> {
        let text =
            |path, bytes| String::from_utf8_lossy(&decompress_file(path, bytes)).into_owned();
        let own = self.own.borrow();
        own.iter()
            .filter_map(|(path, bytes)| Some((path.clone(), text(path, bytes.as_ref()?))))
            .collect()
    }
}

impl Files for ScratchFiles {
    fn absolute(&self, path: &str) -> FileResult<String> {
        self.real.absolute(path)
    }

    fn stat(&self, path: &str) -> FileResult<Option<Entry>> {
        let own = self.own.borrow();
        match own.iter().find(|(own, _)| own == path || inside(path, own).is_some()) {
            Some((own, Some(bytes))) if own == path => {
                Ok(Some(Entry::File { size: bytes.len() as u64 }))
            }
            Some(_) => Ok(Some(Entry::Directory)),
            None => self.real.stat(path),
        }
    }

    fn list(&self, directory: &str) -> FileResult<Vec<String>> {
        let is_real = self.real.stat(directory)?.is_some();
        let mut names = if is_real { self.real.list(directory)? } else { Vec::new() };
        let own = self.own.borrow();
        let below = own.iter().filter_map(|(path, _)| inside(directory, path)?.split('/').next());
        names.extend(below.map(String::from));
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn read(&self, path: &str, start: u64, end: u64) -> FileResult<Vec<u8>> {
        match self.own.borrow().iter().find(|(own, _)| own == path) {
            Some((_, Some(bytes))) => {
                let end = end.min(bytes.len() as u64);
                Ok(bytes[start.min(end) as usize..end as usize].to_vec())
            }
            _ => self.real.read(path, start, end),
        }
    }

    fn create_directory(&self, path: &str) -> FileResult<()> {
        if self.stat(path)?.is_some() {
            return Err(crate::TaskError::new("it already exists"));
        }
        self.own.borrow_mut().push((path.into(), None));
        Ok(())
    }

    fn write(&self, path: &str, bytes: &[u8]) -> FileResult<()> {
        self.own.borrow_mut().push((path.into(), Some(bytes.into())));
        Ok(())
    }

    fn remove(&self, directory: &str) -> FileResult<()> {
        let stays = |path: &str| path != directory && inside(directory, path).is_none();
        self.own.borrow_mut().retain(|(path, _)| stays(path));
        Ok(())
    }
}
