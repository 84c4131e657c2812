//! Writes the bare parts of values that fit a layout, as `serde_describe` reads them from `postcard`.
//!
//! A layout leaves nothing to write for a value that is always the same. So such an item of a list, map,
//! tuple or struct gets a zero byte, unless it is the only part of the last two. Then no count in a
//! snapshot can ask for more items than the snapshot is long.

use std::cell::Cell;
use std::fmt;

use serde::ser::{self, Serialize, Serializer};

use super::layout::{Fields, Layout, Node, NodeNumber};
use crate::snapshot::stream::append;

/// The value does not fit, or failed to serialize. Tracing it tells which.
#[derive(Debug, thiserror::Error)]
#[error("the value does not fit the layout")]
pub(super) struct Misfit;

impl ser::Error for Misfit {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

type Result<T = ()> = std::result::Result<T, Misfit>;

fn fits(is_right: bool) -> Result {
    if is_right { Ok(()) } else { Err(Misfit) }
}

pub(super) struct Writer {
    layout: Layout,
    /// For each node that is a choice, the last one made, which is tried first.
    last_choices: Vec<Cell<usize>>,
}

impl Writer {
    pub fn new(layout: Layout) -> Self {
        Self { last_choices: vec![Cell::new(0); layout.node_count()], layout }
    }

    /// Writes an item of the list that is the layout's root.
    pub fn write(&self, bytes: &mut Vec<u8>, value: &impl Serialize) -> Result {
        let Some(Node::List(item)) = self.layout.root() else { return Err(Misfit) };
        Output { writer: self, bytes, is_probe: false }.item(item, value, true)
    }
}

struct Output<'a> {
    writer: &'a Writer,
    bytes: &'a mut Vec<u8>,
    /// Whether only the value's kind and names are checked, to find which of some choices it is.
    is_probe: bool,
}

impl<'a> Output<'a> {
    fn layout(&self) -> &'a Layout {
        &self.writer.layout
    }

    #[inline]
    fn put(&mut self, value: impl Serialize) {
        if !self.is_probe {
            append(self.bytes, &value);
        }
    }

    /// Puts the lowest `bits` of a number at `at`: eight at a time, the highest first.
    fn put_bits(&mut self, at: usize, bits: usize, number: u64) {
        if bits > 0 {
            let end = self.bytes.len();
            (0..bits.div_ceil(8)).rev().for_each(|nth| self.put(number >> (8 * nth) & 255));
            self.bytes[at..].rotate_left(end - at);
        }
    }

    fn item(&mut self, node: NodeNumber, value: &(impl Serialize + ?Sized), pads: bool) -> Result {
        if self.is_probe {
            return Ok(());
        }
        let (writer, start) = (self.writer, self.bytes.len());
        let mut write = |node, is_probe, bits: usize, choice: usize| {
            let mut out = Output { writer, bytes: self.bytes, is_probe };
            out.put_bits(start, bits, choice as u64);
            value.serialize(Value { node: writer.layout.node(node).ok_or(Misfit)?, out })
        };
        if let Some(Node::OneOf(list)) = writer.layout.node(node) {
            let (nodes, last) = (writer.layout.list(list), &writer.last_choices[node as usize]);
            let mut order = (last.get()..nodes.len()).chain(0..last.get());
            let nth = order.find(|&nth| write(nodes[nth], true, 0, 0).is_ok()).ok_or(Misfit)?;
            last.set(nth);
            write(nodes[nth], false, nodes.len().next_power_of_two().ilog2() as usize, nth)?;
        } else {
            write(node, false, 0, 0)?;
        }
        if pads && self.bytes.len() == start {
            self.bytes.push(0);
        }
        Ok(())
    }
}

/// Takes a value that should be of one node.
struct Value<'a> {
    node: Node,
    out: Output<'a>,
}

impl<'a> Value<'a> {
    fn is_named(&self, name: &str, variant: Option<&str>) -> Result {
        fits(self.out.layout().is_named(self.node, name, variant))
    }

