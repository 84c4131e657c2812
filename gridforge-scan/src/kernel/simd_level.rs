use fearless_simd::Level;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(pub(super) Level);

impl SimdLevel {
    /// Every level that can run here, from `portable` up. Only tests can name that one, since it takes
    /// a feature of `fearless_simd` that would make users' programs larger.
    pub fn available(portable: Level) -> Vec<Self> {
        let best = Level::new();
        let mut levels = vec![portable];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            levels.extend(best.as_sse2().map(Level::Sse2));
            levels.extend(best.as_sse4_2().map(Level::Sse4_2));
            levels.extend(best.as_avx2().map(Level::Avx2));
        }
        levels.push(best);
        levels.dedup_by_key(|level| std::mem::discriminant(level));
        levels.into_iter().map(Self).collect()
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self(Level::new())
    }
}
