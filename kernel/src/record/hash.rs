//! The hashes by which real clusters place keys.

use super::Datum;
use super::datum::each_utf16_unit;

/// Whose `HashPartitioner` an edge imitates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyHash {
    Tez,
    Spark,
}

impl KeyHash {
    #[inline]
    pub fn partition(self, key: Datum, partitions: u32) -> u32 {
        match (self, key) {
            // The commonest key is its own hash in both, and is spared a call.
            (_, Datum::Number(number)) if f64::from(number as u32 & i32::MAX as u32) == number => {
                number as u32 % partitions
            }
            (KeyHash::Tez, _) => (tez(key) & i32::MAX) as u32 % partitions,
            (KeyHash::Spark, _) => spark(key).rem_euclid(partitions as i32) as u32,
        }
    }
}

#[inline]
fn times_31(hash: i32, next: i32) -> i32 {
    hash.wrapping_mul(31).wrapping_add(next)
}

/// Java's signed bytes, four to a step, as each step has to wait for the one before.
#[inline(never)]
fn hash_bytes(start: i32, bytes: &[u8]) -> i32 {
    let fold = |start, bytes: &[u8]| {
        bytes.iter().fold(start, |hash, &byte| times_31(hash, i32::from(byte as i8)))
    };
    let (fours, rest) = bytes.as_chunks::<4>();
    let step =
        |hash: i32, four: &[u8; 4]| hash.wrapping_mul(31i32.pow(4)).wrapping_add(fold(0, four));
    fold(fours.iter().fold(start, step), rest)
}

#[inline]
fn as_long(number: f64) -> Option<i64> {
    (number as i64 as f64 == number).then_some(number as i64)
}

/// The low 64 bits of a bigint.
fn bigint_as_long(digits: &[u8]) -> i64 {
    match digits {
        [b'-', magnitude @ ..] => bigint_as_long(magnitude).wrapping_neg(),
        _ => digits
            .iter()
            .fold(0i64, |long, digit| long.wrapping_mul(10).wrapping_add(i64::from(digit & 15))),
    }
}

#[inline]
fn fold_halves(bits: u64) -> i32 {
    (bits ^ bits >> 32) as i32
}

/// Hadoop's `Writable`s. It has none for arrays and objects, which hash as a Java list does.
fn tez(key: Datum) -> i32 {
    match key {
        Datum::Text(text) => hash_bytes(1, text),
        // `DoubleWritable` keeps the low half alone, which is zero for most round fractions.
        Datum::Number(number) => {
            as_long(number).map_or(number.to_bits() as i32, |long| long as i32)
        }
        Datum::BigInt(digits) => bigint_as_long(digits) as i32,
        Datum::Bool(value) => i32::from(!value),
        Datum::Array(items) | Datum::Object(items) => {
            items.iter().fold(1, |hash, item| times_31(hash, tez(item)))
        }
        Datum::Null | Datum::Undefined | Datum::Bytes(_) | Datum::Opaque(..) => 0,
    }
}

/// Scala's. A whole number is an `Int` if it fits one and else a `Long`; an array is a tuple.
#[inline]
fn spark(key: Datum) -> i32 {
    match key {
        Datum::Number(number) if f64::from(number as i32) == number => number as i32,
        Datum::Number(number) => {
            fold_halves(as_long(number).map_or(number.to_bits(), |long| long as u64))
        }
        Datum::Text(text) => java_string(text),
        Datum::BigInt(digits) => fold_halves(bigint_as_long(digits) as u64),
        Datum::Bool(value) => {
            if value {
                1231
            } else {
                1237
            }
        }
        Datum::Array(items) | Datum::Object(items) => scala_tuple(items),
        Datum::Null | Datum::Undefined | Datum::Bytes(_) | Datum::Opaque(..) => 0,
    }
}

fn java_string(text: &[u8]) -> i32 {
    if text.is_ascii() {
        return hash_bytes(0, text);
    }
    let mut hash = 0;
    each_utf16_unit(text, |unit| hash = times_31(hash, unit.into()));
    hash
}

fn scala_tuple(items: super::Items) -> i32 {
    let arity = items.iter().count() as u32;
    let name = match arity {
        ..10 => times_31(java_string(b"Tuple"), i32::from(b'0') + arity as i32),
        _ => java_string(format!("Tuple{arity}").as_bytes()),
    };
    let blocks = std::iter::once(name).chain(items.iter().map(tuple_item));
    murmur3(0xCAFE_BABE, blocks.map(|block| block as u32), arity) as i32
}

/// Inside a tuple a number hashes as the narrowest of Int, Long, Float and Double that holds it.
fn tuple_item(item: Datum) -> i32 {
    match item {
        Datum::Number(number)
            if as_long(number).is_none() && f64::from(number as f32) == number =>
        {
            (number as f32).to_bits() as i32
        }
        Datum::BigInt(digits) => {
            i32::try_from(bigint_as_long(digits)).unwrap_or_else(|_| spark(item))
        }
        _ => spark(item),
    }
}

/// MurmurHash3 x86-32 over whole blocks. Scala ends with its own `length`, which for a tuple is
/// not a byte count, so the usual libraries do not serve.
pub fn murmur3(seed: u32, blocks: impl IntoIterator<Item = u32>, length: u32) -> u32 {
    let mut hash = blocks.into_iter().fold(seed, |hash, block| {
        let block = block.wrapping_mul(0xCC9E_2D51).rotate_left(15).wrapping_mul(0x1B87_3593);
        (hash ^ block).rotate_left(13).wrapping_mul(5).wrapping_add(0xE654_6B64)
    }) ^ length;
    hash = (hash ^ hash >> 16).wrapping_mul(0x85EB_CA6B);
    hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
    hash ^ hash >> 16
}
