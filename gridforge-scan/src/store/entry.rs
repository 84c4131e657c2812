use glam::{Vec3, Vec3A, Vec4};

use crate::{GlobalId, GroupId};

/// An occupant as it was last indexed: the source from which its lane is copied. It takes half a
/// cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub(crate) struct Entry {
    pub position: Vec3,
    /// Its body's radius, negated if the body is [large](super::body_sizes).
    pub signed_radius: f32,
    pub id: GlobalId,
    /// The serial number of its home's ticket.
    pub serial: u32,
    pub group: GroupId,
    /// Whether it is registered in other voxels too.
    pub has_extras: bool,
}

impl Entry {
    /// What a hole in the rows holds. Its group is one that few scans ask for.
    pub const HOLE: Self = Self::new(GlobalId::new(0), Vec3::NAN, GroupId::MAX, 0.0);

    #[inline]
    pub const fn new(id: GlobalId, position: Vec3, group: GroupId, radius: f32) -> Self {
        Self { position, signed_radius: radius, id, serial: 0, group, has_extras: false }
    }

    /// The position, in one load.
    #[inline]
    pub fn wide_position(&self) -> Vec3A {
        Vec3A::from_vec4(Vec4::from((self.position, self.signed_radius)))
    }

    #[inline]
    pub fn radius(&self) -> f32 {
        self.signed_radius.abs()
    }

    #[inline]
    pub fn is_large(&self) -> bool {
        self.signed_radius < 0.0
    }
}
