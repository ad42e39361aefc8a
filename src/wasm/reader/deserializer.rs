//! The one `Deserializer` in the wasm.
//!
//! Derived code is compiled again for each deserializer, and only the parts that it calls are kept.
//! So formats differ behind [`Source`], which also looks up the names of fields and variants:
//! derived code sees a struct as a sequence, and a variant as a number.

use super::problem::{Problem, Read};
use serde::de::value::U32Deserializer;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Visitor};
use std::marker::PhantomData;

pub type Names = &'static [&'static str];

/// How many arrays, objects and variants lie around a value.
pub type Depth = usize;

/// A cursor on one value.
pub trait Source<'a> {
    fn form(&mut self) -> Read<Form>;
    fn is_some(&mut self) -> bool;
    fn flag(&mut self) -> Read<bool>;
    fn number(&mut self) -> Read<f64>;
    fn whole(&mut self, least: i64, most: i64) -> Read<i64>;
    fn text(&mut self) -> Read<&'a str>;
    /// Gives the variant's position, and moves to its content.
    fn variant(&mut self, names: Names) -> Read<u32>;
    fn open(&mut self, shape: Shape) -> Read<Depth>;
    /// Moves to the next part of what was opened at `depth`, if there is one.
    fn next(&mut self, depth: Depth) -> bool;
}

#[derive(Clone, Copy)]
pub enum Shape {
    List,
    Tuple(usize),
    /// Its parts are keys and values in turn.
    Map,
    /// It has a part for each of these, whether or not that is there.
    Struct(Names),
}

/// What a field that takes several forms can be.
pub enum Form {
    Flag,
    Text,
    List,
    Map,
    /// It reaches visitors as empty bytes.
    Function,
    Other,
}

pub struct Reader<'s, 'a>(pub &'s mut dyn Source<'a>);

impl<'s, 'a> Reader<'s, 'a> {
    fn open(self, shape: Shape) -> Read<Parts<'s, 'a>> {
        Ok(Parts { depth: self.0.open(shape)?, source: self.0 })
    }
}

impl<'a> Deserializer<'a> for Reader<'_, 'a> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        match self.0.form()? {
            Form::Flag => self.deserialize_bool(visitor),
            Form::Text => self.deserialize_str(visitor),
            Form::List => self.deserialize_seq(visitor),
            Form::Map => self.deserialize_map(visitor),
            Form::Function => visitor.visit_bytes(&[]),
            Form::Other => visitor.visit_unit(),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_bool(self.0.flag()?)
    }

    fn deserialize_i32<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_i32(self.0.whole(i32::MIN.into(), i32::MAX.into())? as i32)
    }

    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_u32(self.0.whole(0, u32::MAX.into())? as u32)
    }

    /// A larger number could not be given back to JavaScript.
    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_u64(self.0.whole(0, (1 << 53) - 1)? as u64)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_f64(self.0.number()?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_borrowed_str(self.0.text()?)
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        if self.0.is_some() { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_seq(self.open(Shape::List)?)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, len: usize, visitor: V) -> Read<V::Value> {
        visitor.visit_seq(Counted(self.open(Shape::Tuple(len))?))
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_map(self.open(Shape::Map)?)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_seq(self.open(Shape::Struct(fields))?)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, names: Names, visitor: V) -> Read<V::Value> {
        visitor.visit_enum(Variant(self.0.variant(names)?, self))
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        i8 i16 i64 u8 u16 f32 char bytes byte_buf unit unit_struct newtype_struct ignored_any
    }
}

struct Parts<'s, 'a> {
    source: &'s mut dyn Source<'a>,
    depth: Depth,
}

impl<'a> Parts<'_, 'a> {
    /// Out of line, so that there is one copy for each type, and not one for each field.
    #[inline(never)]
    fn next<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        if !self.source.next(self.depth) {
            return Ok(None);
        }
        match seed.deserialize(Reader(self.source)) {
            Ok(value) => Ok(Some(value)),
            Err(problem) => problem.unless_absent().map(|()| None),
        }
    }

    /// For a part that is known to be there.
    #[inline(never)]
    fn take<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Read<S::Value> {
        self.source.next(self.depth);
        seed.deserialize(Reader(self.source))
    }
}

impl<'a> de::SeqAccess<'a> for Parts<'_, 'a> {
    type Error = Problem;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        self.next(seed)
    }
}

impl<'a> de::MapAccess<'a> for Parts<'_, 'a> {
    type Error = Problem;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        self.next(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Read<S::Value> {
        self.take(seed)
    }
}

/// The parts of a tuple. Inlining shows the compiler that none is ever missing.
struct Counted<'s, 'a>(Parts<'s, 'a>);

impl<'a> de::SeqAccess<'a> for Counted<'_, 'a> {
    type Error = Problem;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        Ok(Some(self.0.take(seed)?))
    }

    #[inline(always)]
    fn next_element<T: Deserialize<'a>>(&mut self) -> Read<Option<T>> {
        self.next_element_seed(PhantomData)
    }
}

struct Variant<'s, 'a>(u32, Reader<'s, 'a>);

impl<'s, 'a> de::EnumAccess<'a> for Variant<'s, 'a> {
    type Error = Problem;
    type Variant = Reader<'s, 'a>;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Read<(S::Value, Self::Variant)> {
        Ok((seed.deserialize(U32Deserializer::<Problem>::new(self.0))?, self.1))
    }
}

impl<'a> de::VariantAccess<'a> for Reader<'_, 'a> {
    type Error = Problem;

    fn unit_variant(self) -> Read<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Read<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'a>>(self, len: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, fields: Names, visitor: V) -> Read<V::Value> {
        self.deserialize_struct("", fields, visitor)
    }
}
