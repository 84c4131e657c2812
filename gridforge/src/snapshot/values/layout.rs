//! What the values of a list look like: a graph of nodes, with all the names.
//!
//! These records have the bytes of version 0 of `serde_describe`'s `Schema`, whose contents are
//! private. They pin that form as part of our format, and let us check one before it is followed.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_describe::Schema;

use crate::SnapshotError;

/// Nodes and lists count from 1. Node 0 has no values, and list 0 is empty. Names count from 0.
pub(super) type NodeNumber = u32;
type ListNumber = u32;
type NameNumber = u32;

#[derive(Serialize, Deserialize)]
pub(super) struct Layout {
    version: Version,
    root: NodeNumber,
    nodes: Vec<Node>,
    node_lists: Vec<Vec<NodeNumber>>,
    /// The places of the fields that only some values have.
    optional_fields: Vec<Vec<u32>>,
    field_name_lists: Vec<Vec<NameNumber>>,
    field_names: Vec<String>,
    variant_names: Vec<String>,
    type_names: Vec<String>,
}

#[derive(Serialize, Deserialize)]
enum Version {
    Zero,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Fields {
    names: NameNumber,
    optional: ListNumber,
    pub nodes: ListNumber,
}

/// The first name is that of the type, and the second that of the variant.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[rustfmt::skip]
pub(super) enum Node {
    Bool, I8, I16, I32, I64, I128, U8, U16, U32, U64, U128, F32, F64, Char, String, Bytes,
    None,
    Some(NodeNumber),
    Unit,
    UnitStruct(NameNumber),
    UnitVariant(NameNumber, NameNumber),
    NewtypeStruct(NameNumber, NodeNumber),
    NewtypeVariant(NameNumber, NameNumber, NodeNumber),
    List(NodeNumber),
    Map(NodeNumber, NodeNumber),
    Tuple(ListNumber),
    TupleStruct(NameNumber, ListNumber),
    TupleVariant(NameNumber, NameNumber, ListNumber),
    Struct(NameNumber, Fields),
    StructVariant(NameNumber, NameNumber, Fields),
    /// Each value says which of these it is.
    OneOf(ListNumber),
}

/// Goes between a [`Layout`] and a `Schema`.
fn recast<T: DeserializeOwned>(value: &impl Serialize) -> Result<T, SnapshotError> {
    let bytes = postcard::to_stdvec(value);
    bytes.and_then(|bytes| postcard::from_bytes(&bytes)).map_err(|_| malformed())
}

impl Layout {
    pub fn of(schema: &Schema) -> Result<Self, SnapshotError> {
        recast(schema)
    }

    /// Makes sure that following it ends, within `max_depth` levels, and returns how many it has. A node
    /// may only name earlier ones.
    pub fn check(&self, max_depth: u32) -> Result<u32, SnapshotError> {
        let mut depths = vec![0u32];
        let mut list_depths = vec![None; self.node_lists.len() + 1];
        for &node in &self.nodes {
            let of = |node: NodeNumber| depths.get(node as usize).copied();
            // Many nodes may share one long list.
            let mut of_all = |list: ListNumber| {
                let known = list_depths.get_mut(list as usize)?;
                let mut nodes = self.list(list).iter();
                *known = known.or_else(|| nodes.try_fold(0, |max, &it| Some(of(it)?.max(max))));
                *known
            };
            let depth = match node {
                Node::UnitVariant(..) => Some(1),
                Node::Some(inner)
                | Node::List(inner)
                | Node::NewtypeStruct(_, inner)
                | Node::NewtypeVariant(_, _, inner) => of(inner).map(|depth| depth + 1),
                Node::Map(key, value) => of(key).zip(of(value)).map(|(a, b)| a.max(b) + 1),
                Node::Tuple(nodes)
                | Node::TupleStruct(_, nodes)
                | Node::Struct(_, Fields { nodes, .. }) => of_all(nodes).map(|depth| depth + 1),
                Node::TupleVariant(_, _, nodes)
                | Node::StructVariant(_, _, Fields { nodes, .. }) => of_all(nodes).map(|it| it + 2),
                Node::OneOf(nodes) => of_all(nodes),
                _ => Some(0),
            };
            depths.push(depth.ok_or_else(malformed)?);
        }
        self.check_choices()?;
        // The list of all values is a level too, and not theirs.
        let depth = depths.into_iter().max().unwrap_or(0).saturating_sub(1);
        if depth > max_depth { Err(SnapshotError::TooDeep { limit: max_depth }) } else { Ok(depth) }
    }

