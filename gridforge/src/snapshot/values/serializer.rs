//! Takes each kind of serde's values, finds its branch in the tree, and writes its parts.

use serde::ser::{self, Error as _, Serialize, Serializer};

use super::layout::Node;
use super::tree::{Label, Name, Title};
use super::write::Writer;
use super::{Error, Result};

/// Takes one value.
pub(super) struct Value<'a, 'w> {
    pub writer: &'a mut Writer<'w>,
    pub place: usize,
}

impl<'a, 'w> Value<'a, 'w> {
    /// Says what kind of value it is, and returns the place of its first part.
    #[inline(always)]
    fn begin(&mut self, label: Label) -> usize {
        let branch = self.writer.tree.child(self.place, label);
        self.writer.put_choice(self.place, branch);
        branch + 1
    }

    #[inline]
    fn empty(mut self, label: Label) -> Result {
        self.begin(label);
        Ok(())
    }

    #[inline]
    fn wrapper(mut self, label: Label, inner: &(impl Serialize + ?Sized)) -> Result {
        let place = self.begin(label);
        self.writer.item(place, inner, false)
    }

    #[inline]
    fn list(mut self, label: Label, len: Option<usize>) -> Result<List<'a, 'w>> {
        let place = self.begin(label);
        let claimed = len.unwrap_or(0) as u64;
        let start = self.writer.bytes.len();
        self.writer.put(&claimed);
        Ok(List {
            place,
            claimed,
            count: 0,
            length_at: start..self.writer.bytes.len(),
            writer: self.writer,
        })
    }

    #[inline]
    fn tuple(mut self, title: Option<Title>, len: usize) -> Result<Tuple<'a, 'w>> {
        let first = self.begin(Label::Tuple(title, len));
        Ok(Tuple { writer: self.writer, places: first..first + len, pads: len != 1 })
    }

    #[inline]
    fn fields(self, title: Title, len: usize) -> Result<Struct<'a, 'w>> {
        let branch = self.writer.tree.child(self.place, Label::Struct(title));
        let start = self.writer.bytes.len();
        Ok(Struct {
            writer: self.writer,
            place: self.place,
            branch,
            start,
            len,
            count: 0,
            optional: 0,
            present: 0,
        })
    }
}

macro_rules! leaves {
    ($($method:ident($type:ty) $node:ident)*) => {$(
        #[inline]
        fn $method(mut self, value: $type) -> Result {
            self.begin(Label::Leaf(Node::$node));
            self.writer.put(&value);
            Ok(())
        }
    )*};
}