    fn inner(mut self, value: &(impl Serialize + ?Sized)) -> Result {
        use Node::{NewtypeStruct, NewtypeVariant, Some};
        let (Some(node) | NewtypeStruct(_, node) | NewtypeVariant(.., node)) = self.node else {
            return Err(Misfit);
        };
        self.out.item(node, value, false)
    }

    fn unit(self) -> Result {
        fits(matches!(self.node, Node::UnitStruct(_) | Node::UnitVariant(..)))
    }

    fn tuple(self, len: usize) -> Result<Tuple<'a>> {
        let (Node::Tuple(list) | Node::TupleStruct(_, list) | Node::TupleVariant(.., list)) =
            self.node
        else {
            return Err(Misfit);
        };
        let nodes = self.out.layout().list(list);
        fits(nodes.len() == len).map(|()| Tuple { nodes: nodes.iter(), len, out: self.out })
    }

    fn fields(self, len: usize) -> Result<Struct<'a>> {
        let (Node::Struct(_, fields) | Node::StructVariant(.., fields)) = self.node else {
            return Err(Misfit);
        };
        let start = self.out.bytes.len();
        Ok(Struct { fields, len, start, next: 0, written: 0, present: 0, out: self.out })
    }

    fn items(self, nodes: [NodeNumber; 2]) -> Items<'a> {
        Items { nodes, count: 0, start: self.out.bytes.len(), out: self.out }
    }
}

macro_rules! leaves {
    ($($method:ident($type:ty) $node:ident)*) => {$(
        #[inline]
        fn $method(mut self, value: $type) -> Result {
            fits(matches!(self.node, Node::$node)).map(|()| self.out.put(value))
        }
    )*};
}

type Name = &'static str;

impl<'a> Serializer for Value<'a> {
    type Ok = ();
    type Error = Misfit;
    type SerializeSeq = Items<'a>;
    type SerializeMap = Items<'a>;
    type SerializeTuple = Tuple<'a>;
    type SerializeTupleStruct = Tuple<'a>;
    type SerializeTupleVariant = Tuple<'a>;
    type SerializeStruct = Struct<'a>;
    type SerializeStructVariant = Struct<'a>;

    leaves! {
        serialize_bool(bool) Bool serialize_char(char) Char serialize_str(&str) String
        serialize_i8(i8) I8 serialize_i16(i16) I16 serialize_i32(i32) I32 serialize_i64(i64) I64
        serialize_u8(u8) U8 serialize_u16(u16) U16 serialize_u32(u32) U32 serialize_u64(u64) U64
        serialize_i128(i128) I128 serialize_u128(u128) U128 serialize_bytes(&[u8]) Bytes
        serialize_f32(f32) F32 serialize_f64(f64) F64
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_unit(self) -> Result {
        fits(matches!(self.node, Node::Unit))
    }

    fn serialize_none(self) -> Result {
        fits(matches!(self.node, Node::None))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        fits(matches!(self.node, Node::Some(_))).and_then(|()| self.inner(value))
    }

    fn serialize_unit_struct(self, name: Name) -> Result {
        self.is_named(name, None).and_then(|()| self.unit())
    }

    fn serialize_unit_variant(self, name: Name, _: u32, variant: Name) -> Result {
        self.is_named(name, Some(variant)).and_then(|()| self.unit())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Result {
        self.is_named(name, None).and_then(|()| self.inner(value))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result {
        self.is_named(name, Some(variant)).and_then(|()| self.inner(value))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Items<'a>> {
        let Node::List(item) = self.node else { return Err(Misfit) };
        Ok(self.items([item; 2]))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Items<'a>> {
        let Node::Map(key, value) = self.node else { return Err(Misfit) };
        Ok(self.items([key, value]))
    }

    fn serialize_tuple(self, len: usize) -> Result<Tuple<'a>> {
        fits(matches!(self.node, Node::Tuple(_))).and_then(|()| self.tuple(len))
    }

    fn serialize_tuple_struct(self, name: Name, len: usize) -> Result<Tuple<'a>> {
        self.is_named(name, None).and_then(|()| self.tuple(len))
    }

    fn serialize_tuple_variant(
        self,
        name: Name,
        _: u32,
        variant: Name,
        len: usize,
    ) -> Result<Tuple<'a>> {
        self.is_named(name, Some(variant)).and_then(|()| self.tuple(len))
    }

