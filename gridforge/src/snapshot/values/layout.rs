//! What the values of a list look like: a graph of nodes, with all the names.
//!
//! These records are part of the format, so no field or variant may move.

use serde::{Deserialize, Serialize};

use crate::SnapshotError;

/// Nodes and lists count from 1. Node 0 has no values, and list 0 is empty. Names count from 0.
pub(super) type NodeNumber = u32;
type ListNumber = u32;
type NameNumber = u32;

#[derive(Serialize, Deserialize)]
pub(super) struct Layout {
    pub version: Version,
    pub root: NodeNumber,
    pub nodes: Vec<Node>,
    pub node_lists: Vec<Vec<NodeNumber>>,
    /// The places of the fields that only some values have.
    pub optional_fields: Vec<Vec<u32>>,
    pub field_name_lists: Vec<Vec<NameNumber>>,
    pub field_names: Vec<String>,
    pub variant_names: Vec<String>,
    pub type_names: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) enum Version {
    #[default]
    Zero,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Fields {
    pub names: NameNumber,
    pub optional: ListNumber,
    pub nodes: ListNumber,
}

/// The first name is that of the type, and the second that of the variant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

impl Layout {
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

    /// The node of the values, which are the items of the root.
    pub fn item(&self) -> Result<NodeNumber, SnapshotError> {
        if let Some(&Node::List(item)) = self.node(self.root) { Ok(item) } else { Err(malformed()) }
    }

    #[inline]
    pub fn node(&self, node: NodeNumber) -> Option<&Node> {
        self.nodes.get((node as usize).wrapping_sub(1))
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

    #[inline]
    pub fn names(&self, fields: Fields) -> &[NameNumber] {
        self.field_name_lists.get(fields.names as usize).map_or(&[], Vec::as_slice)
    }

    /// For each list of nodes, from the empty one on, how many of them have values.
    pub fn field_counts(&self) -> Vec<usize> {
        let counts =
            self.node_lists.iter().map(|nodes| nodes.iter().filter(|&&node| node != 0).count());
        [0].into_iter().chain(counts).collect()
    }

    /// Makes each variant a struct of one field that has the variant's name, which takes the same bytes. In
    /// that form the name survives when serde reads ahead, as it does for `flatten`, `tag` and `untagged`.
    pub fn with_variants_as_structs(mut self) -> Self {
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
        self
    }

    fn add(&mut self, node: Node) -> NodeNumber {
        self.nodes.push(node);
        self.nodes.len() as u32
    }
}

fn malformed() -> SnapshotError {
    SnapshotError::invalid("the layout of a type is malformed")
}
