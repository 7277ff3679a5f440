//! The rule of krABMaga's flockers benchmark.

use super::{Kernel, StepContext, StepReport};
use crate::cpu::search::Scratch;
use crate::lanes::Lanes;
use crate::random::RandomStream;
use crate::record::{Block, Motion};
use crate::vector::Vec3;

pub(crate) const RADIUS: f32 = 10.0;
const AVOIDANCE: f32 = 400.0;
const COHESION: f32 = 0.08;
const CONSISTENCY: f32 = 0.7;
const NOISE: f32 = 0.055;
const JUMP: f32 = 0.7;

#[derive(Clone, Copy)]
pub(crate) struct FlockersKernel<const FLAT: bool>;

impl<const FLAT: bool> Kernel for FlockersKernel<FLAT> {
    #[inline(always)]
    fn advance<L: Lanes>(
        &self,
        context: &StepContext<'_>,
        block: usize,
        motion: &mut Motion<L>,
        _: Option<&mut Block>,
        scratch: &mut Scratch,
        report: &mut StepReport,
    ) {
        // A boid meets itself too, which is cheaper to take out afterwards than to test for.
        let mut pull = Vec3::zero();
        let mut flow = Vec3::zero();
        let mut count = L::splat(-1.0);
        // Known constants would be broadcast anew for each candidate, which slows the 3D step by 5%.
        let (one, avoidance) = std::hint::black_box((L::splat(1.0), L::splat(-AVOIDANCE / COHESION)));
        let mut runs = context.own_snapshot().runs(block);
        while let Some(run) = runs.next::<L>() {
            let mut near =
                context.own_snapshot().near::<L, FLAT>(motion.position, L::splat(RADIUS) & run, scratch);
            let limit = L::splat(RADIUS * RADIUS) & run;
            (pull, flow, count) = near.fold(
                (pull, flow, count),
                #[inline(always)]
                move |(pull, flow, count), other, offset, squared| {
                    let seen = one & squared.lt(limit);
                    let weight = (seen / squared.mul_add(squared, one)).mul_add(avoidance, seen);
                    let (new_pull, new_flow) =
                        (offset.mul_add(weight, *pull), other.velocity().mul_add(seen, *flow));
                    (*pull, *flow) =
                        if FLAT { (new_pull.level(), new_flow.level()) } else { (new_pull, new_flow) };
                    *count = *count + seen;
                },
            );
        }

        let share = count.max(L::splat(1.0)).reciprocal();
        let urge = (pull.scale(COHESION) + (flow - motion.velocity) * (share * CONSISTENCY)) * share;

        let random = RandomStream::new(context.tick_params.key, motion.key).direction(FLAT);
        let sum = motion.velocity + urge + random.scale(NOISE);
        motion.velocity = sum.direction_or(random).scale(JUMP);
        motion.position += motion.velocity;
        context.settings.space.confine(&mut motion.position, &mut motion.velocity);
        report.neighbours += count.max(L::zero()).to_integer().words().map(u64::from).iter().sum::<u64>();
    }
}
