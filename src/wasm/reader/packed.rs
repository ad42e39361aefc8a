//! Values as compact bytes that JavaScript keeps for us, in postcard's format.

use super::deserializer::{Depth, Form, Names, Reader, Shape, Source};
use super::problem::Read;
use postcard::de_flavors::Slice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).unwrap_or_else(|_| unreachable!("lengths are known"))
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> T {
    let mut source = Packed { bytes: postcard::Deserializer::from_bytes(bytes), left: Vec::new() };
    T::deserialize(Reader(&mut source)).unwrap_or_else(|_| not_packed())
}

fn not_packed() -> ! {
    unreachable!("the bytes are those of pack")
}

struct Packed<'a> {
    bytes: postcard::Deserializer<'a, Slice<'a>>,
    /// How many parts are still to come, at each depth.
    left: Vec<usize>,
}

impl<'a> Packed<'a> {
    fn take<T: Deserialize<'a>>(&mut self) -> T {
        T::deserialize(&mut self.bytes).unwrap_or_else(|_| not_packed())
    }

    fn count(&mut self) -> usize {
        self.take::<u64>() as usize
    }
}

impl<'a> Source<'a> for Packed<'a> {
    fn form(&mut self) -> Read<Form> {
        not_packed()
    }

    fn is_some(&mut self) -> bool {
        self.take()
    }

    fn flag(&mut self) -> Read<bool> {
        Ok(self.take())
    }

    fn number(&mut self) -> Read<f64> {
        Ok(self.take())
    }

    fn whole(&mut self, least: i64, _: i64) -> Read<i64> {
        Ok(if least < 0 { self.take() } else { self.take::<u64>() as i64 })
    }

    fn text(&mut self) -> Read<&'a str> {
        Ok(self.take())
    }

    fn variant(&mut self, _: Names) -> Read<u32> {
        Ok(self.count() as u32)
    }

    fn open(&mut self, shape: Shape) -> Read<Depth> {
        let parts = match shape {
            Shape::List => self.count(),
            Shape::Map => 2 * self.count(),
            Shape::Tuple(len) => len,
            Shape::Struct(fields) => fields.len(),
        };
        self.left.push(parts);
        Ok(self.left.len())
    }

    fn next(&mut self, depth: Depth) -> bool {
        self.left.truncate(depth);
        let left = &mut self.left[depth - 1];
        left.checked_sub(1).map(|fewer| *left = fewer).is_some()
    }
}
