//! What boids under Reynolds's rule perceive of their neighbours.

use super::StepContext;
use crate::cpu::search::{Candidate, Candidates, Scratch};
use crate::kind::{ALL_ROUND, MAX_NEAREST};
use crate::lanes::{Lanes, each_lane};
use crate::record::{Motion, Traits, tag};
use crate::vector::{NEGLIGIBLE_SQUARED, Vec3};

/// Every field is zero for a boid that sees no other.
#[derive(Clone, Copy)]
pub(crate) struct Senses<L> {
    /// The sum of (own position - theirs) / distance² over close flockmates.
    pub separation: Vec3<L>,
    /// Flockmates' mean velocity - own velocity.
    pub alignment: Vec3<L>,
    /// Flockmates' centroid - own position.
    pub cohesion: Vec3<L>,
    /// Whether a flockmate is on the same spot, where separation has no direction.
    pub coincident: L,
    /// For prey, the sum of (own position - theirs) / distance² over predators.
    pub threat: Vec3<L>,
    /// For airborne prey, whether a predator is within its catch distance.
    pub caught: L,
    /// The slot of one such predator.
    pub catcher: L,
    /// For a predator, the offset to the nearest prey.
    pub prey: Vec3<L>,
}

/// Eight boids whose neighbours are about to be summed.
pub(crate) struct Observers<'a, L> {
    pub context: &'a StepContext<'a>,
    pub block: usize,
    pub motion: &'a Motion<L>,
    pub traits: &'a Traits<L>,
    pub cones: ViewCones<L>,
}

impl<L: Lanes> Observers<'_, L> {
    #[inline(always)]
    pub fn sense(&self, scratch: &mut Scratch) -> Senses<L> {
        let mut senses = self.sense_mates(scratch);
        if self.context.settings.kinds[self.context.group].predator {
            senses.prey = self.sense_prey(scratch);
        } else {
            (senses.threat, senses.caught, senses.catcher) = self.sense_predators(scratch);
        }
        senses
    }

    #[inline(always)]
    fn sense_mates(&self, scratch: &mut Scratch) -> Senses<L> {
        let Self { context, motion, traits, cones, .. } = *self;
        let kind = &context.settings.kinds[context.group];
        let sight = (traits.sight_factor * kind.perception) & traits.is_airborne();
        let close = kind.separation_radius * kind.separation_radius;
        let touching = NEGLIGIBLE_SQUARED;
        let mut pull = Vec3::zero();
        let mut flow = Vec3::zero();
        let mut influence = L::zero();
        let mut crowding = Vec3::zero();
        let mut coincident = L::zero();
        let mut runs = context.own_snapshot().runs(self.block);
        while let Some(run) = runs.next::<L>() {
            let mut near = context.own_snapshot().near::<L, false>(motion.position, sight & run, scratch);
            let limit = cones.limit(&mut near, sight & run, kind.nearest);
            // Few candidates are close to any of the eight, so the costly part waits for a second sweep of those.
            let second_sweep_limit = L::splat(close.max(touching)) & run;
            (pull, flow, influence) = near.fold_and_retain(
                (pull, flow, influence),
                #[inline(always)]
                move |(pull, flow, influence), other, offset, squared| {
                    let weight = other.influence::<L>() & cones.see_apart(offset, squared, limit);
                    *pull = offset.mul_add(weight, *pull);
                    *flow = other.velocity().mul_add(weight, *flow);
                    *influence = *influence + weight;
                    squared.le(second_sweep_limit).any()
                },
            );
            (crowding, coincident, flow, influence) = near.fold(
                (crowding, coincident, flow, influence),
                #[inline(always)]
                move |(crowding, coincident, flow, influence), other, offset, squared| {
                    let seen = cones.see_mate(other, offset, squared, limit);
                    let push = squared.max(L::splat(touching)).reciprocal() & squared.lt(L::splat(close));
                    *crowding = offset.mul_add(push & seen, *crowding);
                    let touches = seen & squared.le(L::splat(touching));
                    if touches.any() {
                        let weight = other.influence::<L>() & touches & squared.le(L::zero());
                        *flow = other.velocity().mul_add(weight, *flow);
                        *influence = *influence + weight;
                        *coincident = *coincident | touches;
                    }
                },
            );
        }
        let share = influence.reciprocal();
        let has_neighbours = L::splat(NEGLIGIBLE_SQUARED).lt(influence);
        Senses {
            separation: crowding.scale(-1.0),
            alignment: (flow * share - motion.velocity).only(has_neighbours),
            cohesion: (pull * share).only(has_neighbours),
            coincident,
            threat: Vec3::zero(),
            caught: L::zero(),
            catcher: L::zero(),
            prey: Vec3::zero(),
        }
    }

    #[inline(always)]
    fn sense_predators(&self, scratch: &mut Scratch) -> (Vec3<L>, L, L) {
        let Self { context, motion, traits, cones, .. } = *self;
        let alive = traits.is_airborne() | traits.is(tag::RESTING);
        let flee_reach = (traits.sight_factor * context.settings.kinds[context.group].flee_radius) & alive;
        let mut threat = Vec3::zero();
        let mut caught = L::zero();
        let mut catcher = L::zero();
        for (kind, predators) in context.settings.kinds.iter().zip(context.snapshots) {
            let mut runs = context.own_snapshot().runs(self.block);
            while kind.predator
                && let Some(run) = runs.next::<L>()
            {
                let flee_reach = flee_reach & run;
                let catch_reach = L::splat(kind.catch_distance) & traits.is_airborne() & run;
                (threat, caught, catcher) =
                    predators.near::<L, false>(motion.position, flee_reach.max(catch_reach), scratch).fold(
                        (threat, caught, catcher),
                        #[inline(always)]
                        move |(threat, caught, catcher), other, offset, squared| {
                            let weight = L::splat(-1.0) / squared.max(L::splat(NEGLIGIBLE_SQUARED));
                            *threat = offset.mul_add(
                                weight & cones.see(offset, squared, flee_reach * flee_reach),
                                *threat,
                            );
                            let is_caught = squared.lt(catch_reach * catch_reach);
                            *caught = *caught | is_caught;
                            *catcher = is_caught.select(other.slot(), *catcher);
                        },
                    );
            }
        }
        (threat, caught, catcher)
    }

    #[inline(always)]
    fn sense_prey(&self, scratch: &mut Scratch) -> Vec3<L> {
        let Self { context, motion, traits, cones, .. } = *self;
        let hunting = traits.tag.has(tag::ACTIVITY | tag::HAS_GOAL | tag::STEERED, tag::FLYING);
        let sight = (traits.sight_factor * context.settings.kinds[context.group].perception) & hunting;
        let mut prey = Vec3::zero();
        let mut nearest = sight * sight;
        for (_, flock) in
            context.settings.kinds.iter().zip(context.snapshots).filter(|(kind, _)| !kind.predator)
        {
            // Predators are few and far apart, so a box round several would take in much of the flock.
            for lane in each_lane(hunting.bits()) {
                let own = L::between(lane, lane + 1);
                (prey, nearest) = flock.near::<L, false>(motion.position, sight & own, scratch).fold(
                    (prey, nearest),
                    #[inline(always)]
                    move |(prey, nearest), _, offset, squared| {
                        let nearer = cones.see(offset, squared, *nearest) & own;
                        *prey = Vec3::select(nearer, offset, *prey);
                        *nearest = nearer.select(squared, *nearest);
                    },
                );
            }
        }
        prey
    }
}

