//! Rust's lists, sets and maps as records. Equal ones are written alike, so they can be keys.

use super::convert::{mismatch, unchecked};
use super::{Column, Datum, Decode, Encode, Encoder, KeyOrder};
use crate::error::Result;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

fn encode_items(items: impl IntoIterator<Item: Encode>, out: &mut Encoder<'_>) -> Result<()> {
    out.array(|out| items.into_iter().try_for_each(|item| item.encode_one(out)))
}

fn decode_items<'a, T: Decode<'a>, C: Default + Extend<T>>(datum: Datum<'a>) -> Result<C> {
    let Datum::Array(mut items) = datum else { return Err(mismatch("an array", datum)) };
    let mut all = C::default();
    while let Some(item) = items.pop() {
        all.extend([T::decode(item)?]);
    }
    Ok(all)
}

fn decode_entries<'a, K: Decode<'a>, V: Decode<'a>, C: FromIterator<(K, V)>>(
    datum: Datum<'a>,
) -> Result<C> {
    let Datum::Object(items) = datum else { return Err(mismatch("an object", datum)) };
    items.entries().map(|(key, value)| Ok((K::decode(key)?, V::decode(value)?))).collect()
}

/// In the order that an object has as a key, which no hasher's seed changes.
fn by_key<K: Encode + Copy, V: Copy>(
    entries: impl IntoIterator<Item = (K, V)>,
) -> Result<impl Iterator<Item = (K, V)>> {
    let (entries, mut keys) = (Vec::from_iter(entries), Column::default());
    entries.iter().try_for_each(|entry| keys.push(entry.0))?;
    Ok(KeyOrder::Utf16.sort(&keys, false).into_iter().map(move |row| entries[row as usize]))
}

/// Encodes a list, or a set that has an order of its own.
macro_rules! in_own_order {
    ($([$($generics:tt)*] $list:ty),*) => {$(
        impl<T: Encode, $($generics)*> Encode for $list {
            unchecked!();

            fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
                encode_items(self, out)
            }
        }
    )*};
}
in_own_order!([] [T], [] Vec<T>, [const N: usize] [T; N], [] BTreeSet<T>);

impl<'a, T: Decode<'a>> Decode<'a> for Vec<T> {
    fn decode(datum: Datum<'a>) -> Result<Self> {
        decode_items::<T, _>(datum)
    }
}

impl<'a, T: Decode<'a>, const N: usize> Decode<'a> for [T; N] {
    fn decode(datum: Datum<'a>) -> Result<Self> {
        Vec::decode(datum)?.try_into().map_err(|_| mismatch(&format!("an array of {N}"), datum))
    }
}

impl<'a, T: Decode<'a> + Ord> Decode<'a> for BTreeSet<T> {
    fn decode(datum: Datum<'a>) -> Result<Self> {
        decode_items(datum)
    }
}

impl<T: Encode, S> Encode for HashSet<T, S> {
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        encode_items(by_key(self.iter().map(|item| (item, ())))?.map(|entry| entry.0), out)
    }
}

impl<'a, T: Decode<'a> + Eq + Hash, S: BuildHasher + Default> Decode<'a> for HashSet<T, S> {
    fn decode(datum: Datum<'a>) -> Result<Self> {
        decode_items(datum)
    }
}

impl<K: Encode, V: Encode> Encode for BTreeMap<K, V> {
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        out.object(by_key(self)?)
    }
}

impl<'a, K: Decode<'a> + Ord, V: Decode<'a>> Decode<'a> for BTreeMap<K, V> {
    fn decode(datum: Datum<'a>) -> Result<Self> {
        decode_entries(datum)
    }
}

impl<K: Encode, V: Encode, S> Encode for HashMap<K, V, S> {
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        out.object(by_key(self)?)
    }
}

impl<'a, K, V, S> Decode<'a> for HashMap<K, V, S>
where
    K: Decode<'a> + Eq + Hash,
    V: Decode<'a>,
    S: BuildHasher + Default,
{
    fn decode(datum: Datum<'a>) -> Result<Self> {
        decode_entries(datum)
    }
}
