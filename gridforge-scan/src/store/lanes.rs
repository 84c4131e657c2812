//! What queries read of the registrations: one array of blocks, in which each bucket has a run.

use aligned_vec::{AVec, ConstAlign};
use glam::{IVec3, Vec3};

use super::Owner;
use super::free_runs::{CLASSES, FreeRuns};
use crate::kernel::{BLOCK, Blocks, Field, LANES, Lane};
use crate::{GlobalId, GroupId};

/// A lane's group in the high byte, and below it a number that tells its voxel from any other
/// that is under 256 away on every axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Label(pub(super) u32);

impl Label {
    /// The bits that stand for the voxel.
    pub(super) const VOXEL: u32 = 0xff_ffff;

    #[inline]
    pub const fn new(voxel: IVec3, group: GroupId) -> Self {
        let number = voxel.x.wrapping_add(voxel.y << 8).wrapping_add(voxel.z << 16) as u32;
        Self(number & Self::VOXEL | (group as u32) << 24)
    }

    #[inline]
    pub fn group(self) -> GroupId {
        self.0.to_le_bytes()[3]
    }
}

/// All that a lane holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    /// Its x is NaN for an extra registration, which keeps it out of every query by distance.
    pub position: Vec3,
    pub owner: Owner,
    pub id: GlobalId,
    pub label: Label,
    /// Negative if the body is large, and 0 for an extra registration.
    pub radius: f32,
}

/// Two to the power `class` blocks, from the one at `start` on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub start: Lane,
    pub class: u8,
}

const NOWHERE: u32 = f32::NAN.to_bits();

/// Every lane that is not in use has NaN for its x and 0 for its radius and the high half of its id.
#[derive(Debug)]
pub(crate) struct Lanes {
    /// Aligned so that a block's first two cache lines are a pair, which processors fetch together.
    words: AVec<u32, ConstAlign<128>>,
    /// The y that every home has had since the first was added, or NaN.
    level: f32,
    /// How many lanes there are, and how many of them have an id over 32 bits.
    len: u32,
    wide_ids: u32,
    /// How many have a radius. While none has, that field is never touched.
    radii: u32,
    free: FreeRuns,
}

/// Reading lanes. A loop that holds a copy of the blocks keeps them in registers.
impl Blocks<'_> {
    #[inline]
    pub fn position(self, lane: Lane) -> Vec3 {
        // It cannot panic, so that a position which nobody reads costs nothing.
        let fields = self.words.get(lane as usize..lane as usize + Field::Y as usize + 1);
        debug_assert!(fields.is_some());
        let Some(fields) = fields else { return Vec3::NAN };
        let axis = |field| f32::from_bits(fields[field as usize]);
        Vec3::new(
            axis(Field::X),
            if self.is_level() { self.level } else { axis(Field::Y) },
            axis(Field::Z),
        )
    }

    #[inline]
    pub fn owner(self, lane: Lane) -> Owner {
        Owner(self.field(lane, Field::Owner))
    }

    /// The ordinals of some homes. It cannot panic, so that it costs nothing if they are not read.
    #[inline]
    pub fn owners(self, lanes: &[Lane]) -> impl Iterator<Item = u32> {
        lanes
            .iter()
            .map_while(move |&lane| self.words.get(lane as usize + Field::Owner as usize))
            .copied()
    }

    #[inline]
    pub fn id(self, lane: Lane) -> GlobalId {
        let high = if self.has_wide_ids { self.field(lane, Field::IdHigh) } else { 0 };
        GlobalId::new(u64::from(high) << 32 | u64::from(self.field(lane, Field::IdLow)))
    }

    #[inline]
    pub fn group(self, lane: Lane) -> GroupId {
        Label(self.field(lane, Field::Label)).group()
    }

    #[inline]
    pub fn radius(self, lane: Lane) -> f32 {
        self.signed_radius(lane).abs()
    }

    #[inline]
    pub fn is_large(self, lane: Lane) -> bool {
        self.signed_radius(lane) < 0.0
    }

    #[inline]
    pub(super) fn signed_radius(self, lane: Lane) -> f32 {
        if self.has_radii { f32::from_bits(self.field(lane, Field::Radius)) } else { 0.0 }
    }

    /// Starts loading what a move writes.
    #[inline]
    pub fn prefetch_position(self, lane: Lane) {
        self.prefetch(lane, Field::X);
        self.prefetch(lane, Field::Y);
    }

    #[inline]
    pub(super) fn record(self, lane: Lane) -> Record {
        let label = Label(self.field(lane, Field::Label));
        let (position, radius) = (self.position(lane), self.signed_radius(lane));
        Record { position, owner: self.owner(lane), id: self.id(lane), label, radius }
    }
}