/// The cones of view of eight boids.
#[derive(Clone, Copy)]
pub(crate) struct ViewCones<L> {
    slot: L,
    heading: Vec3<L>,
    /// See `Kind::view_threshold`.
    threshold: L,
}

impl<L: Lanes> ViewCones<L> {
    /// A boid that is still sees all round.
    #[inline(always)]
    pub fn new(motion: &Motion<L>, threshold: f32) -> Self {
        Self {
            slot: motion.slot,
            heading: motion.velocity.direction_or(Vec3::zero()),
            threshold: motion.velocity.has_direction().select(L::splat(threshold), L::splat(ALL_ROUND)),
        }
    }

    /// A mask of the boids that have this offset in their cone, and at a squared distance below `limit`.
    /// An offset of zero is in no cone.
    #[inline(always)]
    fn see_apart(&self, offset: Vec3<L>, squared: L, limit: L) -> L {
        let ahead = offset.dot(self.heading);
        squared.lt(limit) & (self.threshold * squared).lt(ahead * ahead.abs())
    }

    /// Like `see_apart`, but a boid also sees what is on its own spot.
    #[inline(always)]
    fn see(&self, offset: Vec3<L>, squared: L, limit: L) -> L {
        self.see_apart(offset, squared, limit) | (squared.lt(limit) & squared.le(L::zero()))
    }

    /// Like `see`, for a boid of their own group. A boid does not see itself.
    #[inline(always)]
    pub fn see_mate(&self, other: Candidate<'_>, offset: Vec3<L>, squared: L, limit: L) -> L {
        self.see(offset, squared, limit).unless(self.slot.same_bits(other.slot()))
    }

    /// The squared distance below which flockmates count: that of sight, or just beyond the last of the `nearest`.
    #[inline(always)]
    pub fn limit(&self, near: &mut Candidates<'_, L, false>, sight: L, nearest: u32) -> L {
        let limit = sight * sight;
        if nearest == 0 {
            return limit;
        }
        let ranks = &mut [limit; MAX_NEAREST][..nearest as usize];
        let last = ranks.len() - 1;
        near.fold(
            (),
            #[inline(always)]
            |(), other, offset, squared| {
                let nearer = self.see_mate(other, offset, squared, ranks[last]);
                if nearer.any() {
                    let mut displaced = nearer.select(squared, limit);
                    for rank in ranks.iter_mut() {
                        (*rank, displaced) = (rank.min(displaced), rank.max(displaced));
                    }
                }
            },
        );
        // The next float up, so that the last and those that tie with it are below the limit.
        ranks[last].wrapping_add(L::word(1)).min(limit)
    }
}
