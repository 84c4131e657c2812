//! Builds users' values from their bare parts, by following the layout.
//!
//! What a type asks for is only a hint, as in JSON, so that it may have changed. One byte can stand for many
//! levels and long names, so the work is counted in steps.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, DeserializeSeed, Error as _, MapAccess, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::layout::{Layout, Node, NodeNumber};
use super::parts::{Entries, Items};
use super::stack::DEEP;
use super::{Error, Result};
use crate::snapshot::{Decoder, SnapshotError};

/// So many bytes of a name, or absent fields, count as a step.
pub(super) const PER_STEP: usize = 16;
/// What each kind of level is [charged](super::Stack::enter).
const WRAPPER_CALLS: u64 = 4;
const LIST_CALLS: u64 = 7;
pub(super) const MAP_CALLS: u64 = 10;

/// Lends `take` a reader of what [`write`](super::write()) wrote. It must take all values.
pub(in crate::snapshot) fn read<T: DeserializeOwned, R>(
    input: &Decoder,
    take: impl FnOnce(&mut Reader<T>) -> std::result::Result<R, SnapshotError>,
) -> std::result::Result<R, SnapshotError> {
    let layout: Layout = input.take("the layout of a type")?;
    let levels = layout.check(input.max_depth)?;
    let item = layout.item()?;
    let layout = layout.with_variants_as_structs();
    let source = &Source { input, field_counts: layout.field_counts(), layout, levels };
    let read_all = || {
        let mut reader = Reader { source, item, left_in_batch: 0, values: PhantomData };
        let taken = take(&mut reader)?;
        if reader.has_next()? {
            Err(miscount::<T>("many"))
        } else {
            input.limit_met().map_or(Ok(taken), Err)
        }
    };
    if levels < DEEP { read_all() } else { input.stack.grow(levels, read_all) }
}

pub(in crate::snapshot) struct Reader<'a, T> {
    source: &'a Source<'a>,
    item: NodeNumber,
    left_in_batch: u64,
    values: PhantomData<T>,
}

impl<T: DeserializeOwned> Reader<'_, T> {
    #[inline]
    pub fn next(&mut self) -> std::result::Result<T, SnapshotError> {
        if !self.has_next()? {
            return Err(miscount::<T>("few"));
        }
        self.left_in_batch -= 1;
        let value = self.source.item(self.item, 0, true, self.values);
        value.map_err(|cause| self.source.input.unreadable(type_name::<T>(), cause))
    }

    #[inline]
    fn has_next(&mut self) -> std::result::Result<bool, SnapshotError> {
        if self.left_in_batch == 0 {
            self.left_in_batch = self.source.input.take("a count")?;
        }
        Ok(self.left_in_batch > 0)
    }
}

#[cold]
fn miscount<T>(how: &str) -> SnapshotError {
    SnapshotError::invalid(format_args!("it has too {how} values of {}", type_name::<T>()))
}

/// The bytes, and how to read them.
pub(super) struct Source<'a> {
    pub input: &'a Decoder<'a>,
    pub layout: Layout,
    /// For each list of nodes, how many of them have values.
    pub field_counts: Vec<usize>,
    /// How deep the layout goes.
    levels: u32,
}

impl<'a> Source<'a> {
    /// Reads a part of a value, and the zero byte of one that has no others.
    #[inline]
    pub fn item<S: DeserializeSeed<'a>>(
        &'a self,
        node: NodeNumber,
        depth: u32,
        pads: bool,
        seed: S,
    ) -> Result<S::Value> {
        let before = self.input.left();
        let item = seed.deserialize(self.value(node, depth)?)?;
        if pads && self.input.left() == before {
            self.input.leaf::<u8>()?;
        }
        Ok(item)
    }

    /// Reads which choice a value is, if there are several.
    #[inline]
    fn value(&'a self, node: NodeNumber, depth: u32) -> Result<Value<'a>> {
        self.input.take_steps(1)?;
        let mut node = self.layout.node(node);
        if let Some(&Node::OneOf(list)) = node {
            let choices = self.layout.list(list);
            let choice = self.bits(choices.len().next_power_of_two().ilog2() as usize)?;
            node = choices.get(choice as usize).and_then(|&it| self.layout.node(it));
        }
        node.map(|node| Value { source: self, node, depth }).ok_or_else(misfit)
    }

    /// Reads a number of so many bits: eight at a time, the highest first.
    pub fn bits(&self, bits: usize) -> Result<u64> {
        let next = |number: u64, _| {
            Ok(number << 8
                | u64::from(u8::try_from(self.input.leaf::<u32>()?).map_err(|_| misfit())?))
        };
        let number = (0..bits.div_ceil(8)).try_fold(0, next)?;
        if bits == 64 || bits < 64 && number >> bits == 0 { Ok(number) } else { Err(misfit()) }
    }
}

