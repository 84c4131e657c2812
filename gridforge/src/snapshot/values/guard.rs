//! Stands between a deserializer and the types that it builds, and applies some [`Rules`].
//!
//! Everything that serde passes either way is wrapped in turn. All that lies above sees an error type
//! that keeps its message, which `postcard`'s does not. So such an error travels down through the
//! deserializer as a value, in an `Ok`.

use std::fmt;

use serde::de::value::{Error, MapAccessDeserializer};
use serde::de::{DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::{Deserializer, de};

pub(super) type Result<T> = std::result::Result<T, Error>;

/// What a guard checks. A copy goes down to each level of a value.
pub(super) trait Rules: Copy {
    /// Whether the deserializer has names and types, with each variant as a map of one entry.
    const HAS_NAMES: bool;

    /// Reads a value that has parts, with the rules for those.
    fn descend<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<T>;

    /// Whether this is far down in a recursive type, where room for every claimed length would add up.
    fn is_deep(self) -> bool;

    /// Gives the rules for a list or a map, or for a tuple of some length.
    fn begin(self, _len: Option<usize>) -> Self {
        self
    }

    /// Called for each value and each name, with the length of its text if it has one.
    fn step(self, _text: usize) -> Result<()> {
        Ok(())
    }

    /// Reads the next item of a list, tuple or map.
    fn item<T>(self, read: impl FnOnce() -> Result<Option<T>>) -> Result<Option<T>> {
        read()
    }
}

/// A deserializer, seed, visitor or access under guard.
pub(super) struct Guarded<R, T> {
    rules: R,
    inner: T,
}

impl<R, T> Guarded<R, T> {
    pub fn new(rules: R, inner: T) -> Self {
        Self { rules, inner }
    }
}

#[inline]
fn flatten<T>(nested: std::result::Result<Result<T>, impl de::Error>) -> Result<T> {
    nested.map_err(de::Error::custom)?
}

macro_rules! forward_requests {
    ($($method:ident$(($($argument:ident: $type:ty),*))? $(= $len:expr;)?)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($($argument: $type,)*)? visitor: V) -> Result<V::Value> {
            self.rules.step(0)?;
            let visitor = Guarded::new(self.rules$(.begin($len))?, visitor);
            flatten(self.inner.$method($($($argument,)*)? visitor))
        }
    )*};
}

impl<'de, R: Rules, D: Deserializer<'de>> Deserializer<'de> for Guarded<R, D> {
    type Error = Error;

    forward_requests! {
        deserialize_any deserialize_bool deserialize_char deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
        deserialize_option deserialize_unit
        deserialize_seq = None; deserialize_map = None; deserialize_tuple(len: usize) = Some(len);
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if R::HAS_NAMES {
            self.deserialize_map(VariantFromMap(visitor))
        } else {
            flatten(self.inner.deserialize_enum(name, variants, Guarded::new(self.rules, visitor)))
        }
    }

    /// A tag or a flattened field's name is stored as a string.
    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if R::HAS_NAMES {
            self.deserialize_any(visitor)
        } else {
            flatten(self.inner.deserialize_identifier(Guarded::new(self.rules, visitor)))
        }
    }

    /// What is skipped stays under guard.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_any(visitor)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

struct VariantFromMap<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for VariantFromMap<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Passed<V::Value, A::Error> {
        self.0.visit_enum(MapAccessDeserializer::new(map))
    }
}

type Passed<T, E> = std::result::Result<T, E>;

impl<'de, R: Rules, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Guarded<R, S> {
    type Value = Result<S::Value>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Passed<Self::Value, D::Error> {
        Ok(self.inner.deserialize(Guarded::new(self.rules, from)))
    }
}

macro_rules! forward_values {
    ($($method:ident($($value:ident: $type:ty)?))*) => {$(
        #[inline]
        fn $method<E: de::Error>(self, $($value: $type)?) -> Passed<Self::Value, E> {
            Ok(self.inner.$method($($value)?))
        }
    )*};
}

