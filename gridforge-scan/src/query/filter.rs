//! The filters that run user code or walk the grids. They are types, so unused ones cost nothing.

use std::any::Any;
use std::marker::PhantomData;

use gridforge_core::GridWorld;

use crate::{Hit, VoxelOccupant};

/// The filters that a [`Scan`](crate::Scan) has been given. Name it to pass scans to your own
/// functions. This trait is sealed.
pub trait ScanFilter<O>: Sealed {
    /// What [`Hit::occupant`] returns: `O`, or the type given to `of_type`.
    type Target: 'static;

    #[doc(hidden)]
    fn select<'w>(&mut self, world: &GridWorld, hit: Hit<'w, O>) -> Option<Hit<'w, Self::Target>>;
}

pub trait Sealed {}

/// Lets everything through.
#[derive(Clone, Copy, Debug)]
pub struct Unfiltered;

impl Sealed for Unfiltered {}

impl<O: 'static> ScanFilter<O> for Unfiltered {
    type Target = O;

    #[inline]
    fn select<'w>(&mut self, _: &GridWorld, hit: Hit<'w, O>) -> Option<Hit<'w, O>> {
        Some(hit)
    }
}

/// After the filter `F`, keeps what `test` agrees to.
pub(crate) struct Keep<F, P> {
    pub before: F,
    pub test: P,
}

impl<F, P> Sealed for Keep<F, P> {}

impl<O, F, P> ScanFilter<O> for Keep<F, P>
where
    F: ScanFilter<O>,
    P: FnMut(&GridWorld, Hit<'_, F::Target>) -> bool,
{
    type Target = F::Target;

    #[inline]
    fn select<'w>(&mut self, world: &GridWorld, hit: Hit<'w, O>) -> Option<Hit<'w, F::Target>> {
        self.before.select(world, hit).filter(|&hit| (self.test)(world, hit))
    }
}

/// After the filter `F`, keeps the occupants that are a `T`, as a `T`.
pub(super) struct OfType<F, T>(pub F, pub PhantomData<fn() -> T>);

impl<F, T> Sealed for OfType<F, T> {}

impl<O, F, T> ScanFilter<O> for OfType<F, T>
where
    F: ScanFilter<O, Target: VoxelOccupant>,
    T: 'static,
{
    type Target = T;

    #[inline]
    fn select<'w>(&mut self, world: &GridWorld, hit: Hit<'w, O>) -> Option<Hit<'w, T>> {
        let hit = self.0.select(world, hit)?;
        let inner = hit.occupant().as_any();
        let outer: &dyn Any = hit.occupant();
        Some(hit.with_occupant(inner.downcast_ref().or_else(|| outer.downcast_ref())?))
    }
}
