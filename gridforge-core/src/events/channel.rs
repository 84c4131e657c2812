use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::WorldVoxelIndex;

const QUEUE_CAPACITY: usize = 1 << 20;

/// The one voxel that a subscriber listens to, or `None` for all.
type Topic = Option<WorldVoxelIndex>;

struct Queue<E> {
    events: VecDeque<E>,
    dropped: u64,
}

type SharedQueue<E> = Arc<Mutex<Queue<E>>>;

struct Hub<E> {
    /// Lets publishers skip the lock. Subscribing borrows the world, so it never races with them.
    subscribers: AtomicUsize,
    topics: Mutex<HashMap<Topic, Vec<SharedQueue<E>>>>,
}

/// The publishing end of an event stream.
pub struct Channel<E>(Arc<Hub<E>>);

impl<E: Copy> Channel<E> {
    /// Starts a queue for the events about one voxel, or for all with `None`.
    pub fn subscribe(&self, topic: Topic) -> Subscription<E> {
        let queue = Arc::new(Mutex::new(Queue { events: VecDeque::new(), dropped: 0 }));
        self.0.topics.lock().entry(topic).or_default().push(Arc::clone(&queue));
        self.0.subscribers.fetch_add(1, Relaxed);
        Subscription { hub: Arc::clone(&self.0), topic, queue }
    }

    /// Whether anyone would receive an event.
    #[inline]
    pub fn has_subscribers(&self) -> bool {
        self.0.subscribers.load(Relaxed) != 0
    }

    /// Sends an event to those who listen to everything, and to those who listen to `topic`.
    #[inline]
    pub fn publish(&self, topic: Topic, event: E) {
        if self.has_subscribers() {
            self.deliver(topic, event);
        }
    }

    #[inline(never)]
    fn deliver(&self, topic: Topic, event: E) {
        let topics = self.0.topics.lock();
        let local = topic.and_then(|_| topics.get(&topic));
        push_to(topics.get(&None).into_iter().chain(local), event);
    }

    /// Sends an event to every subscriber.
    pub fn broadcast(&self, event: E) {
        push_to(self.0.topics.lock().values(), event);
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
        Self(Arc::new(Hub { subscribers: AtomicUsize::new(0), topics: Mutex::default() }))
    }
}

impl<E> fmt::Debug for Channel<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Channel").field("subscribers", &self.0.subscribers).finish()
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
        std::mem::take(&mut self.queue.lock().events).into_iter()
    }

    /// How many events this subscription has lost to a full queue, in total.
    pub fn dropped(&self) -> u64 {
        self.queue.lock().dropped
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
        let channel = Channel::default();
        let subscription = channel.subscribe(None);
        (0..QUEUE_CAPACITY + 3).for_each(|event| channel.publish(None, event));
        assert_eq!(subscription.dropped(), 3);
        assert!(subscription.drain().eq(3..QUEUE_CAPACITY + 3));
    }

    #[test]
    fn dropping_the_last_subscription_silences_the_channel() {
        let channel = Channel::<u8>::default();
        let (first, second) = (channel.subscribe(None), channel.subscribe(None));
        drop(first);
        channel.publish(None, 1);
        assert!(second.drain().eq([1]));
        drop(second);
        assert!(!channel.has_subscribers() && channel.0.topics.lock().is_empty());
    }
}