    /// A choice adds no level, so it must not lead straight to another.
    fn check_choices(&self) -> Result<(), SnapshotError> {
        let choice = |node: &Node| if let Node::OneOf(list) = *node { Some(list) } else { None };
        let mut lists: Vec<_> = self.nodes.iter().filter_map(choice).collect();
        lists.sort_unstable();
        lists.dedup();
        let mut options = lists.into_iter().flat_map(|list| self.list(list));
        let is_choice = |&node: &u32| node == 0 || choice(&self.nodes[node as usize - 1]).is_some();
        if options.any(is_choice) { Err(malformed()) } else { Ok(()) }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len() + 1
    }

    #[inline]
    pub fn root(&self) -> Option<Node> {
        self.node(self.root)
    }

    #[inline]
    pub fn node(&self, node: NodeNumber) -> Option<Node> {
        self.nodes.get((node as usize).wrapping_sub(1)).copied()
    }

    #[inline]
    pub fn list(&self, list: ListNumber) -> &[NodeNumber] {
        self.node_lists.get((list as usize).wrapping_sub(1)).map_or(&[], Vec::as_slice)
    }

    /// The places of a struct's optional fields, in order.
    #[inline]
    pub fn optional(&self, fields: Fields) -> &[u32] {
        self.optional_fields
            .get((fields.optional as usize).wrapping_sub(1))
            .map_or(&[], Vec::as_slice)
    }

    /// The node of the field at `place`, if it has this name.
    #[inline]
    pub fn field(&self, fields: Fields, place: usize, name: &str) -> Option<NodeNumber> {
        let own = *self.field_name_lists.get(fields.names as usize)?.get(place)?;
        self.list(fields.nodes)
            .get(place)
            .copied()
            .filter(|_| self.field_names[own as usize] == name)
    }

    /// Whether a node is of the type with this name, and is this variant or none.
    #[inline]
    pub fn is_named(&self, node: Node, name: &str, variant: Option<&str>) -> bool {
        let (own, own_variant) = match node {
            Node::UnitStruct(own)
            | Node::NewtypeStruct(own, _)
            | Node::TupleStruct(own, _)
            | Node::Struct(own, _) => (own, None),
            Node::UnitVariant(own, variant)
            | Node::NewtypeVariant(own, variant, _)
            | Node::TupleVariant(own, variant, _)
            | Node::StructVariant(own, variant, _) => (own, Some(variant)),
            _ => return false,
        };
        own_variant.map(|it| self.variant_names[it as usize].as_str()) == variant
            && self.type_names[own as usize] == name
    }

    /// The most fields of one struct that no value has. Reading passes over them without a byte.
    pub fn most_absent_fields(&self) -> u64 {
        let absent = |nodes: &Vec<_>| nodes.iter().filter(|&&node| node == 0).count() as u64;
        self.node_lists.iter().map(absent).max().unwrap_or(0)
    }

    /// The schema to read with. In it a variant is a struct of one field that has the variant's name,
    /// which takes the same bytes. `serde_describe` would drop that name when serde reads ahead, as
    /// it does for `flatten`, `tag` and `untagged`.
    pub fn into_schema(mut self) -> Result<Schema, SnapshotError> {
        let first_variant = self.field_names.len() as u32;
        self.field_names.append(&mut self.variant_names);
        let unit = self.add(Node::Unit);
        for at in 0..self.nodes.len() {
            let (name, variant, content) = match self.nodes[at] {
                Node::UnitVariant(name, variant) => (name, variant, unit),
                Node::NewtypeVariant(name, variant, content) => (name, variant, content),
                Node::TupleVariant(name, variant, all) => {
                    (name, variant, self.add(Node::Tuple(all)))
                }
                Node::StructVariant(name, variant, fields) => {
                    (name, variant, self.add(Node::Struct(name, fields)))
                }
                _ => continue,
            };
            let names = self.field_name_lists.len() as u32;
            self.field_name_lists.push(vec![first_variant.saturating_add(variant)]);
            self.node_lists.push(vec![content]);
            let nodes = self.node_lists.len() as u32;
            self.nodes[at] = Node::Struct(name, Fields { names, optional: 0, nodes });
        }
        recast(&self)
    }

    fn add(&mut self, node: Node) -> NodeNumber {
        self.nodes.push(node);
        self.nodes.len() as u32
    }
}

fn malformed() -> SnapshotError {
    SnapshotError::invalid("the layout of a type is malformed")
}
