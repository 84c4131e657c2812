//! Finds the grids near a place in constant time.
//!
//! Grids are sorted into classes by their size on each axis, rounded up to a power of two. Each
//! class hashes its members into buckets of that size. Grids do not overlap, so a bucket holds
//! only a few, however many the world has and however their sizes differ.
//!
//! Everything is kept sorted, so the order of results follows from the grids, not their history.

mod tiles;

use std::slice;
use std::sync::OnceLock;

use glam::{IVec3, Vec3, Vec3A};
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::space::{IndexBox, WideBox, floor};
use crate::{Aabb, Grid, GridId};
use tiles::Tiles;

/// Testing this many grids is quicker than hashing.
const FEW: usize = 4;

#[derive(Clone, Copy, Debug)]
struct Member {
    bounds: WideBox,
    first_bucket: IVec3,
    id: GridId,
}

#[derive(Debug, Default)]
struct Class {
    bucket_size: Vec3,
    buckets_per_unit: Vec3A,
    members: Vec<Member>,
    buckets: HashMap<u64, SmallVec<[Member; 1]>>,
    /// The box around the members. Worked out on demand, which keeps removal cheap.
    hull: OnceLock<Aabb>,
    /// How many members reach into several buckets, plus how many share one with an earlier member.
    misfits: usize,
    /// A copy of `buckets`, while there are no misfits and the members lie close together.
    tiles: Option<Tiles>,
}

#[derive(Debug, Default)]
pub(super) struct Directory {
    classes: Vec<Class>,
}

/// Buckets are at least a voxel wide, so their coordinates differ within 21 bits. The one pair
/// that collides, at the two ends of the world, is told apart by the members' bounds.
#[inline]
fn bucket_key(bucket: IVec3) -> u64 {
    let [x, y, z] = bucket.to_array().map(|v| v as u64 & 0x1f_ffff);
    x | y << 21 | z << 42
}

fn bucket_size(grid: &Grid) -> Vec3 {
    const MANTISSA: u32 = (1 << 23) - 1;
    grid.bounds().size().map(|length| f32::from_bits((length.to_bits() + MANTISSA) & !MANTISSA))
}

impl Class {
    #[inline]
    fn bucket(&self, point: Vec3A) -> IVec3 {
        floor(point * self.buckets_per_unit)
    }

    /// A grid is listed where it surely is. Leaving out its maximum faces keeps an aligned tile in
    /// one bucket, and queries make up for it by reaching a little further down.
    fn buckets_of(&self, grid: &Grid) -> IndexBox {
        let min = self.bucket(grid.bounds().min.into());
        IndexBox { min, max: self.bucket(grid.geometry().sure_max().into()).max(min) }
    }

    /// The buckets to look in for `area`, or `None` if testing every member is quicker.
    #[inline(always)]
    fn buckets_near(&self, area: &WideBox) -> Option<IndexBox> {
        if self.members.len() <= FEW {
            return None;
        }
        let (low, high) = (Vec3A::from(self.hull().min), Vec3A::from(self.hull().max));
        let [min, max] = [area.min, area.max].map(|corner| corner.max(low).min(high));
        let slack = min.abs() * (1.0 / (1 << 20) as f32)
            + Vec3A::from(self.bucket_size) * (1.0 / (1 << 16) as f32);
        let range = IndexBox { min: self.bucket((min - slack).max(low)), max: self.bucket(max) };
        (range.min.cmple(range.max).all() && range.volume() < self.members.len() as u64)
            .then_some(range)
    }

    /// Brings `tiles` up to date with a new member.
    fn add_tile(&mut self, member: &Member) {
        if self.misfits > 0 || self.members.len() <= FEW {
            self.tiles = None;
        } else if let Some(slot) = self.tiles.as_mut().and_then(|it| it.slot(member.first_bucket)) {
            *slot = Some(member.id);
        } else {
            let [min, max] = [self.hull().min, self.hull().max.map(f32::next_down)];
            let used = IndexBox { min: self.bucket(min.into()), max: self.bucket(max.into()) };
            self.tiles = Tiles::around(used, self.members.len()).and_then(|mut tiles| {
                for member in &self.members {
                    *tiles.slot(member.first_bucket)? = Some(member.id);
                }
                Some(tiles)
            });
        }
    }

    #[inline(always)]
    fn members_in(&self, bucket: IVec3) -> &[Member] {
        self.buckets.get(&bucket_key(bucket)).map_or(&[], |members| members)
    }

    #[inline]
    fn hull(&self) -> &Aabb {
        self.hull.get_or_init(|| {
            let bounds = self.members.iter().map(|member| member.bounds.into());
            bounds.reduce(Aabb::union).expect("a class has members")
        })
    }
}

impl Directory {
    fn find_class(&self, size: Vec3) -> Result<usize, usize> {
        let key = |size: Vec3| size.to_array().map(f32::to_bits);
        self.classes.binary_search_by_key(&key(size), |class| key(class.bucket_size))
    }

    pub fn insert(&mut self, grid: &Grid) {
        let bucket_size = bucket_size(grid);
        let at = self.find_class(bucket_size).unwrap_or_else(|at| {
            self.classes.insert(
                at,
                Class {
                    bucket_size,
                    buckets_per_unit: bucket_size.recip().into(),
                    ..Class::default()
                },
            );
            at
        });
        let class = &mut self.classes[at];
        let buckets = class.buckets_of(grid);
        let member =
            Member { bounds: grid.bounds().into(), first_bucket: buckets.min, id: grid.id };
        let place = |members: &[Member]| members.partition_point(|other| other.id < member.id);
        class.members.insert(place(&class.members), member);
        for bucket in buckets.points() {
            let members = class.buckets.entry(bucket_key(bucket)).or_default();
            class.misfits += usize::from(!members.is_empty());
            members.insert(place(members), member);
        }
        if let Some(hull) = class.hull.get_mut() {
            *hull = hull.union(grid.bounds());
        }
        class.misfits += usize::from(buckets.volume() > 1);
        class.add_tile(&member);
    }

