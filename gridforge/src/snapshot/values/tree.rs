//! Works out the layout of values while they are written.
//!
//! It is a trie. A *place* is where a value can stand, such as one field of one variant. Its children are the
//! kinds of value that have stood there, and the places of their parts follow each in the list. A struct's fields
//! are a chain of children, since two structs of one name can differ in those.

use std::hash::Hash;
use std::mem::discriminant;

use hashbrown::HashMap;

use super::layout::{Fields, Layout, Node, NodeNumber};

pub(super) type Name = &'static str;
/// The name of a type, and that of its variant.
pub(super) type Title = (Name, Option<Name>);

/// What tells a branch from its siblings.
#[derive(Clone, Copy)]
pub(super) enum Label {
    Place,
    /// A node that has no name and no parts.
    Leaf(Node),
    Some,
    List,
    Map,
    Unit(Title),
    Newtype(Title),
    Tuple(Option<Title>, usize),
    Struct(Title),
    Field(Name),
}

impl Label {
    /// `other` is a constant where this is inlined, so one arm is left. Equal names mostly have one address.
    #[inline(always)]
    fn is(&self, other: Self) -> bool {
        let is_name = |a: Name, b: Name| std::ptr::eq(a, b) || a == b;
        let is_title = |a: &Title, b: Title| {
            is_name(a.0, b.0) && a.1.zip(b.1).map_or(a.1 == b.1, |(a, b)| is_name(a, b))
        };
        match (other, self) {
            (Self::Leaf(b), Self::Leaf(a)) => discriminant(a) == discriminant(&b),
            (Self::Some, Self::Some) | (Self::List, Self::List) | (Self::Map, Self::Map) => true,
            (Self::Unit(b), Self::Unit(a))
            | (Self::Newtype(b), Self::Newtype(a))
            | (Self::Struct(b), Self::Struct(a)) => is_title(a, b),
            (Self::Tuple(None, b), Self::Tuple(None, a)) => *a == b,
            (Self::Tuple(Some(b), len), Self::Tuple(Some(a), own)) => *own == len && is_title(a, b),
            (Self::Field(b), Self::Field(a)) => is_name(a, b),
            _ => false,
        }
    }

    fn part_count(self) -> usize {
        match self {
            Self::Some | Self::List | Self::Newtype(_) | Self::Field(_) => 1,
            Self::Map => 2,
            Self::Tuple(_, len) => len,
            Self::Place | Self::Leaf(_) | Self::Unit(_) | Self::Struct(_) => 0,
        }
    }
}

/// The links are numbers in the list of branches, with 0 for none.
#[derive(Clone)]
struct Branch {
    label: Label,
    parent: usize,
    first_child: usize,
    sibling: usize,
    depth: u32,
    /// Of a place: the branches at which a whole value has ended.
    choices: Vec<usize>,
    /// Of such a branch: its number among those.
    choice: Option<usize>,
    /// Of a field: whether any value has left it out.
    is_skipped: bool,
}

impl Branch {
    fn new(label: Label, parent: usize, depth: u32) -> Self {
        Self {
            label,
            parent,
            first_child: 0,
            sibling: 0,
            depth,
            choices: Vec::new(),
            choice: None,
            is_skipped: false,
        }
    }
}

pub(super) struct Tree {
    branches: Vec<Branch>,
    /// That of the deepest place.
    pub depth: u32,
    /// Whether it has changed since this was last cleared. What was written before a change cannot be read.
    pub has_grown: bool,
}

impl Tree {
    /// The place of the values themselves.
    pub const ROOT: usize = 0;

    pub fn new() -> Self {
        Self { branches: vec![Branch::new(Label::Place, 0, 0)], depth: 0, has_grown: false }
    }

    /// Finds a child, or adds it.
    #[inline(always)]
    pub fn child(&mut self, parent: usize, label: Label) -> usize {
        let mut child = self.branches[parent].first_child;
        while child != 0 {
            if self.branches[child].label.is(label) {
                return child;
            }
            child = self.branches[child].sibling;
        }
        self.add_child(parent, label)
    }

    #[cold]
    fn add_child(&mut self, parent: usize, label: Label) -> usize {
        let child = self.branches.len();
        let depth = self.branches[parent].depth;
        let sibling = std::mem::replace(&mut self.branches[parent].first_child, child);
        self.branches.push(Branch { sibling, ..Branch::new(label, parent, depth) });
        self.branches
            .resize(child + 1 + label.part_count(), Branch::new(Label::Place, child, depth + 1));
        self.depth = self.depth.max(depth + u32::from(label.part_count() > 0));
        self.has_grown = true;
        child
    }

    /// Which of a place's choices ends at a branch, and how many it has.
    #[inline]
    pub fn choice(&mut self, place: usize, end: usize) -> (usize, usize) {
        let choice = self.branches[end].choice.unwrap_or_else(|| self.add_choice(place, end));
        (choice, self.branches[place].choices.len())
    }