#[cold]
pub(super) fn misfit() -> Error {
    Error::custom("a value does not fit its layout")
}

/// One value, whose node is not a choice.
#[derive(Clone, Copy)]
struct Value<'a> {
    source: &'a Source<'a>,
    node: &'a Node,
    depth: u32,
}

impl<'a> Value<'a> {
    #[inline]
    fn descend<T>(self, calls: u64, read: impl FnOnce(u32) -> Result<T>) -> Result<T> {
        self.source.input.descend(self.depth, self.source.levels, calls, read)
    }

    /// What is inside its options and newtypes, which its type may no longer have.
    #[inline]
    fn unwrapped(mut self) -> Result<Self> {
        while let Node::Some(inner) | Node::NewtypeStruct(_, inner) = *self.node {
            self = self.source.value(inner, self.depth)?;
        }
        Ok(self)
    }

    /// Reads a number, if `convert` can make it one of another type without loss.
    #[cold]
    fn converted<N>(self, convert: fn(i128) -> Option<N>) -> Result<Option<N>> {
        let input = self.source.input;
        let whole = |float: f64| {
            Some(float as i128)
                .filter(|&it| it as f64 == float && float.is_sign_negative() == (it < 0))
        };
        input.attempt(|| {
            let number = match self.node {
                Node::I8 => Some(input.leaf::<i8>()?.into()),
                Node::U8 => Some(input.leaf::<u8>()?.into()),
                // Varints of any width have the same bytes.
                Node::I16 | Node::I32 | Node::I64 | Node::I128 => Some(input.leaf::<i128>()?),
                Node::U16 | Node::U32 | Node::U64 | Node::U128 => {
                    input.leaf::<u128>()?.try_into().ok()
                }
                Node::F32 => whole(input.leaf::<f32>()?.into()),
                Node::F64 => whole(input.leaf::<f64>()?),
                _ => None,
            };
            Ok(number.and_then(convert))
        })
    }

    #[inline(never)]
    fn visit_leaf<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let input = self.source.input;
        match self.node {
            Node::Bool => visitor.visit_bool(input.leaf()?),
            Node::I8 => visitor.visit_i8(input.leaf()?),
            Node::I16 => visitor.visit_i16(input.leaf()?),
            Node::I32 => visitor.visit_i32(input.leaf()?),
            Node::I64 => visitor.visit_i64(input.leaf()?),
            Node::I128 => visitor.visit_i128(input.leaf()?),
            Node::U8 => visitor.visit_u8(input.leaf()?),
            Node::U16 => visitor.visit_u16(input.leaf()?),
            Node::U32 => visitor.visit_u32(input.leaf()?),
            Node::U64 => visitor.visit_u64(input.leaf()?),
            Node::U128 => visitor.visit_u128(input.leaf()?),
            Node::F32 => visitor.visit_f32(input.leaf()?),
            Node::F64 => visitor.visit_f64(input.leaf()?),
            Node::Char => visitor.visit_char(input.leaf()?),
            Node::String => visitor.visit_borrowed_str(input.leaf()?),
            Node::Bytes => visitor.visit_borrowed_bytes(input.leaf()?),
            Node::None => visitor.visit_none(),
            Node::Unit | Node::UnitStruct(_) => visitor.visit_unit(),
            _ => Err(misfit()),
        }
    }
}

macro_rules! numbers {
    ($($method:ident $visit:ident $node:ident $convert:expr;)*) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            let value = self.unwrapped()?;
            if matches!(value.node, Node::$node) {
                return visitor.$visit(value.source.input.leaf()?);
            }
            match value.converted($convert)? {
                Some(number) => visitor.$visit(number),
                None => value.deserialize_any(visitor),
            }
        }
    )*};
}

