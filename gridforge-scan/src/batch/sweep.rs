//! The pass that `neighborhoods` and `pairs` share.

use std::ops::Range;

use glam::{Vec3, Vec3A};
use gridforge_core::{Aabb, GridWorld};
use gridforge_trace::shape::{Shape, Sphere};

use super::crowd::{Crowd, NearbyHits};
use crate::kernel::{LANES, Probe, sift, sift_peers};
use crate::query::{GroupSet, for_each_span, warn_unusable};
use crate::store::{LaneRef, ROW_CELLS, Row};
use crate::{Hit, OccupantManager};

/// A group of subjects larger than this is halved, if that makes their surroundings smaller.
const SPLIT_ABOVE: usize = 24;
/// How many subjects are tested before any is visited, so that the visits' lengths are known early.
const CHUNK: usize = 16;

/// What a pass is looking for.
pub(super) struct Sweep<'w, O> {
    pub manager: &'w OccupantManager<O>,
    world: &'w GridWorld,
    /// `None` if it is unusable.
    radius: Option<f32>,
    /// Who is visited.
    pub subjects: GroupSet,
    /// Who they can find.
    pub others: GroupSet,
    /// Whether of each two only one finds the other: the one that is stored first.
    pub is_one_way: bool,
}

/// Memory that one thread reuses from cell to cell.
#[derive(Debug, Default)]
pub(super) struct Scratch<'w> {
    spare_crowds: Vec<Crowd<'w>>,
    subjects: Vec<LaneRef<'w>>,
    numbers: Vec<u32>,
}

impl Scratch<'_> {
    fn numbers(&mut self, len: usize) -> &mut [u32] {
        if self.numbers.len() < len {
            self.numbers.resize(len, 0);
        }
        &mut self.numbers
    }
}

impl<'w, O> Sweep<'w, O> {
    pub fn new(manager: &'w OccupantManager<O>, world: &'w GridWorld, radius: f32) -> Self {
        let flaw = Sphere::new(Vec3::ZERO, radius).flaw().inspect(|flaw| warn_unusable(flaw));
        let radius = flaw.is_none().then_some(radius);
        Self {
            manager,
            world,
            radius,
            subjects: GroupSet::ALL,
            others: GroupSet::ALL,
            is_one_way: false,
        }
    }

    /// The rows of the world's grids.
    pub fn rows(&self) -> impl Iterator<Item = &'w Row> + use<'w, O> {
        self.manager.store.rows.live(self.world)
    }

