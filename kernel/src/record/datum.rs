use crate::Decimal;
use std::fmt::{self, Write};

/// A borrowed view of one stored value, in JavaScript's types.
#[derive(Clone, Copy, Debug)]
pub enum Datum<'a> {
    Null,
    Undefined,
    Bool(bool),
    Number(f64),
    /// Decimal digits, after a `-` if negative.
    BigInt(&'a [u8]),
    /// UTF-8, except that a lone surrogate from JavaScript is kept as its three bytes.
    Text(&'a [u8]),
    Array(Items<'a>),
    /// Names and values in turn.
    Object(Items<'a>),
    /// A `Uint8Array`.
    Bytes(&'a [u8]),
    /// A value that only one language looks into, such as a `Date` or `Some(None)`: its tag and payload.
    Opaque(u8, &'a [u8]),
}

// In the heap a value is a tag and then: nothing, up to `TRUE`; eight bytes, for `NUMBER`;
// or else a 32-bit length and that many bytes.
pub(super) const NULL: u8 = 0;
pub(super) const UNDEFINED: u8 = 1;
pub(super) const FALSE: u8 = 2;
pub(super) const TRUE: u8 = 3;
pub(super) const NUMBER: u8 = 4;
pub(super) const TEXT: u8 = 5;
pub(super) const BIGINT: u8 = 6;
pub(super) const ARRAY: u8 = 7;
pub(super) const OBJECT: u8 = 8;
pub(super) const BYTES: u8 = 9;
const DATE: u8 = 10;
const MAP: u8 = 11;
const SET: u8 = 12;
const TYPED_ARRAY: u8 = 13;
/// Rust's `Some` around null, or around another of these. Its payload is how it is shown:
/// `Some()`, `Some(Some())` and so on. 14 and 15 are taken by specs.
pub(crate) const SOME: u8 = 16;
/// A JavaScript array with named properties, such as a regex match: an array and then an object.
const ARRAY_WITH_PROPERTIES: u8 = 17;
/// The tag and the length.
pub(super) const HEADER_BYTES: usize = 5;

/// The encoded value at the start of `bytes`.
#[inline]
pub(super) fn first_encoded(bytes: &[u8]) -> &[u8] {
    let len = match bytes[0] {
        ..=TRUE => 1,
        NUMBER => 9,
        _ => HEADER_BYTES + u32::from_le_bytes(after_tag(bytes)) as usize,
    };
    &bytes[..len]
}

#[inline]
fn after_tag<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes[1..].first_chunk().expect("encoders write whole values")
}

#[cfg_attr(target_arch = "wasm32", inline)]
#[cfg_attr(not(target_arch = "wasm32"), inline(always))]
pub(super) fn read(bytes: &[u8]) -> Datum<'_> {
    let payload = || &first_encoded(bytes)[HEADER_BYTES..];
    match bytes[0] {
        NULL => Datum::Null,
        UNDEFINED => Datum::Undefined,
        FALSE => Datum::Bool(false),
        TRUE => Datum::Bool(true),
        NUMBER => Datum::Number(f64::from_le_bytes(after_tag(bytes))),
        TEXT => Datum::Text(payload()),
        BIGINT => Datum::BigInt(payload()),
        ARRAY => Datum::Array(Items(payload())),
        OBJECT => Datum::Object(Items(payload())),
        BYTES => Datum::Bytes(payload()),
        tag => Datum::Opaque(tag, payload()),
    }
}

#[inline]
pub(super) fn write_sized(heap: &mut Vec<u8>, tag: u8, payload: &[u8]) {
    heap.extend_from_slice(&header(tag, payload.len()));
    heap.extend_from_slice(payload);
}

#[inline]
pub(super) fn header(tag: u8, len: usize) -> [u8; HEADER_BYTES] {
    let [a, b, c, d] = (len as u32).to_le_bytes();
    [tag, a, b, c, d]
}

/// Decoded here, and not by `str`, because the text may hold lone surrogates.
#[inline(always)]
pub(super) fn each_utf16_unit(mut text: &[u8], mut visit: impl FnMut(u16)) {
    let six = |byte: &u8| u16::from(byte & 0x3F);
    loop {
        let unit;
        (unit, text) = match text {
            [a @ ..0x80, rest @ ..] => (u16::from(*a), rest),
            [a @ ..0xE0, b, rest @ ..] => (six(a) << 6 | six(b), rest),
            [a @ ..0xF0, b, c, rest @ ..] => (six(a) << 12 | six(b) << 6 | six(c), rest),
            [a, b, c, d, rest @ ..] => {
                visit(0xD7C0 + ((six(a) & 7) << 8 | six(b) << 2 | six(c) >> 4));
                (0xDC00 | (six(c) & 15) << 6 | six(d), rest)
            }
            _ => return,
        };
        visit(unit);
    }
}

/// The contents of an array or an object.
#[derive(Clone, Copy, Debug)]
pub struct Items<'a>(pub(super) &'a [u8]);

impl<'a> Items<'a> {
    pub fn iter(self) -> impl Iterator<Item = Datum<'a>> {
        let mut rest = self;
        std::iter::from_fn(move || rest.pop())
    }

    /// An object's names with their values.
    pub fn entries(self) -> impl Iterator<Item = (Datum<'a>, Datum<'a>)> {
        let mut rest = self;
        std::iter::from_fn(move || Some((rest.pop()?, rest.pop()?)))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[cfg_attr(target_arch = "wasm32", inline)]
    #[cfg_attr(not(target_arch = "wasm32"), inline(always))]
    pub fn pop(&mut self) -> Option<Datum<'a>> {
        if self.is_empty() {
            return None;
        }
        let (first, rest) = self.0.split_at(first_encoded(self.0).len());
        self.0 = rest;
        Some(read(first))
    }
}

impl<'a> Datum<'a> {
    /// The two items of a two-item array.
    pub fn as_pair(self) -> Option<(Datum<'a>, Datum<'a>)> {
        let Datum::Array(mut items) = self else { return None };
        let pair = (items.pop()?, items.pop()?);
        items.pop().is_none().then_some(pair)
    }

    /// A short rendering for error messages.
    pub fn preview(self) -> String {
        let mut text = Clipped(String::new());
        if write!(text, "{self}").is_err() {
            text.0.push('…');
        }
        text.0
    }
}

/// Fails once it is full, which ends the rendering of a large value early.
struct Clipped(String);

impl Write for Clipped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            if self.0.len() >= 80 {
                return Err(fmt::Error);
            }
            self.0.push(character);
        }
        Ok(())
    }
}

