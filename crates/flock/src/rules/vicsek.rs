//! Vicsek's rule: the mean heading in range, a boid's own included, turned by a random angle.

use super::{Kernel, StepContext, StepReport};
use crate::Vicsek;
use crate::cpu::search::Scratch;
use crate::lanes::Lanes;
use crate::random::RandomStream;
use crate::record::{Block, Motion};
use crate::vector::Vec3;

#[derive(Clone, Copy)]
pub(crate) struct VicsekKernel(pub Vicsek);

impl Kernel for VicsekKernel {
    #[inline(always)]
    fn advance<L: Lanes>(
        &self,
        context: &StepContext<'_>,
        block: usize,
        motion: &mut Motion<L>,
        _: Option<&mut Block>,
        scratch: &mut Scratch,
        _: &mut StepReport,
    ) {
        let Vicsek { radius, speed, noise } = self.0;
        let space = &context.settings.space;
        let mut flow = Vec3::zero();
        let mut runs = context.own_snapshot().runs(block);
        while let Some(run) = runs.next::<L>() {
            let reach = L::splat(radius) & run;
            flow = context.own_snapshot().near::<L, false>(motion.position, reach, scratch).fold(
                flow,
                #[inline(always)]
                move |flow, other, _, squared| *flow += other.velocity().only(squared.lt(reach * reach)),
            );
        }

        let stream = RandomStream::new(context.tick_params.key, motion.key);
        let random = stream.direction(space.is_flat());
        let heading = flow.direction_or(random);
        let side = heading.sideways().direction_or(Vec3::east());
        let side = if space.is_flat() { side } else { heading.cross(random).direction_or(side) };
        let (sine, cosine) = sine_and_cosine(stream.signed(3) * (0.5 * noise));
        motion.velocity = (heading * cosine + side * sine).scale(speed);
        motion.position += motion.velocity.scale(context.settings.step_seconds);
        space.confine(&mut motion.position, &mut motion.velocity);
    }
}

/// Within 1e-6 for angles up to π either way, by the Taylor series of half the angle.
#[inline(always)]
fn sine_and_cosine<L: Lanes>(angle: L) -> (L, L) {
    let half = angle * 0.5;
    let one = L::splat(1.0);
    let (mut sine, mut cosine) = (one, one);
    for power in [12.0, 10.0, 8.0, 6.0, 4.0, 2.0] {
        sine = one - sine * half * half * (1.0 / (power * (power + 1.0)));
        cosine = one - cosine * half * half * (1.0 / (power * (power - 1.0)));
    }
    let sine = sine * half;
    (sine * cosine * 2.0, cosine * cosine - sine * sine)
}
