//! Publish and subscribe, with a queue for each subscriber.
//!
//! A subscriber listens to one voxel or to everything. Most events have no listener, so publishing
//! first checks two counters and a Bloom filter of the watched voxels, and takes a lock only if
//! they pass. That is safe because publishing needs `&mut` and subscribing `&`: no subscriber can
//! appear in the meantime.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashMap;

use crate::WorldVoxelIndex;
use crate::collections::BitFilter;
use crate::lock::Lock;

const QUEUE_CAPACITY: usize = 1 << 20;

/// The one voxel that a subscriber listens to, or `None` for all.
type Topic = Option<WorldVoxelIndex>;

struct Queue<E> {
    events: VecDeque<E>,
    /// The buffer that the last drain emptied. The next drain swaps it with `events`.
    spare: VecDeque<E>,
    dropped: u64,
}

type SharedQueue<E> = Arc<Lock<Queue<E>>>;

struct Hub<E> {
    /// How many subscribers there are, and how many of them listen to everything. These let
    /// publishers skip the lock. Subscribing borrows the world, so it never races with them.
    subscribers: AtomicUsize,
    unfiltered: AtomicUsize,
    topics: Lock<HashMap<Topic, Vec<SharedQueue<E>>>>,
}

/// The voxels that have a subscriber, and those that had one since the filter was last filled.
#[derive(Default)]
struct Watched {
    filter: BitFilter,
    insertions: u64,
}

/// The filter is refilled when a watched voxel has fewer bits than this.
const FILTER_BITS_PER_VOXEL: u64 = 128;

/// Hashes a voxel. The multipliers are odd, so that a row, column or layer spreads over many bits.
#[inline]
fn filter_key(voxel: WorldVoxelIndex) -> u64 {
    let parts = [voxel.index().y as u32, voxel.index().z as u32, voxel.grid().slot];
    let terms = parts.into_iter().zip([0x9e37_79b1, 0x85eb_ca6b, 0xc2b2_ae35]);
    terms
        .fold(voxel.index().x as u32, |key, (part, stride)| {
            key.wrapping_add(part.wrapping_mul(stride))
        })
        .into()
}

/// Tells without a lock which events nobody would receive.
#[derive(Clone, Copy, Debug)]
pub struct Audience<'a> {
    is_unfiltered: bool,
    /// `None` while there are no subscribers.
    watched: Option<&'a BitFilter>,
}

impl Audience<'_> {
    /// Whether anyone may be listening to `voxel`. It errs toward `true`.
    #[inline]
    pub fn may_watch(&self, voxel: WorldVoxelIndex) -> bool {
        self.watched
            .is_some_and(|filter| self.is_unfiltered | filter.may_contain(filter_key(voxel)))
    }

    /// Whether anyone may be listening to `a` or to `b`.
    #[inline]
    pub fn may_watch_either(&self, a: WorldVoxelIndex, b: WorldVoxelIndex) -> bool {
        self.watched.is_some_and(|filter| {
            self.is_unfiltered
                || filter.may_contain(filter_key(a))
                || filter.may_contain(filter_key(b))
        })
    }
}

/// The publishing end of an event stream.
pub struct Channel<E> {
    hub: Arc<Hub<E>>,
    /// Only subscribers lock it. A publisher has the channel to itself.
    watched: Lock<Watched>,
}

impl<E: Copy> Channel<E> {
    /// Starts a queue for the events about one voxel, or for all with `None`.
    pub fn subscribe(&self, topic: Topic) -> Subscription<E> {
        let queue = Queue { events: VecDeque::new(), spare: VecDeque::new(), dropped: 0 };
        let queue = Arc::new(Lock::new(queue));
        let mut topics = self.hub.topics.lock();
        topics.entry(topic).or_default().push(Arc::clone(&queue));
        if let Some(voxel) = topic {
            let Watched { filter, insertions } = &mut *self.watched.lock();
            *insertions += 1;
            if *insertions * FILTER_BITS_PER_VOXEL > filter.bits() {
                *insertions = topics.len() as u64;
                filter.reset((2 * *insertions).max(64) * FILTER_BITS_PER_VOXEL);
                topics.keys().flatten().for_each(|&voxel| filter.insert(filter_key(voxel)));
            }
            filter.insert(filter_key(voxel));
        }
        self.hub.subscribers.fetch_add(1, Relaxed);
        self.hub.unfiltered.fetch_add(topic.is_none().into(), Relaxed);
        Subscription { hub: Arc::clone(&self.hub), topic, queue }
    }

    /// Whether anyone would receive an event.
    #[inline]
    pub fn has_subscribers(&self) -> bool {
        self.hub.subscribers.load(Relaxed) != 0
    }

