//! Rust types as records. They are stored as JavaScript's types are, so a job gives the same
//! partitions and counters in either language.

use super::datum::SOME;
use super::{Column, Datum, Encoder};
use crate::error::{Error, Result, bad_input};
use std::ops::Range;
use std::str::FromStr;

/// A type that can be written as a key or a value. It must write exactly one value, so put its
/// fields in a tuple.
pub trait Encode {
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()>;

    /// `encode`, with a check that it wrote one value.
    #[doc(hidden)]
    #[inline(always)]
    fn encode_one(&self, out: &mut Encoder<'_>) -> Result<()> {
        out.exactly_one(self)
    }
}

/// Spares the check, which takes time and code, for a type that is known to write one value.
macro_rules! unchecked {
    () => {
        #[inline(always)]
        fn encode_one(&self, out: &mut Encoder<'_>) -> Result<()> {
            self.encode(out)
        }
    };
}
pub(super) use unchecked;

/// A type that can be read from a record, perhaps borrowing from it.
pub trait Decode<'a>: Sized {
    fn decode(datum: Datum<'a>) -> Result<Self>;
}

#[cold]
pub(super) fn mismatch(expected: &str, found: Datum) -> Error {
    bad_input!("expected {expected}, found {}", found.preview())
}

impl Column {
    /// The values in `rows`, as one type.
    pub fn decode<'a, T: Decode<'a>>(&'a self, rows: Range<usize>) -> Result<Vec<T>> {
        let mut values = Vec::with_capacity(rows.len());
        for row in rows {
            values.push(T::decode(self.get(row))?);
        }
        Ok(values)
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    #[inline]
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        (**self).encode(out)
    }

    #[inline(always)]
    fn encode_one(&self, out: &mut Encoder<'_>) -> Result<()> {
        (**self).encode_one(out)
    }
}

impl<'a> Decode<'a> for Datum<'a> {
    #[inline]
    fn decode(datum: Datum<'a>) -> Result<Self> {
        Ok(datum)
    }
}

impl Encode for () {
    unchecked!();

    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        Datum::Null.encode(out)
    }
}

impl Decode<'_> for () {
    fn decode(datum: Datum) -> Result<Self> {
        match datum {
            Datum::Null | Datum::Undefined => Ok(()),
            other => Err(mismatch("null", other)),
        }
    }
}

impl Encode for bool {
    unchecked!();

    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        Datum::Bool(*self).encode(out)
    }
}

impl Decode<'_> for bool {
    fn decode(datum: Datum) -> Result<Self> {
        match datum {
            Datum::Bool(value) => Ok(value),
            other => Err(mismatch("a boolean", other)),
        }
    }
}

impl Encode for f64 {
    unchecked!();

    #[inline]
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        out.number(*self)
    }
}

impl Decode<'_> for f64 {
    #[inline]
    fn decode(datum: Datum) -> Result<Self> {
        match datum {
            Datum::Number(number) => Ok(number),
            other => decode_bigint("a number", other),
        }
    }
}

impl Encode for f32 {
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        out.number((*self).into())
    }
}

impl Decode<'_> for f32 {
    fn decode(datum: Datum) -> Result<Self> {
        f64::decode(datum).map(|number| number as f32)
    }
}

pub(crate) const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

#[inline]
fn is_safe(integer: &i64) -> bool {
    (-MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER).contains(integer)
}

#[cold]
fn encode_bigint(integer: impl ToString, out: &mut Encoder<'_>) -> Result<()> {
    Datum::BigInt(integer.to_string().as_bytes()).encode(out)
}

#[cold]
fn decode_bigint<T: FromStr>(expected: &str, datum: Datum) -> Result<T> {
    match datum {
        Datum::BigInt(digits) => String::from_utf8_lossy(digits).parse().ok(),
        _ => None,
    }
    .ok_or_else(|| mismatch(expected, datum))
}

