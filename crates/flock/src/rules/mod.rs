//! What boids do in one step, eight at a time. The shaders mirror these functions by name.

pub(crate) mod flockers;
pub(crate) mod probe;
pub(crate) mod reynolds;
pub(crate) mod senses;
pub(crate) mod vicsek;

use crate::Settings;
use crate::cpu::search::Scratch;
use crate::cpu::snapshot::Snapshot;
use crate::lanes::Lanes;
use crate::random::step_key;
use crate::record::{Block, DeathRecord, Motion};

/// The period of the slow turns that flocks make together.
const WHEEL_SECONDS: f64 = 47.0;

/// The arithmetic of one rule. All rules share the grid, the sort and the search.
pub(crate) trait Kernel: Copy + Send {
    /// Moves the boids of one block of the group's snapshot, and writes their traits if the rule has any.
    fn advance<L: Lanes>(
        &self,
        context: &StepContext<'_>,
        block: usize,
        motion: &mut Motion<L>,
        traits: Option<&mut Block>,
        scratch: &mut Scratch,
        report: &mut StepReport,
    );
}

/// What steps report, besides where the boids now are.
#[derive(Default)]
pub(crate) struct StepReport {
    /// The neighbours that the flockers rule found, summed over boids and steps.
    pub neighbours: u64,
    /// The boids that died, in no particular order.
    pub deaths: Vec<DeathRecord>,
}

/// All that one group's step reads.
#[derive(Clone, Copy)]
pub(crate) struct StepContext<'a> {
    pub settings: &'a Settings,
    pub tick_params: TickParams,
    pub snapshots: &'a [Snapshot],
    pub group: usize,
}

impl<'a> StepContext<'a> {
    #[inline(always)]
    pub fn own_snapshot(&self) -> &'a Snapshot {
        &self.snapshots[self.group]
    }
}

/// All that a step takes from the seed and the tick.
#[derive(Clone, Copy)]
pub(crate) struct TickParams {
    pub key: u32,
    pub gust_phase: f32,
    pub wheel_phase: f32,
}

impl TickParams {
    pub fn new(settings: &Settings, tick: u64) -> Self {
        let seconds = tick as f64 * f64::from(settings.step_seconds);
        Self {
            key: step_key(settings.seed, tick),
            gust_phase: (seconds / f64::from(settings.wind.gust_seconds)).fract() as f32,
            wheel_phase: (seconds / WHEEL_SECONDS).fract() as f32,
        }
    }
}