    /// Who listens now. Nobody can subscribe while it is borrowed.
    #[inline]
    pub fn audience(&mut self) -> Audience<'_> {
        let is_unfiltered = self.hub.unfiltered.load(Relaxed) != 0;
        Audience {
            is_unfiltered,
            watched: self.has_subscribers().then(|| &self.watched.get_mut().filter),
        }
    }

    /// Sends an event to those who listen to everything, and to those who listen to `topic`.
    #[inline]
    pub fn publish(&mut self, topic: Topic, event: E) {
        let audience = self.audience();
        if topic.map_or(audience.is_unfiltered, |voxel| audience.may_watch(voxel)) {
            self.deliver(topic, event);
        }
    }

    #[inline(never)]
    fn deliver(&self, topic: Topic, event: E) {
        let topics = self.hub.topics.lock();
        let local = topic.and_then(|_| topics.get(&topic));
        push_to(topics.get(&None).into_iter().chain(local), event);
    }

    /// Sends an event to every subscriber.
    pub fn broadcast(&self, event: E) {
        push_to(self.hub.topics.lock().values(), event);
    }
}

fn push_to<'a, E: Copy + 'a>(topics: impl Iterator<Item = &'a Vec<SharedQueue<E>>>, event: E) {
    for queue in topics.flatten() {
        let mut queue = queue.lock();
        if queue.events.len() == QUEUE_CAPACITY {
            queue.events.pop_front();
            queue.dropped += 1;
        }
        queue.events.push_back(event);
    }
}

impl<E> Default for Channel<E> {
    fn default() -> Self {
        let hub = Hub { subscribers: 0.into(), unfiltered: 0.into(), topics: Lock::default() };
        Self { hub: Arc::new(hub), watched: Lock::default() }
    }
}

impl<E> fmt::Debug for Channel<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Channel").field("subscribers", &self.hub.subscribers).finish()
    }
}

/// A queue of the events since you subscribed. Dropping it ends the subscription.
///
/// It does not borrow the world, and can be drained from another thread. It holds 2^20 events;
/// beyond that it [drops](Self::dropped) the oldest.
///
/// ```
/// # use gridforge_core::*;
/// let mut world = GridWorld::new();
/// let changes = world.subscribe();
/// let id = world.add_grid(GridConfiguration::new([0.0; 3], [4.0; 3]))?;
/// assert!(matches!(changes.drain().next(), Some(GridEvent::GridAdded { grid, .. }) if grid == id));
/// # Ok::<(), GridError>(())
/// ```
#[must_use = "dropping a subscription ends it"]
pub struct Subscription<E> {
    hub: Arc<Hub<E>>,
    topic: Topic,
    queue: SharedQueue<E>,
}

impl<E> Subscription<E> {
    /// Takes all waiting events, oldest first. They leave the queue even if you stop reading.
    pub fn drain(&self) -> impl ExactSizeIterator<Item = E> + use<E> {
        let Queue { events, spare, .. } = &mut *self.queue.lock();
        let events = std::mem::replace(events, std::mem::take(spare));
        Drain { events, queue: Arc::clone(&self.queue) }
    }

    /// How many events this subscription has lost to a full queue, in total.
    pub fn dropped(&self) -> u64 {
        self.queue.lock().dropped
    }
}

/// Returns its buffer to the queue when dropped, so that draining every tick does not allocate.
struct Drain<E> {
    events: VecDeque<E>,
    queue: SharedQueue<E>,
}

impl<E> Iterator for Drain<E> {
    type Item = E;

    #[inline]
    fn next(&mut self) -> Option<E> {
        self.events.pop_front()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.events.len(), Some(self.events.len()))
    }
}

impl<E> ExactSizeIterator for Drain<E> {}

impl<E> Drop for Drain<E> {
    fn drop(&mut self) {
        self.events.clear();
        self.queue.lock().spare = std::mem::take(&mut self.events);
    }
}

impl<E> Drop for Subscription<E> {
    fn drop(&mut self) {
        let mut topics = self.hub.topics.lock();
        if let Some(queues) = topics.get_mut(&self.topic) {
            queues.retain(|queue| !Arc::ptr_eq(queue, &self.queue));
            if queues.is_empty() {
                topics.remove(&self.topic);
            }
        }
        self.hub.subscribers.fetch_sub(1, Relaxed);
        self.hub.unfiltered.fetch_sub(self.topic.is_none().into(), Relaxed);
    }
}

impl<E> fmt::Debug for Subscription<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let waiting = self.queue.lock().events.len();
        f.debug_struct("Subscription").field("waiting", &waiting).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_drops_the_oldest_and_counts_them() {
        let mut channel = Channel::default();
        let subscription = channel.subscribe(None);
        (0..QUEUE_CAPACITY + 3).for_each(|event| channel.publish(None, event));
        assert_eq!(subscription.dropped(), 3);
        assert!(subscription.drain().eq(3..QUEUE_CAPACITY + 3));
    }

    #[test]
    fn dropping_the_last_subscription_silences_the_channel() {
        let mut channel = Channel::<u8>::default();
        let (first, second) = (channel.subscribe(None), channel.subscribe(None));
        drop(first);
        channel.publish(None, 1);
        assert!(second.drain().eq([1]));
        drop(second);
        assert!(!channel.has_subscribers() && channel.hub.topics.lock().is_empty());
    }
}