    fn serialize_struct(self, name: Name, len: usize) -> Result<Struct<'a>> {
        self.is_named(name, None).and_then(|()| self.fields(len))
    }

    fn serialize_struct_variant(
        self,
        name: Name,
        _: u32,
        variant: Name,
        len: usize,
    ) -> Result<Struct<'a>> {
        self.is_named(name, Some(variant)).and_then(|()| self.fields(len))
    }
}

/// A list or a map. Its length need not be known, so it is put in front at the end.
struct Items<'a> {
    /// Those of a key and a value.
    nodes: [NodeNumber; 2],
    count: u64,
    start: usize,
    out: Output<'a>,
}

impl Items<'_> {
    fn key(&mut self, key: &(impl Serialize + ?Sized)) -> Result {
        self.out.item(self.nodes[0], key, true)
    }

    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result {
        self.count += 1;
        self.out.item(self.nodes[1], value, true)
    }

    fn finish(mut self) -> Result {
        let len = self.out.bytes.len() - self.start;
        self.out.put(self.count);
        self.out.bytes[self.start..].rotate_left(len);
        Ok(())
    }
}

struct Tuple<'a> {
    nodes: std::slice::Iter<'a, NodeNumber>,
    len: usize,
    out: Output<'a>,
}

impl Tuple<'_> {
    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result {
        self.out.item(*self.nodes.next().ok_or(Misfit)?, value, self.len != 1)
    }

    fn finish(self) -> Result {
        fits(self.nodes.len() == 0)
    }
}

struct Struct<'a> {
    fields: Fields,
    /// How many fields this value has, and how many of those have been written.
    len: usize,
    written: usize,
    start: usize,
    /// The place of the next field, and a bit for each optional one that was there.
    next: usize,
    present: u64,
    out: Output<'a>,
}

impl Struct<'_> {
    /// Passes the next field. Returns its node, and its place among the optional ones.
    #[inline]
    fn pass(&mut self, name: &str) -> Result<(NodeNumber, Option<usize>)> {
        let (layout, place) = (self.out.layout(), self.next);
        self.next += 1;
        let node = layout.field(self.fields, place, name).ok_or(Misfit)?;
        Ok((node, layout.optional(self.fields).binary_search(&(place as u32)).ok()))
    }

    fn value(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> Result {
        let (node, optional) = self.pass(name)?;
        self.present |= optional.map_or(0, |nth| 1 << nth);
        self.written += 1;
        self.out.item(node, value, self.len != 1)
    }

    fn skip(&mut self, name: &str) -> Result {
        self.pass(name).and_then(|(node, optional)| fits(node == 0 || optional.is_some()))
    }

    fn finish(mut self) -> Result {
        let layout = self.out.layout();
        fits(self.written == self.len && self.next == layout.list(self.fields.nodes).len())?;
        self.out.put_bits(self.start, layout.optional(self.fields).len(), self.present);
        Ok(())
    }
}

macro_rules! compounds {
    ($($trait:ident for $type:ident { $($method:ident$(($name:ident))? => $own:ident),* $(; $skip:ident)? })*) => {$(
        impl ser::$trait for $type<'_> {
            type Ok = ();
            type Error = Misfit;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? value: &T) -> Result {
                self.$own($($name,)? value)
            })*

            $(fn skip_field(&mut self, name: Name) -> Result {
                self.$skip(name)
            })?

            fn end(self) -> Result {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq for Items { serialize_element => value }
    SerializeMap for Items { serialize_key => key, serialize_value => value }
    SerializeTuple for Tuple { serialize_element => value }
    SerializeTupleStruct for Tuple { serialize_field => value }
    SerializeTupleVariant for Tuple { serialize_field => value }
    SerializeStruct for Struct { serialize_field(name) => value; skip }
    SerializeStructVariant for Struct { serialize_field(name) => value; skip }
}