impl<'a, 'w> Serializer for Value<'a, 'w> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = List<'a, 'w>;
    type SerializeMap = List<'a, 'w>;
    type SerializeTuple = Tuple<'a, 'w>;
    type SerializeTupleStruct = Tuple<'a, 'w>;
    type SerializeTupleVariant = Tuple<'a, 'w>;
    type SerializeStruct = Struct<'a, 'w>;
    type SerializeStructVariant = Struct<'a, 'w>;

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

    #[inline]
    fn serialize_unit(self) -> Result {
        self.empty(Label::Leaf(Node::Unit))
    }

    #[inline]
    fn serialize_none(self) -> Result {
        self.empty(Label::Leaf(Node::None))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        self.wrapper(Label::Some, value)
    }

    fn serialize_unit_struct(self, name: Name) -> Result {
        self.empty(Label::Unit((name, None)))
    }

    #[inline]
    fn serialize_unit_variant(self, name: Name, _: u32, variant: Name) -> Result {
        self.empty(Label::Unit((name, Some(variant))))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Result {
        self.wrapper(Label::Newtype((name, None)), value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result {
        self.wrapper(Label::Newtype((name, Some(variant))), value)
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<List<'a, 'w>> {
        self.list(Label::List, len)
    }

    fn serialize_map(self, len: Option<usize>) -> Result<List<'a, 'w>> {
        self.list(Label::Map, len)
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<Tuple<'a, 'w>> {
        self.tuple(None, len)
    }

    #[inline]
    fn serialize_tuple_struct(self, name: Name, len: usize) -> Result<Tuple<'a, 'w>> {
        self.tuple(Some((name, None)), len)
    }

    fn serialize_tuple_variant(
        self,
        name: Name,
        _: u32,
        variant: Name,
        len: usize,
    ) -> Result<Tuple<'a, 'w>> {
        self.tuple(Some((name, Some(variant))), len)
    }

    #[inline]
    fn serialize_struct(self, name: Name, len: usize) -> Result<Struct<'a, 'w>> {
        self.fields((name, None), len)
    }

    fn serialize_struct_variant(
        self,
        name: Name,
        _: u32,
        variant: Name,
        len: usize,
    ) -> Result<Struct<'a, 'w>> {
        self.fields((name, Some(variant)), len)
    }
}

/// A list or a map, whose length need not be known at its start.
pub(super) struct List<'a, 'w> {
    writer: &'a mut Writer<'w>,
    /// Of its items, or of its keys and then of its values.
    place: usize,
    claimed: u64,
    count: u64,
    length_at: std::ops::Range<usize>,
}

impl List<'_, '_> {
    fn item(&mut self, item: &(impl Serialize + ?Sized)) -> Result {
        self.count += 1;
        self.writer.item(self.place, item, true)
    }

    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Result {
        self.writer.item(self.place + 1, value, true)
    }

    fn finish(self) -> Result {
        if self.count != self.claimed {
            self.writer.bytes.drain(self.length_at.clone());
            self.writer.insert(self.length_at.start, |writer| writer.put(&self.count));
        }
        Ok(())
    }
}

pub(super) struct Tuple<'a, 'w> {
    writer: &'a mut Writer<'w>,
    /// Of the items that are still to come.
    places: std::ops::Range<usize>,
    pads: bool,
}

impl Tuple<'_, '_> {
    #[inline]
    fn item(&mut self, item: &(impl Serialize + ?Sized)) -> Result {
        self.writer.item(self.places.next().ok_or_else(miscount)?, item, self.pads)
    }

    #[inline]
    fn finish(self) -> Result {
        if self.places.is_empty() { Ok(()) } else { Err(miscount()) }
    }
}

/// Which choice it is shows only at its end.
pub(super) struct Struct<'a, 'w> {
    writer: &'a mut Writer<'w>,
    place: usize,
    /// That of the last field.
    branch: usize,
    start: usize,
    /// How many fields it has, and how many of those have been written.
    len: usize,
    count: usize,
    /// How many optional fields it has passed, and a bit for each of those that was there.
    optional: u32,
    present: u64,
}

impl Struct<'_, '_> {
    #[inline]
    fn field(&mut self, name: Name, value: &(impl Serialize + ?Sized)) -> Result {
        self.branch = self.writer.tree.child(self.branch, Label::Field(name));
        if self.writer.tree.is_optional(self.branch) {
            self.present |= 1u64.wrapping_shl(self.optional);
            self.optional += 1;
        }
        self.count += 1;
        self.writer.item(self.branch + 1, value, self.len != 1)
    }

    fn skip(&mut self, name: Name) -> Result {
        self.branch = self.writer.tree.child(self.branch, Label::Field(name));
        self.writer.tree.skip(self.branch);
        self.optional += u32::from(self.writer.tree.is_optional(self.branch));
        Ok(())
    }

    #[inline]
    fn finish(self) -> Result {
        if self.count != self.len {
            return Err(miscount());
        }
        if self.optional > u64::BITS {
            return Err(Error::custom(
                "a struct has over 64 fields that are only sometimes left out",
            ));
        }
        self.writer.insert(self.start, |writer| {
            writer.put_choice(self.place, self.branch);
            if self.optional > 0 {
                writer.put_bits(self.optional, self.present);
            }
        });
        Ok(())
    }
}

#[cold]
fn miscount() -> Error {
    Error::custom("a tuple or a struct has not as many parts as it claims")
}

macro_rules! compounds {
    ($($trait:ident for $type:ident { $($method:ident$(($name:ident))? => $own:ident),* $(; $skip:ident)? })*) => {$(
        impl ser::$trait for $type<'_, '_> {
            type Ok = ();
            type Error = Error;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? value: &T) -> Result {
                self.$own($($name,)? value)
            })*

            $(fn skip_field(&mut self, name: Name) -> Result {
                self.$skip(name)
            })?

            #[inline]
            fn end(self) -> Result {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq for List { serialize_element => item }
    SerializeMap for List { serialize_key => item, serialize_value => value }
    SerializeTuple for Tuple { serialize_element => item }
    SerializeTupleStruct for Tuple { serialize_field => item }
    SerializeTupleVariant for Tuple { serialize_field => item }
    SerializeStruct for Struct { serialize_field(name) => field; skip }
    SerializeStructVariant for Struct { serialize_field(name) => field; skip }
}
