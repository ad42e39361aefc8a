//! Input files as byte streams, and the readers of complete files.

use super::{Compression, Files, Split};
use crate::error::{Error, Result, bad_input};
use crate::text::decode_utf8;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

/// Files are read in blocks of this size, so that `take` reads little and memory stays level.
pub(super) const BLOCK_BYTES: usize = 1 << 16;

struct FileStream {
    files: Rc<dyn Files>,
    path: String,
    offset: u64,
}

impl Read for FileStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = (self.files.read(&self.path, self.offset, self.offset + buffer.len() as u64))
            .map_err(|cause| io::Error::other(cause.message))?;
        self.offset += bytes.len() as u64;
        bytes.as_slice().read(buffer)
    }
}

/// Opens `path` at `offset`, decompressing it if its extension names a codec.
pub(super) fn open_stream(files: Rc<dyn Files>, path: &str, offset: u64) -> Result<Box<dyn Read>> {
    let stream = FileStream { files, path: path.into(), offset };
    Ok(match Compression::from_path(path)? {
        Some(format) => format.create_decoder(BufReader::with_capacity(BLOCK_BYTES, stream)),
        None => Box::new(stream),
    })
}

pub(super) fn create_read_error(path: &str, cause: &io::Error) -> Error {
    let is_compressed = matches!(Compression::from_path(path), Ok(Some(_)));
    bad_input!("cannot {} {path}: {cause}", if is_compressed { "decompress" } else { "read" })
}

pub(super) fn check_record_size(path: &str, record_bytes: u64, max_bytes: usize) -> Result<()> {
    if record_bytes > max_bytes as u64 {
        return Err(bad_input!(
            "a record of {path} does not fit maxMemoryBytes ({max_bytes} bytes)"
        ));
    }
    Ok(())
}

/// Rejects a file that starts with a UTF-16 byte order mark. Hadoop would return mojibake.
pub(super) fn check_encoding(path: &str, first_bytes: &[u8]) -> Result<()> {
    match first_bytes {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
            Err(bad_input!("{path} is UTF-16; save it as UTF-8"))
        }
        _ => Ok(()),
    }
}

/// Returns a file's text, decompressed, with any byte order mark and CRLF.
pub(crate) fn read_whole_text(
    files: Rc<dyn Files>,
    Split { path, end, .. }: &Split,
    max_bytes: usize,
) -> Result<String> {
    check_record_size(path, *end, max_bytes)?;
    if *end == 0 {
        return Ok(String::new());
    }
    let mut bytes = Vec::with_capacity(*end as usize);
    BufReader::with_capacity(BLOCK_BYTES, open_stream(files, path, 0)?)
        .take(max_bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| create_read_error(path, &cause))?;
    check_record_size(path, bytes.len() as u64, max_bytes)?;
    check_encoding(path, &bytes)?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|invalid| decode_utf8(invalid.as_bytes()).into()))
}

/// Returns a file's bytes as they are stored.
#[cfg(target_arch = "wasm32")]
pub(crate) fn read_binary(
    files: &dyn Files,
    Split { path, end, .. }: &Split,
    max_bytes: usize,
) -> Result<Vec<u8>> {
    check_record_size(path, *end, max_bytes)?;
    files.read(path, 0, *end).map_err(|cause| super::cannot("read", path, cause))
}