    pub fn remove(&mut self, grid: &Grid) {
        let at = self.find_class(bucket_size(grid)).expect("the grid was inserted");
        let class = &mut self.classes[at];
        class.members.remove(class.members.partition_point(|member| member.id < grid.id));
        class.hull.take();
        let buckets = class.buckets_of(grid);
        class.misfits -= usize::from(buckets.volume() > 1);
        if let Some(slot) = class.tiles.as_mut().and_then(|tiles| tiles.slot(buckets.min)) {
            *slot = None;
        }
        for key in buckets.points().map(bucket_key) {
            let members = class.buckets.get_mut(&key).expect("the grid was inserted");
            members.retain(|member| member.id != grid.id);
            if members.is_empty() {
                class.buckets.remove(&key);
            } else {
                class.misfits -= 1;
            }
        }
        if class.members.is_empty() {
            self.classes.remove(at);
        }
    }

    #[inline]
    pub fn hull(&self) -> Option<Aabb> {
        self.classes.iter().map(|class| *class.hull()).reduce(Aabb::union)
    }

    /// Calls `f` with the grids of [`touching`](Self::touching), in the same order, but faster. It
    /// may also name some that are only close.
    #[inline(always)]
    pub fn each_touching<'w>(&'w self, area: &WideBox, mut f: impl FnMut(&'w GridId)) {
        for class in &self.classes {
            let Some(range) = class.buckets_near(area) else {
                for member in &class.members {
                    if member.is_found(area, None) {
                        f(&member.id);
                    }
                }
                continue;
            };
            if let Some(tiles) = &class.tiles {
                tiles.each_in(range, &mut f);
                continue;
            }
            let mut next = Some(Sweep { class, range, bucket: range.min });
            while let Some(sweep) = next {
                for member in class.members_in(sweep.bucket) {
                    if member.is_found(area, next) {
                        f(&member.id);
                    }
                }
                next = sweep.next();
            }
        }
    }

    /// Asks `f` about each grid that could surely hold `point`, until it has an answer.
    #[inline(always)]
    pub fn find_at<T>(&self, point: Vec3, mut f: impl FnMut(GridId) -> Option<T>) -> Option<T> {
        for class in &self.classes {
            let mut ask = |members: &[Member]| members.iter().find_map(|member| f(member.id));
            let found = match &class.tiles {
                _ if class.members.len() <= FEW => ask(&class.members),
                _ if !class.hull().contains(point) => None,
                Some(tiles) => tiles.get(class.bucket(point.into())).and_then(&mut f),
                None => ask(class.members_in(class.bucket(point.into()))),
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    #[inline]
    pub fn touching<'w>(
        &'w self,
        slots: &'w [Option<Box<Grid>>],
        area: WideBox,
    ) -> GridsTouching<'w> {
        GridsTouching { slots, area, classes: self.classes.iter(), members: [].iter(), sweep: None }
    }
}

/// A pass over some buckets of one class.
#[derive(Clone, Copy, Debug)]
struct Sweep<'w> {
    class: &'w Class,
    range: IndexBox,
    bucket: IVec3,
}

impl Sweep<'_> {
    #[inline(always)]
    fn next(self) -> Option<Self> {
        Some(Self { bucket: self.range.after(self.bucket)?, ..self })
    }
}

impl Member {
    /// A grid in several buckets is reported from the first one that the sweep meets.
    #[inline(always)]
    fn is_found(&self, area: &WideBox, sweep: Option<Sweep>) -> bool {
        self.bounds.intersects(area)
            && sweep.is_none_or(|sweep| self.first_bucket.max(sweep.range.min) == sweep.bucket)
    }
}

/// The grids whose bounds share a point with a box.
#[derive(Clone, Debug)]
pub struct GridsTouching<'w> {
    slots: &'w [Option<Box<Grid>>],
    area: WideBox,
    classes: slice::Iter<'w, Class>,
    members: slice::Iter<'w, Member>,
    /// Set while `members` are those of a bucket, not of a whole class.
    sweep: Option<Sweep<'w>>,
}

impl<'w> Iterator for GridsTouching<'w> {
    type Item = &'w Grid;

    fn next(&mut self) -> Option<&'w Grid> {
        loop {
            if let Some(member) =
                self.members.find(|member| member.is_found(&self.area, self.sweep))
            {
                return self.slots[member.id.slot()].as_deref();
            }
            self.sweep = self.sweep.and_then(Sweep::next);
            if self.sweep.is_none() {
                let class = self.classes.next()?;
                self.sweep = class.buckets_near(&self.area).map(|range| Sweep {
                    class,
                    range,
                    bucket: range.min,
                });
                self.members = class.members.iter();
            }
            if let Some(sweep) = self.sweep {
                self.members = sweep.class.members_in(sweep.bucket).iter();
            }
        }
    }
}

crate::impl_reusing_clone!(Class {
    bucket_size,
    buckets_per_unit,
    members,
    buckets,
    hull,
    misfits,
    tiles
});
crate::impl_reusing_clone!(Directory { classes });
