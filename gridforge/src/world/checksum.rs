//! Hashes of a world's contents that do not depend on its history.

use std::fmt;
use std::hash::{Hash, Hasher};

use gridforge_core::internal::{Digest, GridIndexing, WorldPersistence};
use gridforge_scan::internal::ManagerPersistence;
use gridforge_trace::internal::BlockersPersistence;

use crate::{VoxelOccupant, VoxelPartition, VoxelWorld};

/// # Checksums
impl<O> VoxelWorld<O> {
    /// A hash of the wrap, grids, obstacles and blockers, and of each occupant's id, position bits, group,
    /// body and voxels. Lockstep peers compare it to detect a desync.
    ///
    /// Equal contents give an equal checksum whatever history led there, on every platform and in
    /// every release. It leaves out your occupants' other data, and partitions: see
    /// [`checksum_builder`](Self::checksum_builder). It is not cryptographic.
    pub fn checksum(&self) -> u64 {
        let layers =
            [self.grids.checksum(), self.blockers.checksum(), self.occupants.checksum(&self.grids)];
        layers.into_iter().fold(Digest::new(b"wrld"), Digest::word).get()
    }

    /// Starts from [`checksum`](Self::checksum), to fold in your own data.
    pub fn checksum_builder(&self) -> Checksum<'_, O> {
        Checksum { world: self, sum: self.checksum() }
    }

    /// The same as [`checksum_builder`](Self::checksum_builder).
    #[deprecated(
        since = "0.3.0",
        note = "use `checksum_builder`; `_with` means a further argument"
    )]
    pub fn checksum_with(&self) -> Checksum<'_, O> {
        self.checksum_builder()
    }
}

/// A world's checksum with parts of your own, which is as free of history as the world's.
///
/// Each part is anything that is [`Hash`], so give floats as their bits. Integers hash alike on every
/// platform, a lone `usize` too. How strings, slices and derived impls feed a hasher is up to Rust,
/// so between compilers or word sizes rely only on integers and tuples of them.
///
/// ```
/// # use gridforge::prelude::*;
/// #[derive(Clone)]
/// struct Ore(u16);
/// impl VoxelPartition for Ore {}
///
/// let sum = |world: &VoxelWorld<Occupant<f32>>, tick: u64| {
///     let sum = world.checksum_builder().occupants(|unit| unit.data.to_bits());
///     sum.partition(|ore: &Ore| ore.0).value(tick).finish()
/// };
/// let mut world = VoxelWorld::new();
/// world.add_grid(GridConfiguration::new([0.0; 3], [8.0; 3]))?;
/// world.register(Occupant::new(1, [1.0; 3]).with_data(100.0))?;
///
/// let mut hurt = world.clone();
/// hurt.update(1, |unit| unit.data -= 1.0)?;
/// assert_eq!(hurt.checksum(), world.checksum());
/// assert_ne!(sum(&hurt, 7), sum(&world, 7));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "`finish` gives the checksum"]
pub struct Checksum<'w, O> {
    world: &'w VoxelWorld<O>,
    sum: u64,
}

impl<'w, O> Checksum<'w, O> {
    /// Folds in a part of each occupant, tied to its id.
    pub fn occupants<H: Hash>(self, mut part: impl FnMut(&'w O) -> H) -> Self
    where
        O: VoxelOccupant,
    {
        let fact = |it: &'w O| hash(Digest::new(b"data").word(it.global_id().get()), part(it));
        let facts = self.world.occupants().map(fact);
        self.value(Digest::sum(facts))
    }

    /// Folds in a part of each partition of type `T`, tied to its voxel.
    pub fn partition<T: VoxelPartition, H: Hash>(self, mut part: impl FnMut(&'w T) -> H) -> Self {
        let view = self.world.partition_view::<T>();
        let mut sum = 0u64;
        for grid in self.world.grids() {
            let place = Digest::new(b"part").word(grid.fingerprint().get());
            sum = sum
                .wrapping_add(Digest::sum(view.in_grid(grid.id()).map(|(voxel, value)| {
                    hash(place.integers(voxel.index().into()), part(value))
                })));
        }
        self.value(sum)
    }

    /// Folds in one value, such as the tick or the state of a random number generator.
    pub fn value(self, value: impl Hash) -> Self {
        Self { sum: hash(Digest::new(b"user").word(self.sum), value).get(), ..self }
    }

    /// The checksum. It depends on the order of the calls before.
    pub fn finish(self) -> u64 {
        self.sum
    }
}

impl<O> fmt::Debug for Checksum<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Checksum({:#x})", self.sum)
    }
}

fn hash(start: Digest, value: impl Hash) -> Digest {
    let mut hasher = Portable(start);
    value.hash(&mut hasher);
    hasher.0
}

/// Takes integers by value, where the trait's own methods take their native bytes. The other signed
/// ones go through the unsigned.
struct Portable(Digest);

macro_rules! write_words {
    ($($method:ident($type:ty))*) => {$(
        fn $method(&mut self, value: $type) {
            self.0 = self.0.word(value as u64);
        }
    )*};
}

impl Hasher for Portable {
    write_words! {
        write_u8(u8) write_u16(u16) write_u32(u32) write_u64(u64) write_usize(usize) write_isize(isize)
    }

    fn write_u128(&mut self, value: u128) {
        self.0 = self.0.word(value as u64).word((value >> 64) as u64);
    }

    fn write(&mut self, bytes: &[u8]) {
        self.write_usize(bytes.len());
        for chunk in bytes.chunks(8) {
            self.write_u64(chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    fn finish(&self) -> u64 {
        self.0.get()
    }
}
