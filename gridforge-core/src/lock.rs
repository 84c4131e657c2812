use parking_lot::{Mutex, MutexGuard};

/// A mutex for short sections that is sound on WebAssembly with threads.
///
/// On WebAssembly it spins, because `parking_lot` panics if it has to wait, and a browser's main
/// thread may not block.
#[derive(Debug, Default)]
pub struct Lock<T>(Mutex<T>);

impl<T> Lock<T> {
    /// An unlocked mutex.
    pub const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    /// Waits for the value.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        if cfg!(target_family = "wasm") { self.spin() } else { self.0.lock() }
    }

    /// The value, which nobody else can have.
    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }

    fn spin(&self) -> MutexGuard<'_, T> {
        loop {
            if let Some(guard) = self.0.try_lock() {
                return guard;
            }
            std::hint::spin_loop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spinning_threads_lose_no_update() {
        let lock = Lock::new(0);
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| (0..100_000).for_each(|_| *lock.spin() += 1));
            }
        });
        assert_eq!(*lock.lock(), 200_000);
    }
}
