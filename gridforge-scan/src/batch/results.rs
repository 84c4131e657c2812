//! A value for each occupant, worked out in the order of the patches and kept in that of `occupants()`.

use std::fmt;

use crate::{Hit, NearbyHits, Neighborhoods};

/// What a pass returned for each occupant, by ordinal, in memory that the next pass can reuse.
pub struct Results<T> {
    /// All `Some`, from the end of a pass until they are taken.
    pub(super) values: Vec<Option<T>>,
    #[cfg(feature = "rayon")]
    outboxes: Vec<Outbox<T>>,
}

/// One thread's results with their ordinals, in a list for each range of those.
///
/// Writing them straight to their places would send nearly every cache line back and forth between
/// the cores. This way, each range is afterwards filled in by one thread.
#[cfg(feature = "rayon")]
type Outbox<T> = Vec<gridforge_core::internal::Lock<Vec<(u32, T)>>>;

impl<T> Results<T> {
    #[inline]
    pub(super) fn fill<'w, O>(
        &mut self,
        pass: &Neighborhoods<'w, O>,
        mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T,
    ) {
        self.values.clear();
        self.values.resize_with(pass.manager.values.len(), || None);
        let values = &mut self.values[..];
        Neighborhoods { ..*pass }.for_each(|me, hits| values[me.index()] = Some(f(me, hits)));
        fill_unvisited(pass, 0, values, f);
    }

    #[cfg(feature = "rayon")]
    pub(super) fn par_fill<'w, O: Sync>(
        &mut self,
        pass: &Neighborhoods<'w, O>,
        f: impl Fn(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T + Sync,
    ) where
        T: Send,
    {
        use std::convert::Infallible;
        use std::ops::ControlFlow;

        use gridforge_core::internal::Lock;
        use rayon::prelude::*;

        let _span = tracing::trace_span!("neighborhoods").entered();
        let count = pass.manager.values.len();
        let range_bits =
            count.div_ceil(4 * rayon::current_num_threads()).next_power_of_two().ilog2();
        let outboxes = Lock::new(&mut self.outboxes);
        pass.pass().par_patches(|shares| {
            shares.for_each(|patches| {
                let mut outbox = outboxes.lock().pop().unwrap_or_default();
                outbox.resize_with(count.div_ceil(1 << range_bits), Lock::default);
                let ControlFlow::Continue(()) = pass.pass().visit(
                    patches.iter().cloned(),
                    pass.manager.hit_source(),
                    |me, hits| {
                        let result = (me.index() as u32, f(me, hits));
                        outbox[me.index() >> range_bits].get_mut().push(result);
                        ControlFlow::<Infallible>::Continue(())
                    },
                );
                outboxes.lock().push(outbox);
            });
        });
        self.values.resize_with(count, || None);
        self.values.par_chunks_mut(1 << range_bits).enumerate().for_each(|(range, values)| {
            let first = range << range_bits;
            for list in self.outboxes.iter().filter_map(|outbox| outbox.get(range)) {
                list.lock()
                    .drain(..)
                    .for_each(|(ordinal, value)| values[ordinal as usize - first] = Some(value));
            }
            fill_unvisited(pass, first, values, &f);
        });
    }

    pub(super) fn into_vec(self) -> Vec<T> {
        self.values.into_iter().map(|value| value.expect("each occupant has a result")).collect()
    }
}

/// Occupants of a grid that was removed but never evicted are in no patch. They get their results
/// here, as having no neighbours. `values` begins at ordinal `first`.
fn fill_unvisited<'w, O, T>(
    pass: &Neighborhoods<'w, O>,
    first: usize,
    values: &mut [Option<T>],
    mut f: impl FnMut(Hit<'w, O>, NearbyHits<'_, 'w, O>) -> T,
) {
    let store = &pass.manager.store;
    let source = pass.manager.hit_source();
    for (ordinal, value) in (first..).zip(values) {
        value.get_or_insert_with(|| {
            let lane = store.rows.lane_of(ordinal);
            let position = store.entries[ordinal].position;
            f(source.hit(lane, position), NearbyHits::new(source, position, &[]))
        });
    }
}

impl<T> Default for Results<T> {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            #[cfg(feature = "rayon")]
            outboxes: Vec::new(),
        }
    }
}

impl<T> fmt::Debug for Results<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Results").field("len", &self.values.len()).finish_non_exhaustive()
    }
}