    #[cold]
    fn add_choice(&mut self, place: usize, end: usize) -> usize {
        let choice = self.branches[place].choices.len();
        self.branches[place].choices.push(end);
        self.branches[end].choice = Some(choice);
        self.has_grown = true;
        choice
    }

    pub fn skip(&mut self, field: usize) {
        self.has_grown |= !std::mem::replace(&mut self.branches[field].is_skipped, true);
    }

    /// Whether some values have a field, and some do not.
    #[inline]
    pub fn is_optional(&self, field: usize) -> bool {
        self.branches[field].is_skipped && !self.branches[field + 1].choices.is_empty()
    }

    pub fn layout(&self) -> Layout {
        let mut pools = Pools::default();
        // Backward, since the places in a value come after its own.
        let mut nodes = vec![0; self.branches.len()];
        for (place, branch) in self.branches.iter().enumerate().rev() {
            let choices: Vec<_> =
                branch.choices.iter().map(|&end| pools.node_at(self, end, &nodes)).collect();
            nodes[place] = match choices[..] {
                [] => 0,
                [only] => only,
                _ => {
                    let list = pools.node_lists.counted_from_1(choices);
                    pools.nodes.number(Node::OneOf(list)) + 1
                }
            };
        }
        let root = pools.nodes.number(Node::List(nodes[Self::ROOT])) + 1;
        let strings = |names: Pool<Name>| names.items.into_iter().map(String::from).collect();
        Layout {
            version: Default::default(),
            root,
            nodes: pools.nodes.items,
            node_lists: pools.node_lists.items,
            optional_fields: pools.optional_fields.items,
            field_name_lists: pools.field_name_lists.items,
            field_names: strings(pools.field_names),
            variant_names: strings(pools.variant_names),
            type_names: strings(pools.type_names),
        }
    }
}

/// The tables of a layout.
#[derive(Default)]
struct Pools {
    nodes: Pool<Node>,
    node_lists: Pool<Vec<NodeNumber>>,
    optional_fields: Pool<Vec<u32>>,
    field_name_lists: Pool<Vec<u32>>,
    field_names: Pool<Name>,
    variant_names: Pool<Name>,
    type_names: Pool<Name>,
}

impl Pools {
    /// Adds the node of the choice that ends at a branch, given those of its parts' places.
    fn node_at(&mut self, tree: &Tree, mut branch: usize, nodes: &[NodeNumber]) -> NodeNumber {
        let mut fields = Vec::new();
        while let Label::Field(name) = tree.branches[branch].label {
            fields.push((
                self.field_names.number(name),
                nodes[branch + 1],
                tree.is_optional(branch),
            ));
            branch = tree.branches[branch].parent;
        }
        fields.reverse();
        let label = tree.branches[branch].label;
        let parts = &nodes[branch + 1..][..label.part_count()];
        let node = match label {
            Label::Place | Label::Field(_) => unreachable!("a choice starts with a kind of value"),
            Label::Leaf(node) => node,
            Label::Some => Node::Some(parts[0]),
            Label::List => Node::List(parts[0]),
            Label::Map => Node::Map(parts[0], parts[1]),
            Label::Unit(title) => match self.title(title) {
                (name, None) => Node::UnitStruct(name),
                (name, Some(variant)) => Node::UnitVariant(name, variant),
            },
            Label::Newtype(title) => match self.title(title) {
                (name, None) => Node::NewtypeStruct(name, parts[0]),
                (name, Some(variant)) => Node::NewtypeVariant(name, variant, parts[0]),
            },
            Label::Tuple(title, _) => {
                let list = self.node_lists.counted_from_1(parts.to_vec());
                match title.map(|it| self.title(it)) {
                    None => Node::Tuple(list),
                    Some((name, None)) => Node::TupleStruct(name, list),
                    Some((name, Some(variant))) => Node::TupleVariant(name, variant, list),
                }
            }
            Label::Struct(title) => {
                let optional =
                    (0..).zip(&fields).filter(|(_, field)| field.2).map(|(place, _)| place);
                let fields = Fields {
                    names: self.field_name_lists.number(fields.iter().map(|it| it.0).collect()),
                    optional: self.optional_fields.counted_from_1(optional.collect()),
                    nodes: self.node_lists.counted_from_1(fields.iter().map(|it| it.1).collect()),
                };
                match self.title(title) {
                    (name, None) => Node::Struct(name, fields),
                    (name, Some(variant)) => Node::StructVariant(name, variant, fields),
                }
            }
        };
        self.nodes.number(node) + 1
    }

    fn title(&mut self, (name, variant): Title) -> (u32, Option<u32>) {
        (self.type_names.number(name), variant.map(|it| self.variant_names.number(it)))
    }
}

/// A list that holds each item once.
struct Pool<T> {
    items: Vec<T>,
    numbers: HashMap<T, u32>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Pool<T> {
    fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u32 - 1
        })
    }
}

impl Pool<Vec<u32>> {
    fn counted_from_1(&mut self, list: Vec<u32>) -> u32 {
        if list.is_empty() { 0 } else { self.number(list) + 1 }
    }
}
