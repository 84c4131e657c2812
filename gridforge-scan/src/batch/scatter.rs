//! Lets several threads fill one list in any order, without a lock for each item.

use std::sync::{Mutex, PoisonError};

/// How many places share a lock.
const STRIPE: usize = 1 << 13;
/// How many items a thread collects for a stripe before it takes that lock.
const LOAD: usize = 64;

pub(super) struct Scatter<'a, T> {
    stripes: Vec<Mutex<&'a mut [Option<T>]>>,
}

/// The items that one thread has made for one stripe, with their places in it.
struct Load<T> {
    items: Vec<(u32, Option<T>)>,
    len: usize,
}

/// One thread's way into a [`Scatter`]. Nothing is sure to arrive until it [finishes](Self::finish).
pub(super) struct Writer<'s, 'a, T> {
    scatter: &'s Scatter<'a, T>,
    loads: Vec<Load<T>>,
}

impl<'a, T> Scatter<'a, T> {
    pub fn new(list: &'a mut [Option<T>]) -> Self {
        Self { stripes: list.chunks_mut(STRIPE).map(Mutex::new).collect() }
    }

    pub fn writer(&self) -> Writer<'_, 'a, T> {
        let empty = |_| Load { items: Vec::new(), len: 0 };
        Writer { scatter: self, loads: self.stripes.iter().map(empty).collect() }
    }

    #[inline(never)]
    fn make_room(&self, stripe: usize, load: &mut Load<T>) {
        if load.len < LOAD {
            load.items.resize_with(load.len + LOAD / 4, || (0, None));
        } else {
            self.deliver(stripe, load);
        }
    }

    fn deliver(&self, stripe: usize, load: &mut Load<T>) {
        let mut places = self.stripes[stripe].lock().unwrap_or_else(PoisonError::into_inner);
        for (at, item) in &mut load.items[..std::mem::take(&mut load.len)] {
            places[*at as usize] = item.take();
        }
    }
}

impl<T> Writer<'_, '_, T> {
    /// Where to put the item for place `at`. Finding that first leaves no call between making the
    /// item and storing it, so the caller's loop can keep its sums in registers.
    #[inline(always)]
    pub fn place(&mut self, at: usize) -> &mut Option<T> {
        let load = &mut self.loads[at / STRIPE];
        if load.len == load.items.len() {
            self.scatter.make_room(at / STRIPE, load);
        }
        let (place, item) = &mut load.items[load.len];
        (*place, load.len) = ((at % STRIPE) as u32, load.len + 1);
        item
    }

    pub fn finish(mut self) {
        for (stripe, load) in self.loads.iter_mut().enumerate() {
            self.scatter.deliver(stripe, load);
        }
    }
}