/// Writes a position and label into the words from a lane on.
#[inline]
fn write_position(lane: &mut [u32], position: Vec3, label: Label) {
    let [x, y, z] = position.to_array().map(f32::to_bits);
    for (field, word) in [(Field::Label, label.0), (Field::X, x), (Field::Y, y), (Field::Z, z)] {
        lane[field as usize] = word;
    }
}

impl Lanes {
    #[inline]
    pub fn blocks(&self) -> Blocks<'_> {
        Blocks {
            words: &self.words,
            level: self.level,
            has_wide_ids: self.wide_ids > 0,
            has_radii: self.radii > 0,
        }
    }

    #[inline]
    fn fields(&mut self, lane: Lane) -> &mut [u32] {
        &mut self.words[lane as usize..lane as usize + Field::Radius as usize + 1]
    }

    /// Moves a home.
    #[inline]
    pub fn set_position(&mut self, lane: Lane, position: Vec3, label: Label) {
        write_position(self.fields(lane), position, label);
        if position.y.to_bits() != self.level.to_bits() {
            self.level = f32::NAN;
        }
    }

    /// Gives each home the position and label that `change` has for its ordinal, if it has one.
    #[cfg(feature = "rayon")]
    pub fn par_set_positions(&mut self, change: impl Fn(usize) -> Option<(Vec3, Label)> + Sync) {
        use rayon::prelude::*;

        let level = self.level.to_bits();
        let change_block = |block: &mut [u32]| {
            let homes = (0..LANES)
                .fold(0, |homes, at| homes | u64::from(!f32::from_bits(block[at]).is_nan()) << at);
            let mut stays_level = true;
            for at in crate::kernel::SetBits(homes) {
                let lane = &mut block[at as usize..];
                if let Some((position, label)) =
                    change(Owner(lane[Field::Owner as usize]).ordinal())
                {
                    write_position(lane, position, label);
                    stays_level &= position.y.to_bits() == level;
                }
            }
            stays_level
        };
        let blocks = self.words.par_chunks_exact_mut(BLOCK as usize).with_min_len(512);
        if !blocks.map(change_block).reduce(|| true, |a, b| a & b) {
            self.level = f32::NAN;
        }
    }

    #[inline]
    pub(super) fn set_owner(&mut self, lane: Lane, owner: Owner) {
        self.fields(lane)[Field::Owner as usize] = owner.0;
    }

    #[inline]
    pub(super) fn set_radius(&mut self, lane: Lane, radius: f32) {
        let old =
            std::mem::replace(&mut self.fields(lane)[Field::Radius as usize], radius.to_bits());
        self.radii = self.radii + u32::from(radius != 0.0) - u32::from(old != 0);
    }

    /// Fills an empty lane. The high half of its id is already 0, so a narrow one leaves that line alone.
    #[inline]
    pub(super) fn write(
        &mut self,
        lane: Lane,
        Record { position, owner, id, label, radius }: Record,
    ) {
        let [low, high] = [id.get() as u32, (id.get() >> 32) as u32];
        if self.len == 0 {
            self.level = position.y;
        } else if owner.is_home() && position.y.to_bits() != self.level.to_bits() {
            self.level = f32::NAN;
        }
        (self.len, self.wide_ids) = (self.len + 1, self.wide_ids + u32::from(high != 0));
        let fields = self.fields(lane);
        write_position(fields, position, label);
        (fields[Field::Owner as usize], fields[Field::IdLow as usize]) = (owner.0, low);
        if high != 0 {
            fields[Field::IdHigh as usize] = high;
        }
        if radius != 0.0 {
            self.set_radius(lane, radius);
        }
    }

    /// Moves what a lane holds to an empty one, and returns its owner.
    #[inline]
    pub(super) fn shift(&mut self, from: Lane, to: Lane) -> Owner {
        if self.radii > 0 {
            self.words
                .swap((from + Field::Radius as u32) as usize, (to + Field::Radius as u32) as usize);
        }
        let (has_wide_ids, source) = (self.wide_ids > 0, self.fields(from));
        let words = [Field::X, Field::Y, Field::Z, Field::Owner, Field::IdLow, Field::Label]
            .map(|field| (field, source[field as usize]));
        source[Field::X as usize] = NOWHERE;
        let high = has_wide_ids.then(|| std::mem::take(&mut source[Field::IdHigh as usize]));
        let target = self.fields(to);
        words.into_iter().for_each(|(field, word)| target[field as usize] = word);
        high.into_iter().for_each(|high| target[Field::IdHigh as usize] = high);
        Owner(target[Field::Owner as usize])
    }

    /// Empties a lane, and returns what it held.
    #[inline]
    pub(super) fn take(&mut self, lane: Lane) -> Record {
        let record = self.blocks().record(lane);
        let (is_wide, fields) = (record.id.get() >> 32 != 0, self.fields(lane));
        fields[Field::X as usize] = NOWHERE;
        if is_wide {
            fields[Field::IdHigh as usize] = 0;
        }
        (self.len, self.wide_ids) = (self.len - 1, self.wide_ids - u32::from(is_wide));
        if record.radius != 0.0 {
            self.set_radius(lane, 0.0);
        }
        record
    }

    /// An empty run: a free one, part of a larger free one, or else a new one.
    pub(super) fn allocate(&mut self, class: u8) -> Run {
        let free = self.free.take(class).map(|block| block * BLOCK);
        Run { start: free.unwrap_or_else(|| self.grow(1 << class)), class }
    }

    /// Frees a run whose lanes are empty.
    pub(super) fn release(&mut self, Run { start, class }: Run) {
        self.free.give_back(start / BLOCK, class);
    }

    /// Frees all of a run but its first part, of class `kept`.
    pub(super) fn release_tail(&mut self, run: Run, kept: u8) {
        (kept..run.class)
            .for_each(|class| self.release(Run { start: run.start + (BLOCK << class), class }));
    }

    /// Makes room for about so many more lanes, in blocks as full as they usually are.
    pub fn reserve(&mut self, lanes: usize) {
        self.words.reserve_exact(lanes / 5 * BLOCK as usize);
    }

    /// Adds blocks to the end, and returns the first.
    fn grow(&mut self, count: usize) -> Lane {
        let (block, old) = (BLOCK as usize, self.words.len());
        let len = old + count * block;
        assert!(len / block < (1 << CLASSES) - 2, "capacity overflow");
        if len > self.words.capacity() {
            // Doubling would leave a third of all blocks unused.
            self.words.reserve_exact(len - old + len / 8 + 4 * block);
        }
        self.free.reserve(self.words.capacity() / block);
        self.words.resize(len, 0);
        self.words[old..].chunks_exact_mut(block).for_each(|block| block[..LANES].fill(NOWHERE));
        old as Lane
    }

    /// Whether so much is free that it is time to move the runs to a new array.
    #[inline]
    pub(super) fn is_mostly_free(&self) -> bool {
        self.free.blocks() > 1024 + self.words.len() as u32 / BLOCK / 4 * 3
    }

    pub(super) fn free_runs(&self) -> impl Iterator<Item = Run> {
        self.free.iter().map(|(block, class)| Run { start: block * BLOCK, class })
    }
}

impl Default for Lanes {
    fn default() -> Self {
        Self {
            words: AVec::new(0),
            level: f32::NAN,
            len: 0,
            wide_ids: 0,
            radii: 0,
            free: FreeRuns::default(),
        }
    }
}

impl Clone for Lanes {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// It takes on the source's room to grow, so that it stays warm for as long as the source does.
    fn clone_from(&mut self, source: &Self) {
        self.words.clear();
        if source.words.len() > self.words.capacity() {
            self.words.reserve_exact(source.words.capacity());
        }
        self.words.extend_from_slice(&source.words);
        self.free.clone_from(&source.free);
        (self.level, self.len) = (source.level, source.len);
        (self.wide_ids, self.radii) = (source.wide_ids, source.radii);
    }
}