macro_rules! forward_text {
    ($($method:ident($type:ty))*) => {$(
        #[inline]
        fn $method<E: de::Error>(self, text: $type) -> Passed<Self::Value, E> {
            Ok(self.rules.step(text.len()).and_then(|()| self.inner.$method(text)))
        }
    )*};
}

macro_rules! forward_wrappers {
    ($($method:ident($trait:ident))*) => {$(
        #[inline]
        fn $method<A: $trait<'de>>(self, inner: A) -> Passed<Self::Value, A::Error> {
            Ok(self.rules.descend(|rules| self.inner.$method(Guarded { rules, inner })))
        }
    )*};
}

/// With names a type can change, and an array that has become shorter would take its old items for the
/// next value's.
macro_rules! forward_collections {
    ($($method:ident($items:ident: $trait:ident) until $is_spent:expr;)*) => {$(
        #[inline]
        fn $method<A: $trait<'de>>(self, mut $items: A) -> Passed<Self::Value, A::Error> {
            Ok(self.rules.descend(|rules| {
                let value = self.inner.$method(Guarded::new(rules, &mut $items))?;
                if R::HAS_NAMES && !$is_spent {
                    return Err(de::Error::custom("a saved value has more parts than its type"));
                }
                Ok(value)
            }))
        }
    )*};
}

impl<'de, R: Rules, V: Visitor<'de>> Visitor<'de> for Guarded<R, V> {
    type Value = Result<V::Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    forward_values! {
        visit_unit() visit_none() visit_bool(v: bool) visit_char(v: char)
        visit_i8(v: i8) visit_i16(v: i16) visit_i32(v: i32) visit_i64(v: i64) visit_i128(v: i128)
        visit_u8(v: u8) visit_u16(v: u16) visit_u32(v: u32) visit_u64(v: u64) visit_u128(v: u128)
        visit_f32(v: f32) visit_f64(v: f64) visit_bytes(v: &[u8]) visit_borrowed_bytes(v: &'de [u8])
    }
    forward_text! { visit_str(&str) visit_borrowed_str(&'de str) }
    forward_wrappers! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer) visit_enum(EnumAccess)
    }
    forward_collections! {
        visit_seq(items: SeqAccess) until items.size_hint() == Some(0);
        visit_map(items: MapAccess) until matches!(items.next_key::<de::IgnoredAny>(), Ok(None));
    }
}

impl<'de, R: Rules, A: SeqAccess<'de>> SeqAccess<'de> for Guarded<R, A> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let seed = Guarded::new(self.rules, seed);
        self.rules.item(|| flatten(self.inner.next_element_seed(seed).map(Option::transpose)))
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint().filter(|_| !self.rules.is_deep())
    }
}

impl<'de, R: Rules, A: MapAccess<'de>> MapAccess<'de> for Guarded<R, A> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let seed = Guarded::new(self.rules, seed);
        self.rules.item(|| flatten(self.inner.next_key_seed(seed).map(Option::transpose)))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let seed = Guarded::new(self.rules, seed);
        let value = self.rules.item(|| flatten(self.inner.next_value_seed(seed)).map(Some))?;
        Ok(value.expect("the rules pass the item on"))
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint().filter(|_| !self.rules.is_deep())
    }
}

impl<'de, R: Rules, A: EnumAccess<'de>> EnumAccess<'de> for Guarded<R, A> {
    type Error = Error;
    type Variant = Guarded<R, A::Variant>;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant)> {
        let found = self.inner.variant_seed(Guarded::new(self.rules, seed));
        flatten(found.map(|(name, rest)| Ok((name?, Guarded::new(self.rules, rest)))))
    }
}

impl<'de, R: Rules, A: VariantAccess<'de>> VariantAccess<'de> for Guarded<R, A> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        flatten(self.inner.unit_variant().map(Ok))
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        flatten(self.inner.newtype_variant_seed(Guarded::new(self.rules, seed)))
    }

    forward_requests! { tuple_variant(len: usize) struct_variant(fields: &'static [&'static str]) }
}
