//! Keeping units out of each other.
//!
//! Each pair that could touch limits how fast the two may close. A few rounds of Jacobi's method share out
//! what is over each limit, as in position-based dynamics. Those rounds cannot bear the weight of a long queue,
//! so a unit also stops pressing on into one that it already overlaps.

use glam::Vec2;

use super::agent::{Agent, Role};
use super::neighbors::{MAX_NEIGHBORS, Neighbor};

/// In its own speeds: the longest move of a unit.
const TOP_SPEED: f32 = 1.4;
/// In a pair's two radii: the overlap that is allowed on the move, and the one that is left alone at rest.
const SLOP: f32 = 0.03;
const SLOP_AT_REST: f32 = 0.085;
/// The share of any more that one step undoes.
const PARTING: f32 = 0.8;
/// The overlaps from which a unit presses less into another, and not at all.
const STRAIN: [f32; 2] = [0.05, 0.17];
/// Many pushes at once would overshoot, and a packed crowd would boil. Their sum is divided by this share of them.
const DAMPING: f32 = 0.56;

#[derive(Clone, Copy, Debug, Default)]
struct Contact {
    number: u32,
    normal: Vec2,
    /// How much nearer the two may come. It is below 0 where they must part.
    allowance: f32,
    /// This unit's part of the rest.
    share: f32,
}

/// A neighbour that is being squeezed.
#[derive(Clone, Copy, Debug, Default)]
struct Strain {
    normal: Vec2,
    /// From 0 to 1.
    level: f32,
    /// How fast it has been backing away.
    retreat: f32,
}

impl Strain {
    /// A move without what would press on into it.
    #[inline]
    fn eased(&self, motion: Vec2) -> Vec2 {
        motion - self.normal * ((motion.dot(self.normal) - self.retreat).max(0.0) * self.level)
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Contacts {
    count: usize,
    /// The longest move that the unit may make.
    limit: f32,
    deepest: Strain,
    list: [Contact; MAX_NEIGHBORS],
}

impl Contacts {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Finds those of a unit that would like to make a move, and eases that. Returns the unit's speed, which one
    /// without a goal takes from whoever pushes it.
    #[inline]
    pub fn fill(
        &mut self,
        agent: &Agent,
        motion: &mut Vec2,
        neighbors: &[Neighbor],
        agents: &[Agent],
    ) -> f32 {
        self.count = 0;
        self.deepest = Strain::default();
        let mut deepest = 0.0;
        let mut pushing_speed = 0f32;
        let mut parting_speed = 0f32;
        for &Neighbor { number, normal, gap } in
            neighbors.iter().filter(|_| agent.role != Role::Holding)
        {
            let other = &agents[number as usize];
            if gap > 2.0 * TOP_SPEED * agent.speed.max(other.speed) {
                continue;
            }
            let reach = agent.radius + other.radius;
            let overlap = -gap / reach;
            let is_at_rest = !agent.role.is_going() && !other.role.is_going();
            let allowance = match overlap - SLOP {
                excess if excess <= 0.0 => -excess * reach,
                _ if is_at_rest && overlap <= SLOP_AT_REST => 0.0,
                excess => -excess * reach * PARTING,
            };
            let share = match other.role {
                Role::Holding => 1.0,
                _ => firmness(other, agent) / (firmness(agent, other) + firmness(other, agent)),
            };
            self.list[self.count] = Contact { number, normal, allowance, share };
            self.count += 1;

            if overlap > STRAIN[0] {
                let level = ((overlap - STRAIN[0]) / (STRAIN[1] - STRAIN[0])).min(1.0);
                let strain = Strain { normal, level, retreat: other.velocity.dot(normal).max(0.0) };
                *motion = strain.eased(*motion);
                parting_speed = parting_speed.max(reach / 8.0);
                if overlap > deepest {
                    deepest = overlap;
                    self.deepest = strain;
                }
            }
            if other.wish != Vec2::ZERO || other.velocity != Vec2::ZERO {
                pushing_speed = pushing_speed.max(other.speed);
            }
        }
        let is_pushed = matches!(agent.role, Role::Idle | Role::Lost) && pushing_speed > 0.0;
        let speed = if is_pushed { pushing_speed } else { agent.speed };
        self.limit =
            if speed > 0.0 { TOP_SPEED * speed } else { parting_speed.max(agent.wish.length()) };
        speed
    }

    /// One round for one unit, given everyone's moves after the last.
    #[inline]
    pub fn relax(&self, own: Vec2, moves: &[Vec2]) -> Vec2 {
        let mut push = Vec2::ZERO;
        let mut stiffness = 0.0;
        for contact in &self.list[..self.count] {
            let excess =
                (own - moves[contact.number as usize]).dot(contact.normal) - contact.allowance;
            push += contact.normal * (excess.max(0.0) * contact.share);
            stiffness += if excess > 0.0 { contact.share } else { 0.0 };
        }
        let next = own - push / (stiffness * DAMPING).max(1.0);
        self.deepest.eased(next).clamp_length_max(self.limit)
    }
}

/// How firmly a unit keeps to its move against another.
#[inline]
fn firmness(agent: &Agent, other: &Agent) -> f32 {
    let mass = agent.radius + other.radius / 16.0;
    mass * match (agent.role, other.role) {
        (Role::Steered, _) => 8.0,
        (Role::Moving, Role::Moving) => 1.0,
        (Role::Moving, _) if agent.goal != other.goal => 2.0,
        // A gathering that was squeezed opens out from its middle.
        (Role::Stopped, Role::Stopped) if agent.remaining < other.remaining => 1.6,
        _ => 1.0,
    }
}
