//! Hands serde the parts of one value, in turn.

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, MapAccess, SeqAccess};

use super::layout::{Node, NodeNumber};
use super::read::{PER_STEP, Source, misfit};
use super::{Error, Result};

/// Those of a list or a tuple.
pub(super) struct Items<'a> {
    source: &'a Source<'a>,
    /// The last stands for all that are left.
    nodes: &'a [NodeNumber],
    pub left: u64,
    depth: u32,
    pads: bool,
}

impl<'a> Items<'a> {
    #[inline]
    pub fn of(source: &'a Source<'a>, node: &'a Node, depth: u32) -> Result<Self> {
        match node {
            Node::List(item) => Ok(Self {
                source,
                nodes: std::slice::from_ref(item),
                left: source.input.leaf()?,
                depth,
                pads: true,
            }),
            &Node::Tuple(list) | &Node::TupleStruct(_, list) => {
                let nodes = source.layout.list(list);
                Ok(Self { source, nodes, left: nodes.len() as u64, depth, pads: nodes.len() != 1 })
            }
            _ => Err(misfit()),
        }
    }
}

impl<'a> SeqAccess<'a> for Items<'a> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.left == 0 {
            return Ok(None);
        }
        let node = self.nodes[(self.nodes.len() as u64).saturating_sub(self.left) as usize];
        self.left -= 1;
        self.source.item(node, self.depth, self.pads, seed).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        self.source.input.size_hint(self.left, self.depth)
    }
}

/// Those of a map or a struct.
pub(super) struct Entries<'a> {
    source: &'a Source<'a>,
    keys: Keys<'a>,
    /// That of the next value.
    node: NodeNumber,
    pub left: u64,
    depth: u32,
    pads: bool,
}

enum Keys<'a> {
    Values(NodeNumber),
    Names(Fields<'a>),
}

/// The fields of a struct from some place on.
struct Fields<'a> {
    names: &'a [u32],
    nodes: &'a [NodeNumber],
    place: usize,
    /// The places of the optional ones, and a bit for each of those that is there.
    optional: &'a [u32],
    present: u64,
}

impl<'a> Entries<'a> {
    pub fn of(source: &'a Source<'a>, node: &Node, depth: u32) -> Result<Self> {
        let layout = &source.layout;
        match *node {
            Node::Map(key, node) => Ok(Self {
                source,
                keys: Keys::Values(key),
                node,
                left: source.input.leaf()?,
                depth,
                pads: true,
            }),
            Node::Struct(_, fields) => {
                let optional = layout.optional(fields);
                let present = if optional.is_empty() { 0 } else { source.bits(optional.len())? };
                let nodes = layout.list(fields.nodes);
                let stored = source.field_counts[fields.nodes as usize];
                source.input.take_steps(((nodes.len() - stored) / PER_STEP) as u64)?;
                let left = (stored + present.count_ones() as usize)
                    .checked_sub(optional.len())
                    .ok_or_else(misfit)?;
                let keys = Keys::Names(Fields {
                    names: layout.names(fields),
                    nodes,
                    place: 0,
                    optional,
                    present,
                });
                Ok(Self { source, keys, node: 0, left: left as u64, depth, pads: left != 1 })
            }
            _ => Err(misfit()),
        }
    }
}

impl<'a> Fields<'a> {
    /// The name and the node of the next that this value has.
    #[inline]
    fn next(&mut self, source: &'a Source<'a>) -> Result<(&'a str, NodeNumber)> {
        loop {
            let place = self.place;
            self.place += 1;
            let node = *self.nodes.get(place).ok_or_else(misfit)?;
            let mut is_there = node != 0;
            if let [first, rest @ ..] = self.optional
                && *first as usize == place
            {
                is_there &= self.present & 1 == 1;
                self.present >>= 1;
                self.optional = rest;
            }
            if is_there {
                let name = self
                    .names
                    .get(place)
                    .and_then(|&name| source.layout.field_names.get(name as usize))
                    .ok_or_else(misfit)?;
                source.input.take_steps(1 + (name.len() / PER_STEP) as u64)?;
                return Ok((name, node));
            }
        }
    }
}

impl<'a> MapAccess<'a> for Entries<'a> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        match &mut self.keys {
            Keys::Values(key) => self.source.item(*key, self.depth, true, seed).map(Some),
            Keys::Names(fields) => {
                let (name, node) = fields.next(self.source)?;
                self.node = node;
                seed.deserialize(StrDeserializer::new(name)).map(Some)
            }
        }
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        self.source.item(self.node, self.depth, self.pads, seed)
    }

    fn size_hint(&self) -> Option<usize> {
        self.source.input.size_hint(self.left, self.depth)
    }
}
