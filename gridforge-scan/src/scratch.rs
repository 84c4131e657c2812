use std::any::Any;

use gridforge_core::internal::Lock;

/// Working memory that calls borrow and give back, so that a warm tick allocates nothing.
///
/// The pool keeps one value for each borrower that was ever active at the same time. A value lost
/// to a panic is recreated on demand. Values come back dirty, so no result may depend on their
/// contents.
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
