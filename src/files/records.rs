//! Reads the delimited text records of one split.

use super::source::{
    BLOCK_BYTES, check_encoding, check_record_size, create_read_error, open_stream,
};
use super::{Compression, Files, Split, cannot};
use crate::error::Result;
use crate::text::{BYTE_ORDER_MARK, decode_utf8, find_line_terminator};
use memchr::memmem::Finder;
use std::io::Read;
use std::ops::Range;
use std::rc::Rc;

/// How far past the end of a split the first read goes, to complete the last record.
const MIN_READ_BYTES: usize = 256;

/// Returns the records of a split in blocks, so that a front end decodes many in one call.
pub(crate) struct RecordReader {
    stream: Box<dyn Read>,
    path: String,
    /// `None` for lines, which end in LF, CR or CRLF.
    delimiter: Option<Finder<'static>>,
    /// The split holds the records that start at these offsets of the decompressed file.
    record_offsets: Range<u64>,
    max_record_bytes: usize,
    /// The bytes that were read and not returned yet. They start at a record, or inside the last
    /// record of the previous split.
    buffer: Vec<u8>,
    buffer_offset: u64,
    /// No delimiter starts before this index of `buffer`.
    searched_bytes: usize,
    is_finished: bool,
}

impl RecordReader {
    /// `delimiter` must not be empty. `max_record_bytes` is the session's memory budget.
    pub fn new(
        files: Rc<dyn Files>,
        split: &Split,
        delimiter: Option<&str>,
        max_record_bytes: usize,
    ) -> Result<Self> {
        let delimiter_bytes = delimiter.map_or(1, str::len) as u64;
        let (buffer_offset, record_offsets) = match Compression::from_path(&split.path)? {
            // A compressed stream is decoded from its start, so the first split has every record.
            Some(_) if split.start == 0 => (0, 0..u64::MAX),
            Some(_) => (0, 0..0),
            None if split.start == 0 => (0, 0..split.end + delimiter_bytes),
            None => (
                delimiter.map_or(Ok(split.start), |text| find_sync_offset(&*files, split, text))?,
                split.start + delimiter_bytes..split.end + delimiter_bytes,
            ),
        };
        Ok(Self {
            stream: open_stream(files, &split.path, buffer_offset)?,
            path: split.path.clone(),
            delimiter: delimiter.map(|text| Finder::new(text).into_owned()),
            is_finished: record_offsets.is_empty(),
            record_offsets,
            max_record_bytes,
            buffer: Vec::new(),
            buffer_offset,
            searched_bytes: 0,
        })
    }

    /// Returns one or more records joined by the delimiter, or by LF if there is none. Returns
    /// `None` after the last record.
    pub fn read_block(&mut self) -> Result<Option<String>> {
        let mut block = Vec::new();
        while block.is_empty() && !self.is_finished {
            let is_at_end = self.fill_buffer()? == 0;
            self.move_records(&mut block, is_at_end);
        }
        let end = block.len().checked_sub(self.separator().len());
        Ok(end.map(|end| decode_utf8(&block[..end]).into()))
    }

    fn separator(&self) -> &[u8] {
        self.delimiter.as_ref().map_or(b"\n", Finder::needle)
    }

    /// Returns the number of bytes that it appended to `buffer`.
    fn fill_buffer(&mut self) -> Result<usize> {
        let buffered_bytes = self.buffer.len();
        if self.record_offsets.contains(&self.buffer_offset) {
            check_record_size(&self.path, buffered_bytes as u64, self.max_record_bytes)?;
        }
        let position = self.buffer_offset + buffered_bytes as u64;
        let remaining = self.record_offsets.end.abs_diff(position).min(BLOCK_BYTES as u64);
        self.buffer.resize(buffered_bytes + remaining as usize + MIN_READ_BYTES, 0);
        let read_bytes = (self.stream.read(&mut self.buffer[buffered_bytes..]))
            .map_err(|cause| create_read_error(&self.path, &cause))?;
        self.buffer.truncate(buffered_bytes + read_bytes);
        if self.buffer_offset == 0 {
            check_encoding(&self.path, &self.buffer)?;
        }
        Ok(read_bytes)
    }

    /// Moves each complete record from `buffer` to `block`, followed by the separator.
    fn move_records(&mut self, block: &mut Vec<u8>, is_at_end: bool) {
        block.reserve(self.buffer.len().min(2 * BLOCK_BYTES));
        let mut start = 0;
        while !self.is_finished {
            let delimiter = self.find_delimiter(start.max(self.searched_bytes), is_at_end);
            if delimiter.is_none() && !is_at_end {
                break;
            }
            let Range { start: end, end: next } =
                delimiter.clone().unwrap_or(self.buffer.len()..self.buffer.len());
            let (offset, mut record) =
                (self.buffer_offset + start as u64, &self.buffer[start..end]);
            if offset == 0 {
                record = record.strip_prefix(BYTE_ORDER_MARK).unwrap_or(record);
            }
            if offset >= self.record_offsets.start && (delimiter.is_some() || !record.is_empty()) {
                block.extend_from_slice(record);
                block.extend_from_slice(self.separator());
            }
            start = next;
            self.is_finished =
                delimiter.is_none() || self.buffer_offset + next as u64 >= self.record_offsets.end;
        }
        self.buffer.drain(..start);
        self.buffer_offset += start as u64;
        self.searched_bytes = self.buffer.len().saturating_sub(self.separator().len());
        // A record of an earlier split may span all of this one.
        self.is_finished |= self.buffer_offset < self.record_offsets.start
            && self.buffer_offset + self.searched_bytes as u64 >= self.record_offsets.end;
    }

    fn find_delimiter(&self, from: usize, is_at_end: bool) -> Option<Range<usize>> {
        let rest = &self.buffer[from..];
        let range = match &self.delimiter {
            Some(finder) => finder.find(rest).map(|start| start..start + finder.needle().len()),
            // A CR at the end of the buffer may be the first byte of a CRLF.
            None => find_line_terminator(rest)
                .filter(|range| is_at_end || !matches!(rest[range.start..], [b'\r'])),
        }?;
        Some(from + range.start..from + range.end)
    }
}

/// Returns an offset at or before `split.start` that is not inside an occurrence of `delimiter`.
/// A scan from there finds the same delimiters as one from the start of the file, even if the
/// delimiter can overlap itself, as `\n\n` does. Hadoop duplicates records in that case.
fn find_sync_offset(files: &dyn Files, split: &Split, delimiter: &str) -> Result<u64> {
    let (finder, margin) = (Finder::new(delimiter), delimiter.len() - 1);
    let mut window_bytes = 2 * delimiter.len() as u64;
    loop {
        let window_start = split.start.saturating_sub(window_bytes);
        let window = (files.read(&split.path, window_start, split.start + margin as u64))
            .map_err(|cause| cannot("read", &split.path, cause))?;
        let is_outside_delimiter = |index: &usize| {
            let surrounding = window.get(index - margin..window.len().min(index + margin));
            surrounding.and_then(|bytes| finder.find(bytes)).is_none()
        };
        match (margin..=(split.start - window_start) as usize).rfind(is_outside_delimiter) {
            Some(index) => return Ok(window_start + index as u64),
            None if window_start == 0 => return Ok(0),
            None => window_bytes *= 2,
        }
    }
}