    /// Calls `f` with each subject of a row and its neighbours.
    pub fn row(
        &self,
        row: &'w Row,
        scratch: &mut Scratch<'w>,
        f: &mut impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>),
    ) {
        if row.groups & self.subjects.row_mask() == 0 {
            return;
        }
        // Cells much smaller than the radius are taken several at a time.
        let cell_width = self
            .world
            .grid(row.grid)
            .map_or(1.0, |grid| grid.voxel_size().x * grid.overlay().size() as f32);
        let stride = ((self.radius.unwrap_or(0.0) / cell_width) as usize).clamp(1, ROW_CELLS);
        let mut subjects = std::mem::take(&mut scratch.subjects);
        for first in (0..ROW_CELLS).step_by(stride) {
            let offsets = row.offsets(first, (first + stride).min(ROW_CELLS) - 1);
            subjects.clear();
            let lanes = offsets.clone().map(|offset| row.lane(offset));
            subjects.extend(lanes.filter(|lane| {
                !lane.position().x.is_nan() && self.subjects.contains(lane.group())
            }));
            if !subjects.is_empty() {
                let mut crowd = self.start_crowd(&subjects, scratch);
                self.gather(row, offsets, &mut crowd, around(&subjects), scratch);
                self.resolve(&mut subjects, crowd, scratch, f);
            }
        }
        scratch.subjects = subjects;
    }

    /// Visits an occupant as having no neighbours.
    pub fn visit_alone<T>(
        &self,
        slot: usize,
        f: impl FnOnce(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T,
    ) -> T {
        let (lane, values) = (self.manager.store.home_lane(slot), &self.manager.values[..]);
        let origin = lane.position();
        f(
            Hit::new(lane, origin, values),
            NearbyHits { numbers: [].iter(), lanes: &[], origin, values },
        )
    }

    fn limit(&self) -> f32 {
        self.radius.map_or(-1.0, |radius| radius * radius)
    }

    /// A crowd begins with its subjects, so that subject `n` is member `n`.
    fn start_crowd(&self, subjects: &[LaneRef<'w>], scratch: &mut Scratch<'w>) -> Crowd<'w> {
        let mut crowd = scratch.spare_crowds.pop().unwrap_or_default();
        crowd.clear();
        crowd.extend(subjects.iter().map(|&lane| {
            (lane, if self.others.contains(lane.group()) { lane.position() } else { Vec3::NAN })
        }));
        crowd
    }

    /// Adds everyone in range of `area`, but for the subjects, who lie among `own` in `home`.
    fn gather(
        &self,
        home: &'w Row,
        own: Range<usize>,
        crowd: &mut Crowd<'w>,
        area: Aabb,
        scratch: &mut Scratch<'w>,
    ) {
        let Some(radius) = self.radius else { return };
        let store = &self.manager.store;
        let bounds = area.grown(Sphere::new(Vec3::ZERO, radius).bounds().max);
        let probe = Probe { target: area, limit: self.limit() };
        let order = |row: &Row| (row.grid.slot(), row.place.z, row.place.y, row.place.x);
        let is_plain = self.others.is_all() && self.subjects.is_all();
        for_each_span(
            &store.rows,
            self.world,
            bounds,
            self.others.row_mask(),
            |row, mut blocks| {
                let is_home = std::ptr::eq(row, home);
                if self.is_one_way && is_home {
                    blocks.start = (own.end / LANES).clamp(blocks.start, blocks.end);
                } else if self.is_one_way && order(row) < order(home) {
                    return;
                }
                let (first, blocks) = (blocks.start * LANES, &row.blocks[blocks]);
                let numbers = scratch.numbers(blocks.len() * LANES);
                let mut found =
                    sift(store.level, probe, blocks.iter().map(|block| &block.points), numbers);
                let lane =
                    |number: u32| LaneRef::new(&blocks[number as usize / LANES], number as usize);
                if is_home || !is_plain {
                    let taken = if !is_home {
                        0..0
                    } else if self.is_one_way {
                        0..own.end
                    } else {
                        own.clone()
                    };
                    found = retain(&mut numbers[..found], |number| {
                        let is_taken = taken.contains(&(first + number as usize));
                        let group = lane(number).group();
                        if is_plain {
                            !is_taken
                        } else {
                            self.others.contains(group)
                                & !(is_taken & self.subjects.contains(group))
                        }
                    });
                }
                crowd.extend(
                    numbers[..found].iter().map(|&number| (lane(number), lane(number).position())),
                );
            },
        );
    }

    /// Visits the subjects of a crowd. A large group is split like a k-d tree, so that a radius far
    /// smaller than a crowded cell does not test everyone against everyone.
    fn resolve(
        &self,
        subjects: &mut [LaneRef<'w>],
        crowd: Crowd<'w>,
        scratch: &mut Scratch<'w>,
        f: &mut impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>),
    ) {
        let size = if subjects.len() > SPLIT_ABOVE {
            around(subjects).max - around(subjects).min
        } else {
            Vec3::ZERO
        };
        if self.radius.is_none_or(|radius| size.max_element() <= radius * 0.5) {
            self.visit(subjects.len(), &crowd, scratch, f);
            return scratch.spare_crowds.push(crowd);
        }
        let (axis, total) = (size.max_position(), subjects.len());
        // A full sort with ids to break ties has one outcome, whatever the library's algorithm.
        subjects.sort_unstable_by(|a, b| {
            a.position()[axis].total_cmp(&b.position()[axis]).then_with(|| a.id().cmp(&b.id()))
        });
        let (lower, upper) = subjects.split_at_mut(total / 2);
        let first = self.narrow(lower, upper, &crowd, total, scratch);
        let second =
            self.narrow(upper, if self.is_one_way { &[] } else { lower }, &crowd, total, scratch);
        scratch.spare_crowds.push(crowd);
        self.resolve(lower, first, scratch, f);
        self.resolve(upper, second, scratch, f);
    }

    /// The crowd for half of the `total` subjects of `whole`, who can also find `siblings`.
    fn narrow(
        &self,
        half: &[LaneRef<'w>],
        siblings: &[LaneRef<'w>],
        whole: &Crowd<'w>,
        total: usize,
        scratch: &mut Scratch<'w>,
    ) -> Crowd<'w> {
        let mut crowd = self.start_crowd(half, scratch);
        let probe = Probe { target: around(half), limit: self.limit() };
        let siblings = self.start_crowd(siblings, scratch);
        for (source, skip) in [(&siblings, 0), (whole, total)] {
            let numbers = scratch.numbers(source.points.len() * LANES);
            let found = sift(self.manager.store.level, probe, source.points.iter(), numbers);
            let skipped = numbers[..found].partition_point(|&number| (number as usize) < skip);
            crowd.extend(numbers[skipped..found].iter().map(|&number| source.get(number as usize)));
        }
        scratch.spare_crowds.push(siblings);
        crowd
    }

    #[inline]
    fn visit(
        &self,
        subjects: usize,
        crowd: &Crowd<'w>,
        scratch: &mut Scratch<'w>,
        f: &mut impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>),
    ) {
        let (values, lanes) = (&self.manager.values[..], &crowd.lanes[..]);
        let numbers = scratch.numbers(subjects.min(CHUNK) * crowd.points.len() * LANES);
        let mut ends = [0; CHUNK];
        for first in (0..subjects).step_by(CHUNK) {
            let chunk = &lanes[first..subjects.min(first + CHUNK)];
            let centers = (first..).zip(chunk.iter().map(|lane| lane.position()));
            sift_peers(
                self.manager.store.level,
                centers,
                self.limit(),
                self.is_one_way,
                &crowd.points,
                numbers,
                &mut ends,
            );
            let mut start = 0;
            for (&lane, &end) in chunk.iter().zip(&ends) {
                let origin = lane.position();
                f(
                    Hit::new(lane, origin, values),
                    NearbyHits { numbers: numbers[start..end].iter(), lanes, origin, values },
                );
                start = end;
            }
        }
    }
}

impl<O> std::fmt::Debug for Sweep<'_, O> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sweep").field("radius", &self.radius).finish_non_exhaustive()
    }
}

#[inline]
fn around(lanes: &[LaneRef]) -> Aabb {
    let positions = lanes.iter().map(|lane| Vec3A::from(lane.position()));
    let (min, max) = positions
        .fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), p| (min.min(p), max.max(p)));
    Aabb { min: min.into(), max: max.into() }
}

/// Moves the numbers that pass to the front, without a branch, and returns how many they are.
#[inline]
fn retain(numbers: &mut [u32], mut keep: impl FnMut(u32) -> bool) -> usize {
    let mut kept = 0;
    for nth in 0..numbers.len() {
        let number = numbers[nth];
        numbers[kept] = number;
        kept += usize::from(keep(number));
    }
    kept
}
