//! Running a pass on one thread or on all.

/// How many units a thread takes at a time.
#[cfg(feature = "rayon")]
pub(super) const CHUNK: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Threads {
    One,
    #[cfg(feature = "rayon")]
    All,
}

impl Threads {
    /// Calls `f` with each number, and the items of three lists that have it.
    #[inline]
    pub fn for_each<A: Send, B: Send, C: Send>(
        self,
        a: &mut [A],
        b: &mut [B],
        c: &mut [C],
        f: impl Fn(usize, &mut A, &mut B, &mut C) + Sync,
    ) {
        let run = |first: usize, a: &mut [A], b: &mut [B], c: &mut [C]| {
            for (nth, ((a, b), c)) in (first..).zip(a.iter_mut().zip(b).zip(c)) {
                f(nth, a, b, c);
            }
        };
        match self {
            Self::One => run(0, a, b, c),
            #[cfg(feature = "rayon")]
            Self::All => {
                use rayon::prelude::*;
                let chunks =
                    (a.par_chunks_mut(CHUNK), b.par_chunks_mut(CHUNK), c.par_chunks_mut(CHUNK));
                chunks
                    .into_par_iter()
                    .enumerate()
                    .for_each(|(nth, (a, b, c))| run(nth * CHUNK, a, b, c));
            }
        }
    }
}
