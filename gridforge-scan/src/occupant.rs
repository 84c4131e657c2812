use std::any::Any;
use std::fmt;

use glam::Vec3;

/// Tells one occupant from another. You choose it; it must be unique in a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GlobalId(u64);

impl GlobalId {
    /// The id with this number.
    #[inline]
    pub const fn new(id: u64) -> Self {
        Self(id)
    }

    /// The id as a number.
    #[inline]
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl From<u64> for GlobalId {
    #[inline]
    fn from(id: u64) -> Self {
        Self(id)
    }
}

impl From<&GlobalId> for GlobalId {
    #[inline]
    fn from(id: &GlobalId) -> Self {
        *id
    }
}

impl From<GlobalId> for u64 {
    #[inline]
    fn from(id: GlobalId) -> Self {
        id.0
    }
}

impl fmt::Display for GlobalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A team, faction or channel that scans can select cheaply.
pub type GroupId = u8;

/// Gives [`VoxelOccupant::as_any`] a default that also works through `dyn`.
pub trait Upcast {
    #[doc(hidden)]
    fn upcast_to_any(&self) -> &dyn Any;
}

impl<T: Any> Upcast for T {
    #[inline]
    fn upcast_to_any(&self) -> &dyn Any {
        self
    }
}

/// Something that is at a position and shows up in scans.
///
/// The world owns its occupants and reads these methods when one is registered or updated.
/// Boxes implement the trait too, so `Box<dyn VoxelOccupant>` gives a world of mixed types.
///
/// ```
/// # use gridforge_core::Vec3;
/// # use gridforge_scan::{GlobalId, VoxelOccupant};
/// struct Ship {
///     id: u64,
///     position: Vec3,
/// }
///
/// impl VoxelOccupant for Ship {
///     fn global_id(&self) -> GlobalId {
///         self.id.into()
///     }
///
///     fn position(&self) -> Vec3 {
///         self.position
///     }
///
///     fn set_position(&mut self, position: Vec3) {
///         self.position = position;
///     }
/// }
/// ```
pub trait VoxelOccupant: Any + Upcast {
    /// Its id, which must not change while it is registered.
    fn global_id(&self) -> GlobalId;

    /// Its position in world units.
    fn position(&self) -> Vec3;

    /// Stores a new position. The world calls it to move the occupant, and to undo a refused move.
    fn set_position(&mut self, position: Vec3);

    /// Its group. The default is 0.
    #[inline]
    fn group_id(&self) -> GroupId {
        0
    }

    /// The value that [`Scan::of_type`](crate::Scan::of_type) looks at: the occupant itself by
    /// default. An enum can return its payload instead.
    #[inline]
    fn as_any(&self) -> &dyn Any {
        self.upcast_to_any()
    }
}

impl<T: VoxelOccupant + ?Sized> VoxelOccupant for Box<T> {
    #[inline]
    fn global_id(&self) -> GlobalId {
        (**self).global_id()
    }

    #[inline]
    fn position(&self) -> Vec3 {
        (**self).position()
    }

    #[inline]
    fn set_position(&mut self, position: Vec3) {
        (**self).set_position(position);
    }

    #[inline]
    fn group_id(&self) -> GroupId {
        (**self).group_id()
    }

    #[inline]
    fn as_any(&self) -> &dyn Any {
        (**self).as_any()
    }
}

/// A ready-made occupant, with room for your own data.
///
/// ```
/// # use gridforge_scan::Occupant;
/// let archer = Occupant::new(7, [1.0, 0.0, 2.0]).with_group(1).with_data(100);
/// assert_eq!((archer.group, archer.data), (1, 100));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Occupant<T = ()> {
    // Snapshots hold these fields in this order.
    id: GlobalId,
    /// Where it is, in world units.
    pub position: Vec3,
    /// Its group.
    pub group: GroupId,
    /// Whatever you like.
    pub data: T,
}

impl Occupant {
    /// An occupant in group 0, with no data.
    #[inline]
    pub fn new(id: impl Into<GlobalId>, position: impl Into<Vec3>) -> Self {
        Self { id: id.into(), position: position.into(), group: 0, data: () }
    }
}

impl<T> Occupant<T> {
    /// Its id. The field is private because it must not change.
    #[inline]
    pub fn id(&self) -> GlobalId {
        self.id
    }

    /// Sets its group.
    #[must_use]
    pub fn with_group(self, group: GroupId) -> Self {
        Self { group, ..self }
    }

    /// Gives it data, which sets its type: `Occupant<U>`.
    pub fn with_data<U>(self, data: U) -> Occupant<U> {
        Occupant { id: self.id, position: self.position, group: self.group, data }
    }
}

impl<T: 'static> VoxelOccupant for Occupant<T> {
    #[inline]
    fn global_id(&self) -> GlobalId {
        self.id
    }

    #[inline]
    fn position(&self) -> Vec3 {
        self.position
    }

    #[inline]
    fn set_position(&mut self, position: Vec3) {
        self.position = position;
    }

    #[inline]
    fn group_id(&self) -> GroupId {
        self.group
    }
}