impl fmt::Display for Datum<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index: usize| if index == 0 { "" } else { ", " };
        match *self {
            Datum::Null => f.write_str("null"),
            Datum::Undefined => f.write_str("undefined"),
            Datum::Bool(value) => write!(f, "{value}"),
            Datum::Number(value) => Decimal(value).fmt(f),
            Datum::BigInt(digits) => write!(f, "{}n", String::from_utf8_lossy(digits)),
            Datum::Text(text) => write!(f, "\"{}\"", String::from_utf8_lossy(text)),
            Datum::Array(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(index))?;
                }
                f.write_char(']')
            }
            Datum::Object(items) => {
                f.write_char('{')?;
                for (index, (name, value)) in items.entries().enumerate() {
                    write!(f, "{}{name}: {value}", comma(index))?;
                }
                f.write_char('}')
            }
            Datum::Bytes(_) | Datum::Opaque(TYPED_ARRAY, _) => f.write_str("a typed array"),
            Datum::Opaque(DATE, _) => f.write_str("a Date"),
            Datum::Opaque(MAP, _) => f.write_str("a Map"),
            Datum::Opaque(SET, _) => f.write_str("a Set"),
            Datum::Opaque(ARRAY_WITH_PROPERTIES, parts) => read(parts).fmt(f),
            // Specs carry the kind of anything else as text, so that errors can name it.
            Datum::Opaque(_, kind) => f.write_str(&String::from_utf8_lossy(kind)),
        }
    }
}
