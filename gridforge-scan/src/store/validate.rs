//! Everything that must stay true of the store, as checks for tests to run after each call.

use super::lanes::Run;
use super::node::Node;
use super::{Bucket, BucketId, Label, Store, TreeId, group_bit};
use crate::kernel::{BLOCK, Field, LANES};

/// What the trees were found to hold.
#[derive(Default)]
struct Tally {
    nodes: usize,
    homes: usize,
    extras: usize,
    /// Whether each block is in some run.
    is_taken: Vec<bool>,
}

impl Store {
    /// Panics at the first thing that is wrong.
    pub fn assert_well_formed(&self) {
        let blocks = self.lanes.blocks();
        let mut tally = Tally {
            is_taken: vec![false; blocks.words.len() / BLOCK as usize],
            ..Tally::default()
        };
        for (id, tree) in self.trees.all() {
            tally.nodes = 0;
            assert_eq!(self.check_node(id, &tree.root, &mut tally).0, tree.len);
            assert_eq!(tally.nodes, tree.node_count(), "a node was lost");
            assert!(
                tree.lengths_for(tree.root.shift).contains(&tree.len),
                "a root does not suit its tree"
            );
        }
        self.lanes.free_runs().for_each(|run| self.check_run(run, 0, &mut tally));
        assert!(tally.is_taken.iter().all(|&is_taken| is_taken), "a block was lost");
        assert_eq!(
            (tally.homes, tally.extras),
            (self.entries.homes.len(), self.entries.extras.len())
        );

        let mut group_sizes = [0; 256];
        for (ordinal, home) in self.entries.homes.iter().enumerate() {
            group_sizes[usize::from(home.group)] += 1;
            assert_eq!(self.entries.ordinal(home.id), Some(ordinal));
            let extras = self.entries.extras.voxels_of(home.id);
            assert_eq!(home.has_extras, !extras.is_empty());
            for voxel in extras {
                let extra =
                    self.entries.extras.find(home.id, voxel).expect("a listed extra is found");
                assert!(
                    self.voxel_of(&self.entries[extra]) == voxel && voxel != self.voxel_of(home)
                );
            }
        }
        assert_eq!(group_sizes, self.group_sizes);
        self.check_sizes();
    }

    /// Returns how many registrations the node has, and their groups.
    fn check_node(&self, tree_id: TreeId, node: &Node, tally: &mut Tally) -> (u32, u32) {
        let (tree, mut total) = (&self.trees[tree_id], (0, 0));
        for id in node.buckets() {
            let (bucket, limit) = (tree[id], tree.split_length(node.shift));
            assert_eq!((tree.node_of(id).first, bucket.len == 0), (node.first, bucket.groups == 0));
            let groups = if bucket.is_split {
                assert!(bucket.len > limit / 2, "a short bucket is split");
                let below = tree.node_of(bucket.start);
                assert_eq!(
                    (below.parent, below.shift),
                    (Some(id), tree.keys.shift_below(node.shift))
                );
                tally.nodes += 1;
                let (len, groups) = self.check_node(tree_id, below, tally);
                assert_eq!(len, bucket.len);
                groups
            } else {
                assert!(bucket.len <= limit, "a long bucket is not split");
                self.check_leaf(tree_id, id, tally)
            };
            assert_eq!(groups & !bucket.groups, 0, "a bucket hides a group");
            total = (total.0 + bucket.len, total.1 | groups);
        }
        total
    }

    /// Returns the bucket's groups.
    fn check_leaf(&self, tree_id: TreeId, id: BucketId, tally: &mut Tally) -> u32 {
        let (bucket, tree, mut groups) = (self.trees[tree_id][id], &self.trees[tree_id], 0);
        if bucket.len > 0 {
            self.check_run(bucket.run(), bucket.len, tally);
        }
        for lane in bucket.lanes() {
            let (record, entry) = (self.lanes.blocks().record(lane), self.entry_in(lane));
            assert_eq!((entry.tree, entry.bucket, entry.lane), (tree_id, id, lane));
            assert_eq!((entry.id, Label::new(entry.voxel, entry.group)), (record.id, record.label));
            assert_eq!(record.owner.is_home(), record.position.is_finite());
            let y = self.lanes.blocks().field(lane, Field::Y);
            assert!(
                !record.owner.is_home() || y == record.position.y.to_bits(),
                "a home is off the level"
            );
            let key = tree.keys.key(entry.voxel, record.position);
            assert_eq!(
                tree.bucket_at(key, 0),
                (id, entry.bucket_shift),
                "a lane is in the wrong bucket"
            );
            *if record.owner.is_home() { &mut tally.homes } else { &mut tally.extras } += 1;
            groups |= group_bit(entry.group);
        }
        groups
    }

    /// Checks a run whose first `len` lanes are in use.
    fn check_run(&self, Run { start, class }: Run, len: u32, tally: &mut Tally) {
        let (blocks, whole) = (
            self.lanes.blocks(),
            Bucket { start, len: (LANES as u32) << class, ..Bucket::default() },
        );
        assert!(len <= whole.len);
        for lane in whole.lanes().skip(len as usize) {
            assert!(
                blocks.position(lane).x.is_nan()
                    && blocks.field(lane, Field::IdHigh) | blocks.field(lane, Field::Radius) == 0,
                "an unused lane is not empty"
            );
        }
        for block in (start / BLOCK..).take(1 << class) {
            assert!(
                !std::mem::replace(&mut tally.is_taken[block as usize], true),
                "two runs overlap"
            );
        }
    }
}
