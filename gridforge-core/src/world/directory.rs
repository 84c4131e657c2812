//! Finds the grids near a place in constant time.
//!
//! Grids are sorted into classes by their size on each axis, rounded up to a power of two. Each
//! class hashes its members into buckets of that size. Grids do not overlap, so a bucket holds
//! only a few, however many the world has and however their sizes differ.
//!
//! Everything is kept sorted, so the order of results follows from the grids, not their history.

use std::slice;
use std::sync::OnceLock;

use glam::{IVec3, Vec3, Vec3A};
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::space::{IndexBox, floor};
use crate::{Aabb, Grid};

/// Testing this many grids is quicker than hashing.
const FEW: usize = 4;

#[derive(Clone, Copy, Debug)]
struct Member {
    bounds: Aabb,
    first_bucket: IVec3,
    slot: u32,
}

#[derive(Debug, Default)]
struct Class {
    bucket_size: Vec3,
    members: Vec<Member>,
    buckets: HashMap<u64, SmallVec<[Member; 1]>>,
    /// The box around the members. Worked out on demand, which keeps removal cheap.
    hull: OnceLock<Aabb>,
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
    let extent = grid.bounds().max - grid.bounds().min;
    extent.map(|length| f32::from_bits((length.to_bits() + MANTISSA) & !MANTISSA))
}

impl Class {
    #[inline]
    fn bucket(&self, point: Vec3) -> IVec3 {
        floor(Vec3A::from(point) / Vec3A::from(self.bucket_size))
    }

    /// A grid is listed where it surely is. Leaving out its maximum faces keeps an aligned tile in
    /// one bucket, and queries make up for it by reaching a little further down.
    fn buckets_of(&self, grid: &Grid) -> IndexBox {
        let min = self.bucket(grid.bounds().min);
        IndexBox { min, max: self.bucket(grid.geometry().sure_max()).max(min) }
    }

    #[inline]
    fn hull(&self) -> &Aabb {
        self.hull.get_or_init(|| {
            let bounds = self.members.iter().map(|member| member.bounds);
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
            self.classes.insert(at, Class { bucket_size, ..Class::default() });
            at
        });
        let class = &mut self.classes[at];
        let buckets = class.buckets_of(grid);
        let member =
            Member { bounds: grid.bounds(), first_bucket: buckets.min, slot: grid.id.slot };
        let place = |members: &[Member]| members.partition_point(|other| other.slot < member.slot);
        class.members.insert(place(&class.members), member);
        for bucket in buckets.points() {
            let members = class.buckets.entry(bucket_key(bucket)).or_default();
            members.insert(place(members), member);
        }
        if let Some(hull) = class.hull.get_mut() {
            *hull = hull.union(member.bounds);
        }
    }

    pub fn remove(&mut self, grid: &Grid) {
        let at = self.find_class(bucket_size(grid)).expect("the grid was inserted");
        let class = &mut self.classes[at];
        class.members.remove(class.members.partition_point(|member| member.slot < grid.id.slot));
        class.hull.take();
        for key in class.buckets_of(grid).points().map(bucket_key) {
            let members = class.buckets.get_mut(&key).expect("the grid was inserted");
            members.retain(|member| member.slot != grid.id.slot);
            if members.is_empty() {
                class.buckets.remove(&key);
            }
        }
        if class.members.is_empty() {
            self.classes.remove(at);
        }
    }

    pub fn hull(&self) -> Option<Aabb> {
        self.classes.iter().map(|class| *class.hull()).reduce(Aabb::union)
    }

    #[inline]
    pub fn touching<'w>(&'w self, slots: &'w [Option<Box<Grid>>], area: Aabb) -> GridsTouching<'w> {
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

/// The grids whose bounds share a point with a box.
#[derive(Clone, Debug)]
pub struct GridsTouching<'w> {
    slots: &'w [Option<Box<Grid>>],
    area: Aabb,
    classes: slice::Iter<'w, Class>,
    members: slice::Iter<'w, Member>,
    /// Set while `members` are those of a bucket, not of a whole class.
    sweep: Option<Sweep<'w>>,
}

impl<'w> GridsTouching<'w> {
    fn open_crowded(&mut self, class: &'w Class) {
        let hull = class.hull();
        if !hull.intersects(&self.area) {
            return;
        }
        let area = self.area.clamped_to(hull);
        let slack = area.min.abs() / (1 << 20) as f32 + class.bucket_size / (1 << 16) as f32;
        let min = class.bucket((area.min - slack).max(hull.min));
        let range = IndexBox { min, max: class.bucket(area.max) };
        if range.volume() < class.members.len() as u64 {
            self.open_bucket(Sweep { class, range, bucket: min });
        } else {
            self.members = class.members.iter();
        }
    }

    #[inline]
    fn open_bucket(&mut self, sweep: Sweep<'w>) {
        let members = sweep.class.buckets.get(&bucket_key(sweep.bucket));
        self.members = members.map_or([].iter(), |members| members.iter());
        self.sweep = Some(sweep);
    }
}

impl<'w> Iterator for GridsTouching<'w> {
    type Item = &'w Grid;

    #[inline]
    fn next(&mut self) -> Option<&'w Grid> {
        loop {
            for member in &mut self.members {
                // A grid in several buckets is reported from the first one that the sweep meets.
                let is_first = |s: &Sweep| member.first_bucket.max(s.range.min) == s.bucket;
                if member.bounds.intersects(&self.area) && self.sweep.as_ref().is_none_or(is_first)
                {
                    return self.slots[member.slot as usize].as_deref();
                }
            }
            if let Some(sweep) = self.sweep.take()
                && let Some(bucket) = sweep.range.after(sweep.bucket)
            {
                self.open_bucket(Sweep { bucket, ..sweep });
                continue;
            }
            match self.classes.next()? {
                class if class.members.len() <= FEW => self.members = class.members.iter(),
                class => self.open_crowded(class),
            }
        }
    }
}

crate::impl_reusing_clone!(Class { bucket_size, members, buckets, hull });
crate::impl_reusing_clone!(Directory { classes });