macro_rules! others {
    ($($method:ident($($hint:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, $(_: $hint,)* visitor: V) -> Result<V::Value> {
            self.unwrapped()?.deserialize_any(visitor)
        }
    )*};
}

fn narrowed<N: TryFrom<i128>>(number: i128) -> Option<N> {
    number.try_into().ok()
}

type Name = &'static str;

impl<'a> Deserializer<'a> for Value<'a> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let source = self.source;
        match self.node {
            Node::Some(_) => self.deserialize_option(visitor),
            Node::NewtypeStruct(..) => self.deserialize_newtype_struct("", visitor),
            Node::List(_) | Node::Tuple(_) | Node::TupleStruct(..) => {
                self.descend(LIST_CALLS, |depth| {
                    let mut items = Items::of(source, self.node, depth)?;
                    let value = visitor.visit_seq(&mut items)?;
                    all_read(items.left).map(|()| value)
                })
            }
            Node::Map(..) | Node::Struct(..) => self.descend(MAP_CALLS, |depth| {
                let mut entries = Entries::of(source, self.node, depth)?;
                let value = visitor.visit_map(&mut entries)?;
                all_read(entries.left).map(|()| value)
            }),
            _ => self.visit_leaf(visitor),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let inner = match *self.node {
            Node::None => return visitor.visit_none(),
            Node::Some(inner) => self.source.value(inner, self.depth)?,
            _ => self,
        };
        self.descend(WRAPPER_CALLS, |depth| visitor.visit_some(Value { depth, ..inner }))
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'a>>(
        mut self,
        _: Name,
        visitor: V,
    ) -> Result<V::Value> {
        while let Node::Some(inner) = *self.node {
            self = self.source.value(inner, self.depth)?;
        }
        if let Node::NewtypeStruct(_, inner) = *self.node {
            self = self.source.value(inner, self.depth)?;
        }
        self.descend(WRAPPER_CALLS, |depth| visitor.visit_newtype_struct(Value { depth, ..self }))
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'a>>(self, _: Name, _: &[Name], visitor: V) -> Result<V::Value> {
        self.deserialize_map(VariantFromMap(visitor))
    }

    numbers! {
        deserialize_i8 visit_i8 I8 narrowed;
        deserialize_i16 visit_i16 I16 narrowed;
        deserialize_i32 visit_i32 I32 narrowed;
        deserialize_i64 visit_i64 I64 narrowed;
        deserialize_i128 visit_i128 I128 narrowed;
        deserialize_u8 visit_u8 U8 narrowed;
        deserialize_u16 visit_u16 U16 narrowed;
        deserialize_u32 visit_u32 U32 narrowed;
        deserialize_u64 visit_u64 U64 narrowed;
        deserialize_u128 visit_u128 U128 narrowed;
        deserialize_f32 visit_f32 F32 |whole| Some(whole as f32).filter(|&it| it as i128 == whole);
        deserialize_f64 visit_f64 F64 |whole| Some(whole as f64).filter(|&it| it as i128 == whole);
    }

    others! {
        deserialize_bool() deserialize_char() deserialize_str() deserialize_string()
        deserialize_bytes() deserialize_byte_buf() deserialize_unit() deserialize_unit_struct(Name)
        deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(Name, usize)
        deserialize_map() deserialize_struct(Name, &[Name])
    }

    /// The key of a flattened map may be a unit variant.
    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let layout = &self.source.layout;
        if let Node::Struct(_, fields) = *self.node
            && let ([name], [content], []) =
                (layout.names(fields), layout.list(fields.nodes), layout.optional(fields))
            && let (Some(name), Some(Node::Unit)) =
                (layout.field_names.get(*name as usize), layout.node(*content))
        {
            self.source.input.take_steps((name.len() / PER_STEP) as u64)?;
            return visitor.visit_str(name);
        }
        self.deserialize_any(visitor)
    }

    forward_to_deserialize_any! { <W: Visitor<'a>> ignored_any }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// An array that has become shorter would leave its old items to be taken for the next value's.
#[inline]
fn all_read(left: u64) -> Result {
    if left == 0 {
        Ok(())
    } else {
        Err(Error::custom("a saved value has more parts than its type"))
    }
}

struct VariantFromMap<V>(V);

impl<'a, V: Visitor<'a>> Visitor<'a> for VariantFromMap<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    #[inline]
    fn visit_map<A: MapAccess<'a>>(self, map: A) -> std::result::Result<V::Value, A::Error> {
        self.0.visit_enum(MapAccessDeserializer::new(map))
    }
}
