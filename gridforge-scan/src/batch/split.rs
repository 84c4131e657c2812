//! Halves a crowded cell again and again, like a k-d tree, so that a radius far smaller than the
//! cell does not test everyone against everyone.

use std::ops::Range;

use gridforge_core::Aabb;

use super::sweep::{Subject, around};
use crate::kernel::{LANES, Points, Probe, SimdLevel, marked, sift};
use crate::store::{Block, LaneRef};

/// Subjects are halved until they are this few.
pub(super) const LEAF: usize = 16;

/// A packed copy of the positions that some subjects can reach.
#[derive(Debug, Default)]
struct Crowd {
    /// Lanes past the last member hold NaN.
    points: Vec<Points>,
    /// Each member's number in the cell's surroundings, in ascending order.
    numbers: Vec<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Splitter<'w> {
    /// The cell's surroundings.
    blocks: Vec<&'w Block>,
    subjects: Vec<Subject>,
    /// One for each depth, from the whole cell's down to the current leaf's.
    crowds: Vec<Crowd>,
    /// Subjects that are still to be visited, and the depth of their parent's crowd.
    tasks: Vec<(Range<usize>, usize)>,
    masks: Vec<u8>,
}

impl Crowd {
    fn refill(&mut self, members: impl Iterator<Item = Subject>) {
        self.points.clear();
        self.numbers.clear();
        members.enumerate().for_each(|(nth, Subject { number, position })| {
            if nth % LANES == 0 {
                self.points.push(Points::NOWHERE);
            }
            self.points[nth / LANES].set(nth % LANES, position);
            self.numbers.push(number);
        });
    }
}

impl<'w> Splitter<'w> {
    /// Takes over a cell's subjects and their surroundings.
    pub fn start(&mut self, subjects: &mut Vec<Subject>, blocks: &mut Vec<&'w Block>) {
        std::mem::swap(&mut self.subjects, subjects);
        std::mem::swap(&mut self.blocks, blocks);
        subjects.clear();
        self.crowds.resize_with(self.crowds.len().max(1), Crowd::default);
        let member =
            |number| Subject { number, position: LaneRef::among(&self.blocks, number).position() };
        self.crowds[0].refill((0..self.blocks.len() * LANES).map(member));
        self.tasks.push((0..self.subjects.len(), 0));
    }

    /// Gives the next few subjects, and the blocks with anyone in their range, in the order that
    /// they had. Returns `false` when the cell is done.
    pub fn next_leaf(
        &mut self,
        level: SimdLevel,
        limit: f32,
        subjects: &mut Vec<Subject>,
        blocks: &mut Vec<&'w Block>,
    ) -> bool {
        while let Some((range, depth)) = self.tasks.pop() {
            let area = around(&self.subjects[range.clone()]);
            self.narrow(level, Probe { target: area, limit }, depth);
            let group = &mut self.subjects[range.clone()];
            if group.len() > LEAF {
                let (axis, middle) =
                    ((area.max - area.min).max_position(), range.start + group.len() / 2);
                // With no ties, the halves do not depend on the library's algorithm.
                group.select_nth_unstable_by(group.len() / 2, |a, b| {
                    a.position[axis].total_cmp(&b.position[axis]).then(a.number.cmp(&b.number))
                });
                self.tasks
                    .extend([(middle..range.end, depth + 1), (range.start..middle, depth + 1)]);
                continue;
            }
            group.sort_unstable_by_key(|subject| subject.number);
            let mut group = group.iter().peekable();
            subjects.clear();
            blocks.clear();
            // Subjects are in their own range, so each has its block here.
            for members in self.crowds[depth + 1].numbers.chunk_by(|a, b| a / LANES == b / LANES) {
                let block = members[0] / LANES;
                while let Some(&subject) = group.next_if(|subject| subject.number / LANES == block)
                {
                    subjects.push(Subject {
                        number: blocks.len() * LANES + subject.number % LANES,
                        ..subject
                    });
                }
                blocks.push(self.blocks[block]);
            }
            return true;
        }
        false
    }

    /// Fills the crowd below `depth` with those of the one at `depth` that `probe` accepts.
    fn narrow(&mut self, level: SimdLevel, probe: Probe<Aabb>, depth: usize) {
        self.crowds.resize_with(self.crowds.len().max(depth + 2), Crowd::default);
        let [whole, part] = self.crowds.get_disjoint_mut([depth, depth + 1]).expect("both exist");
        self.masks.clear();
        self.masks.resize(whole.points.len().next_multiple_of(8), 0);
        sift(level, probe, &whole.points, &mut self.masks);
        let member = |nth: usize| Subject {
            number: whole.numbers[nth],
            position: whole.points[nth / LANES].get(nth % LANES),
        };
        part.refill(marked(&self.masks).map(member));
    }
}
