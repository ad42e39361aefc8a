//! Text as lines, by Hadoop's rules.

use crate::error::Result;
use crate::record::Column;
use crate::shuffle::Lease;
use std::borrow::Cow;
use std::ops::Range;

/// The UTF-8 encoding of U+FEFF.
pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Returns the range of the first LF, CR or CRLF.
pub fn find_line_terminator(bytes: &[u8]) -> Option<Range<usize>> {
    let start = memchr::memchr2(b'\n', b'\r', bytes)?;
    Some(start..start + if bytes[start..].starts_with(b"\r\n") { 2 } else { 1 })
}

/// Decodes UTF-8 as Java does. Each invalid sequence becomes U+FFFD, and an encoded surrogate is
/// one such sequence, where `String::from_utf8_lossy` counts three.
pub fn decode_utf8(mut bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    while let Some(chunk) = bytes.utf8_chunks().next() {
        text += chunk.valid();
        bytes = &bytes[chunk.valid().len()..];
        let invalid_bytes = match bytes {
            [] => break,
            [0xED, 0xA0..=0xBF, 0x80..=0xBF, ..] => 3,
            [0xED, 0xA0..=0xBF, ..] => 2,
            _ => chunk.invalid().len(),
        };
        text.push(char::REPLACEMENT_CHARACTER);
        bytes = &bytes[invalid_bytes..];
    }
    text.into()
}

/// Where each line lies. LF, CR and CRLF end a line, and the last needs no ending. A byte order
/// mark at the start is not part of the first.
pub fn line_ranges(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    std::iter::from_fn(move || {
        let rest = bytes.get(start..).filter(|rest| !rest.is_empty())?;
        let terminator = find_line_terminator(rest).unwrap_or(rest.len()..rest.len());
        let line = start..start + terminator.start;
        start += terminator.end;
        Some(line)
    })
}

/// Appends a line. Bytes that are not UTF-8 become U+FFFD.
pub fn push_line(lines: &mut Column, line: &[u8]) {
    if line.is_ascii() {
        return lines.push_text(line, 0..line.len());
    }
    let line = decode_utf8(line);
    lines.push_text(line.as_bytes(), 0..line.len());
}

/// All the lines of a text, counted against the budget as they grow.
pub fn lines(bytes: &[u8], lease: &mut Lease) -> Result<Column> {
    lease.resize(bytes.len())?;
    let mut lines = Column::default();
    lines.heap.reserve(bytes.len() + bytes.len() / 8);
    let is_utf8 = str::from_utf8(bytes).is_ok();
    for line in line_ranges(bytes) {
        if is_utf8 {
            lines.push_text(bytes, line)
        } else {
            push_line(&mut lines, &bytes[line])
        }
        if lines.bytes() > lease.bytes() {
            lease.resize(lines.bytes())?;
        }
    }
    Ok(lines)
}
