use super::column::NAN;
use super::convert::unchecked;
use super::datum::{self, Datum, Items};
use super::{Column, Encode, KeyOrder};
use crate::error::{Error, Result, bad_input};

/// The deepest that arrays and objects may nest in one value.
pub const MAX_DEPTH: u32 = 128;

/// Writes one value into a [`Column`].
pub struct Encoder<'a> {
    column: &'a mut Column,
    depth: u32,
    is_key: bool,
}

#[cold]
fn not_one_value(name: &str, values: usize) -> Error {
    bad_input!("the Encode of {name} wrote {values} values; write one, such as a tuple or ()")
}

impl<'a> Encoder<'a> {
    #[inline]
    pub(super) fn append(column: &'a mut Column, value: &impl Encode, is_key: bool) -> Result<()> {
        let (cells, heap) = (column.cells.len(), column.heap.len());
        let written = value.encode_one(&mut Encoder { column, depth: 0, is_key });
        if written.is_err() {
            column.cells.truncate(cells);
            column.heap.truncate(heap);
        }
        written
    }

    /// More values than one, or none, would shift every record or item that follows.
    #[inline(always)]
    pub(super) fn exactly_one<T: Encode + ?Sized>(&mut self, value: &T) -> Result<()> {
        let (cells, heap) = (self.column.cells.len(), self.column.heap.len());
        value.encode(self)?;
        let values = match self.depth {
            0 => self.column.cells.len() - cells,
            _ => Items(&self.column.heap[heap..]).iter().count(),
        };
        match values {
            1 => Ok(()),
            values => Err(not_one_value(std::any::type_name::<T>(), values)),
        }
    }

    #[inline]
    pub fn number(&mut self, number: f64) -> Result<()> {
        // Adding zero turns -0 into 0, as they are one key.
        let number = if self.is_key { number + 0.0 } else { number };
        if self.depth == 0 {
            self.column.push_number(number);
        } else {
            let bits = if number.is_nan() { NAN } else { number.to_bits() };
            self.column.heap.push(datum::NUMBER);
            self.column.heap.extend_from_slice(&bits.to_le_bytes());
        }
        Ok(())
    }

    #[inline]
    pub(super) fn text(&mut self, text: &[u8]) -> Result<()> {
        if self.depth == 0 {
            self.column.push_text(text, 0..text.len());
        } else {
            datum::write_sized(&mut self.column.heap, datum::TEXT, text);
        }
        Ok(())
    }

    /// Writes the value alone, unless it would then be taken for a `None`, at this depth or below.
    #[inline]
    pub(super) fn some(&mut self, value: &impl Encode) -> Result<()> {
        let start = self.column.heap.len();
        value.encode_one(self)?;
        if let Some(&(datum::NULL | datum::SOME)) = self.column.heap.get(start) {
            let heap = &mut self.column.heap;
            let inner = heap.get(start + datum::HEADER_BYTES..).unwrap_or_default();
            let wrapped = [b"Some(", inner, b")"].concat();
            heap.truncate(start);
            datum::write_sized(heap, datum::SOME, &wrapped);
        }
        Ok(())
    }

    /// Writes an array of whatever `items` encodes.
    #[inline]
    pub fn array(&mut self, items: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.container(datum::ARRAY, items)
    }

    /// Writes an object. In a key, the entries must come sorted by name.
    pub(super) fn object<N: Encode, V: Encode>(
        &mut self,
        entries: impl IntoIterator<Item = (N, V)>,
    ) -> Result<()> {
        self.container(datum::OBJECT, |out| {
            entries.into_iter().try_for_each(|(name, value)| {
                name.encode_one(out).and_then(|()| value.encode_one(out))
            })
        })
    }

    #[inline]
    fn container(&mut self, tag: u8, items: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return Err(bad_input!("a value is nested more than {MAX_DEPTH} deep"));
        }
        datum::write_sized(self.heap(), tag, &[]);
        let start = self.column.heap.len();
        self.depth += 1;
        items(self)?;
        self.depth -= 1;
        let len = (self.column.heap.len() - start) as u32;
        self.column.heap[start - 4..start].copy_from_slice(&len.to_le_bytes());
        Ok(())
    }

    #[inline]
    fn heap(&mut self) -> &mut Vec<u8> {
        if self.depth == 0 {
            self.column.push_heap_cell();
        }
        &mut self.column.heap
    }
}

impl Encode for Datum<'_> {
    unchecked!();

    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        match *self {
            Datum::Undefined | Datum::Bytes(_) | Datum::Opaque(..datum::SOME, _) if out.is_key => {
                return Err(bad_input!(
                    "{self} cannot be a key; keys are null, booleans, numbers, bigints, strings, \
                     and arrays or plain objects of those"
                ));
            }
            Datum::Null => out.heap().push(datum::NULL),
            Datum::Undefined => out.heap().push(datum::UNDEFINED),
            Datum::Bool(value) => out.heap().push(if value { datum::TRUE } else { datum::FALSE }),
            Datum::Number(number) => out.number(number)?,
            Datum::Text(text) => out.text(text)?,
            Datum::BigInt(digits) => datum::write_sized(out.heap(), datum::BIGINT, digits),
            Datum::Bytes(bytes) => datum::write_sized(out.heap(), datum::BYTES, bytes),
            Datum::Opaque(tag, payload) => datum::write_sized(out.heap(), tag, payload),
            Datum::Array(items) => {
                out.array(|out| items.iter().try_for_each(|item| item.encode(out)))?
            }
            Datum::Object(items) => {
                let mut entries: Vec<(Datum, Datum)> = Vec::new();
                for entry in items.entries() {
                    let sorted_place = || {
                        entries.partition_point(|other| {
                            KeyOrder::Utf16.compare(other.0, entry.0).is_lt()
                        })
                    };
                    let place = if out.is_key { sorted_place() } else { entries.len() };
                    entries.insert(place, entry);
                }
                out.object(entries)?;
            }
        }
        Ok(())
    }
}