/// An integer is a number while a number holds it exactly, and a bigint beyond.
///
/// A `Datum` or a `Result` that crosses a call goes through memory, which takes several times as
/// long as the conversion. So the usual case is always inlined, here and for tuples.
macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Encode for $integer {
            unchecked!();

            #[inline(always)]
            fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
                match i64::try_from(*self).ok().filter(is_safe) {
                    Some(integer) => out.number(integer as f64),
                    None => encode_bigint(*self, out),
                }
            }
        }

        impl Decode<'_> for $integer {
            #[inline(always)]
            fn decode(datum: Datum) -> Result<Self> {
                let expected = concat!("an integer that fits ", stringify!($integer));
                let Datum::Number(number) = datum else { return decode_bigint(expected, datum) };
                Some(number as i64)
                    .filter(|integer| is_safe(integer) && *integer as f64 == number)
                    .and_then(|integer| integer.try_into().ok())
                    .ok_or_else(|| mismatch(expected, Datum::Number(number)))
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

impl Encode for str {
    unchecked!();

    #[inline]
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        out.text(self.as_bytes())
    }
}

impl<'a> Decode<'a> for &'a str {
    #[inline(always)]
    fn decode(datum: Datum<'a>) -> Result<Self> {
        match datum {
            Datum::Text(text) => str::from_utf8(text)
                .map_err(|_| mismatch("a string without lone surrogates", Datum::Text(text))),
            other => Err(mismatch("a string", other)),
        }
    }
}

impl Encode for String {
    unchecked!();

    #[inline]
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        self.as_str().encode(out)
    }
}

impl Decode<'_> for String {
    #[inline(always)]
    fn decode(datum: Datum) -> Result<Self> {
        <&str>::decode(datum).map(String::from)
    }
}

impl Encode for char {
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        self.encode_utf8(&mut [0; 4]).encode(out)
    }
}

impl Decode<'_> for char {
    fn decode(datum: Datum) -> Result<Self> {
        <&str>::decode(datum)?.parse().map_err(|_| mismatch("one character", datum))
    }
}

impl<T: Encode> Encode for Option<T> {
    unchecked!();

    #[inline]
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        match self {
            Some(value) => out.some(value),
            None => ().encode(out),
        }
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Option<T> {
    fn decode(datum: Datum<'a>) -> Result<Self> {
        match datum {
            Datum::Null | Datum::Undefined => Ok(None),
            Datum::Opaque(SOME, b"Some()") => T::decode(Datum::Null).map(Some),
            Datum::Opaque(SOME, [b'S', b'o', b'm', b'e', b'(', inner @ .., b')']) => {
                T::decode(Datum::Opaque(SOME, inner)).map(Some)
            }
            value => T::decode(value).map(Some),
        }
    }
}

macro_rules! tuple {
    ($len:literal: $($item:ident $index:tt),*) => {
        impl<$($item: Encode),*> Encode for ($($item,)*) {
            unchecked!();

            #[inline]
            fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
                out.array(|out| {
                    $(self.$index.encode_one(out)?;)*
                    Ok(())
                })
            }
        }

        impl<'a, $($item: Decode<'a>),*> Decode<'a> for ($($item,)*) {
            #[inline(always)]
            fn decode(datum: Datum<'a>) -> Result<Self> {
                let expected = concat!("an array of ", $len);
                let Datum::Array(all) = datum else { return Err(mismatch(expected, datum)) };
                let (mut items, wrong) = (all, || mismatch(expected, Datum::Array(all)));
                let tuple = ($(match items.pop() {
                    Some(item) => $item::decode(item)?,
                    None => return Err(wrong()),
                },)*);
                if items.is_empty() { Ok(tuple) } else { Err(wrong()) }
            }
        }
    };
}
tuple!(2: A 0, B 1);
tuple!(3: A 0, B 1, C 2);
tuple!(4: A 0, B 1, C 2, D 3);
tuple!(5: A 0, B 1, C 2, D 3, E 4);
