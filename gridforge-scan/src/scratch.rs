use std::any::Any;

use gridforge_core::internal::Lock;

/// Working memory that calls borrow and give back, so that a warm tick allocates nothing.
///
/// It holds as many values of a type as were ever out at once. One that a panic keeps from coming
/// back is simply made anew. No result may depend on what an earlier call left in one.
#[derive(Debug, Default)]
pub(crate) struct ScratchPool(Lock<Vec<Box<dyn Any + Send>>>);

impl ScratchPool {
    pub fn take<T: Default + Send + 'static>(&self) -> Box<T> {
        let mut spares = self.0.lock();
        let found = spares.iter().rposition(|spare| spare.is::<T>());
        found.and_then(|at| spares.swap_remove(at).downcast().ok()).unwrap_or_default()
    }

    pub fn put_back<T: Send + 'static>(&self, scratch: Box<T>) {
        self.0.lock().push(scratch);
    }
}
