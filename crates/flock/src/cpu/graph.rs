//! The neighbour graph: which boids each boid reacts to.

use super::Cpu;
use super::search::Scratch;
use super::snapshot::Snapshot;
use crate::kind::ALL_ROUND;
use crate::lanes::{Job, Lanes, dispatch, each_lane};
use crate::record::{Motion, Traits};
use crate::rules::senses::ViewCones;
use crate::{Kind, Settings};

impl Cpu {
    /// Calls `link` with the slots of each airborne boid and each of its neighbours.
    pub fn links(&mut self, settings: &Settings, mut link: impl FnMut(u32, u32)) {
        self.take_snapshots(settings);
        for (group, (snapshot, radius)) in self.snapshots.iter().zip(settings.group_radii()).enumerate() {
            let kind = if settings.has_traits() { Some(&settings.kinds[group]) } else { None };
            dispatch(settings.simd, Links { snapshot, radius, kind, link: &mut link });
        }
    }
}

struct Links<'a, F> {
    snapshot: &'a Snapshot,
    radius: f32,
    kind: Option<&'a Kind>,
    link: &'a mut F,
}

impl<F: FnMut(u32, u32)> Job for Links<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { snapshot, radius, kind, link } = self;
        let mut scratch = Scratch::default();
        for (block, rows) in snapshot.motion.iter().enumerate() {
            let motion = Motion::<L>::load(rows);
            let slots = motion.slot.words();
            let mut sight = L::splat(radius);
            let mut cones = ViewCones::new(&motion, ALL_ROUND);
            if let Some(kind) = kind {
                let traits = Traits::<L>::load(&snapshot.traits[block]);
                sight = (sight * traits.sight_factor) & traits.is_airborne();
                cones = ViewCones::new(&motion, kind.view_threshold());
            }
            let mut runs = snapshot.runs(block);
            while let Some(run) = runs.next::<L>() {
                let mut near = snapshot.near::<L, false>(motion.position, sight & run, &mut scratch);
                let limit = cones.limit(&mut near, sight & run, kind.map_or(0, |kind| kind.nearest));
                near.fold(
                    (),
                    #[inline(always)]
                    |(), other, offset, squared| {
                        let slot = other.slot::<L>().words()[0];
                        for lane in each_lane(cones.see_mate(other, offset, squared, limit).bits()) {
                            link(slots[lane], slot);
                        }
                    },
                );
            }
        }
    }
}
