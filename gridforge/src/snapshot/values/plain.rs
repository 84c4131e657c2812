//! Reads the values of version 1, which are plain `postcard`. Its own reader has no limits.
//!
//! All that recurses is `inline`, since each call takes room on WebAssembly's stack.

use std::any::type_name;

use serde::Deserializer;
use serde::de::value::U32Deserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, EnumAccess, Error as _, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

use super::{Error, Result};
use crate::snapshot::{Decoder, SnapshotError};

/// In bytes: the least that an item which takes none counts as.
const EMPTY_ITEM: usize = 16;
/// What a level is [charged](super::Stack::enter).
const CALLS: u64 = if cfg!(debug_assertions) { 5 } else { 4 };
const WRAPPER_CALLS: u64 = 3;

pub(in crate::snapshot) fn read_plain<T: DeserializeOwned>(
    input: &Decoder,
) -> std::result::Result<T, SnapshotError> {
    let value = T::deserialize(Value { input, depth: 0 })
        .map_err(|cause| input.unreadable(type_name::<T>(), cause))?;
    input.limit_met().map_or(Ok(value), Err)
}

#[derive(Clone, Copy)]
struct Value<'a> {
    input: &'a Decoder<'a>,
    depth: u32,
}

impl<'a> Value<'a> {
    #[inline]
    fn descend<T>(self, calls: u64, read: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        self.input.descend(self.depth, 0, calls, |depth| read(Self { depth, ..self }))
    }

    #[inline]
    fn visit_items<V: Visitor<'a>>(self, left: u64, visitor: V) -> Result<V::Value> {
        self.descend(CALLS, |item| visitor.visit_seq(Items { item, left }))
    }

    #[inline]
    fn item<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value> {
        let before = self.input.left();
        let item = seed.deserialize(self)?;
        if self.input.left() == before {
            self.input.spend(size_of::<S::Value>().max(EMPTY_ITEM) as u64)?;
        }
        Ok(item)
    }
}

type Name = &'static str;

macro_rules! leaves {
    ($($method:ident $visit:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.input.leaf()?)
        }
    )*};
}

impl<'a> Deserializer<'a> for Value<'a> {
    type Error = Error;

    leaves! {
        deserialize_bool visit_bool deserialize_char visit_char
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32 deserialize_i64 visit_i64
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32 deserialize_u64 visit_u64
        deserialize_i128 visit_i128 deserialize_u128 visit_u128 deserialize_f32 visit_f32 deserialize_f64 visit_f64
        deserialize_str visit_borrowed_str deserialize_string visit_borrowed_str
        deserialize_bytes visit_borrowed_bytes deserialize_byte_buf visit_borrowed_bytes
    }

    serde::forward_to_deserialize_any! { <W: Visitor<'a>> identifier ignored_any }

    fn deserialize_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value> {
        Err(Error::custom("version 1 does not say what type a value has"))
    }

    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'a>>(self, _: Name, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.input.leaf()? {
            self.descend(WRAPPER_CALLS, |inner| visitor.visit_some(inner))
        } else {
            visitor.visit_none()
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: Name, visitor: V) -> Result<V::Value> {
        self.descend(WRAPPER_CALLS, |inner| visitor.visit_newtype_struct(inner))
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.visit_items(self.input.leaf()?, visitor)
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'a>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.visit_items(len as u64, visitor)
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: Name,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.visit_items(len as u64, visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: Name,
        fields: &[Name],
        visitor: V,
    ) -> Result<V::Value> {
        self.visit_items(fields.len() as u64, visitor)
    }

    #[inline]
    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let left = self.input.leaf()?;
        self.descend(CALLS, |item| visitor.visit_map(Items { item, left }))
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'a>>(self, _: Name, _: &[Name], visitor: V) -> Result<V::Value> {
        self.descend(CALLS, |inner| visitor.visit_enum(inner))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Those of a list, tuple, struct or map.
struct Items<'a> {
    item: Value<'a>,
    left: u64,
}

impl<'a> SeqAccess<'a> for Items<'a> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        self.item.item(seed).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        self.item.input.size_hint(self.left, self.item.depth)
    }
}

impl<'a> MapAccess<'a> for Items<'a> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        self.item.item(seed)
    }

    fn size_hint(&self) -> Option<usize> {
        SeqAccess::size_hint(self)
    }
}

impl<'a> EnumAccess<'a> for Value<'a> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((seed.deserialize(U32Deserializer::<Error>::new(self.input.leaf()?))?, self))
    }
}

impl<'a> VariantAccess<'a> for Value<'a> {
    type Error = Error;

    fn unit_variant(self) -> Result {
        Ok(())
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    #[inline]
    fn tuple_variant<V: Visitor<'a>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.visit_items(len as u64, visitor)
    }

    #[inline]
    fn struct_variant<V: Visitor<'a>>(self, fields: &[Name], visitor: V) -> Result<V::Value> {
        self.visit_items(fields.len() as u64, visitor)
    }
}
