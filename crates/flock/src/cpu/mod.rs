//! The step on the CPU: sort each group into a snapshot, then move its boids eight at a time.

mod graph;
mod outline;
pub(crate) mod search;
pub(crate) mod snapshot;
mod sort;
mod tree;

use std::borrow::Borrow;

use rayon::prelude::*;

use self::search::Scratch;
use self::snapshot::Snapshot;
use crate::grid::Grid;
use crate::lanes::{Job, LANES, Lanes, Row, dispatch};
use crate::record::{Block, Motion, motion_row, slot_of, store_transposed, traits_row};
use crate::rules::flockers::FlockersKernel;
use crate::rules::reynolds::ReynoldsKernel;
use crate::rules::vicsek::VicsekKernel;
use crate::rules::{Kernel, StepContext, StepReport, TickParams};
use crate::vector::Vec3;
use crate::{Boid, Rule, Settings};

/// The blocks in one thread's unit of work. A group that fits in one task does not wake the pool.
const BLOCKS_PER_TASK: usize = 128;

pub(crate) struct Cpu {
    groups: Vec<Group>,
    /// One snapshot for each group.
    snapshots: Vec<Snapshot>,
    /// For each slot, its group and its index there; empty until asked for after a step.
    places: Vec<(u8, u32)>,
    /// What the steps since the last load have reported.
    pub report: StepReport,
}

/// Boids that flock together, a row each, in the order of the last snapshot. Rows are padded to whole blocks.
#[derive(Default)]
struct Group {
    grid: Grid,
    count: usize,
    motion: Vec<Row>,
    traits: Vec<Row>,
    keys: Vec<u32>,
    /// Whether positions were written since `keys` was.
    keys_are_stale: bool,
}

impl Cpu {
    pub fn new(settings: &Settings) -> Self {
        let (groups, snapshots) =
            settings.group_radii().iter().map(|_| (Group::default(), Snapshot::new(settings.space))).unzip();
        Self { groups, snapshots, places: Vec::new(), report: StepReport::default() }
    }

    /// Takes boids and their slots. The first sort is quickest if they come region by region.
    pub fn load(&mut self, settings: &Settings, boids: impl Iterator<Item = (u32, impl Borrow<Boid>)>) {
        for group in &mut self.groups {
            group.motion.clear();
            group.traits.clear();
        }
        for (slot, boid) in boids {
            let boid = boid.borrow();
            let group = &mut self.groups[settings.group_of(boid)];
            group.motion.push(motion_row(boid, slot));
            if settings.has_traits() {
                group.traits.push(traits_row(boid));
            }
        }
        for (group, radius) in self.groups.iter_mut().zip(settings.group_radii()) {
            group.count = group.motion.len();
            group.grid = Grid::new(&settings.space, radius, group.count);
            for rows in [&mut group.motion, &mut group.traits] {
                rows.resize(rows.len().next_multiple_of(LANES), Row::default());
            }
            group.keys.resize(group.motion.len(), 0);
            group.keys_are_stale = true;
        }
        self.places.clear();
        self.report = StepReport::default();
    }

    pub fn step(&mut self, settings: &Settings, tick_params: TickParams) {
        self.take_snapshots(settings);
        self.places.clear();
        for (index, group) in self.groups.iter_mut().enumerate().filter(|(_, group)| group.count > 0) {
            let context = StepContext { settings, tick_params, snapshots: &self.snapshots, group: index };
            let tasks = match (settings.rule, settings.space.is_flat()) {
                (Rule::Reynolds, _) => group.advance(context, ReynoldsKernel::new(&settings.kinds[index])),
                (Rule::Flockers, true) => group.advance(context, FlockersKernel::<true>),
                (Rule::Flockers, false) => group.advance(context, FlockersKernel::<false>),
                (Rule::Vicsek(vicsek), _) => group.advance(context, VicsekKernel(vicsek)),
            };
            for report in tasks {
                self.report.neighbours += report.neighbours;
                self.report.deaths.extend(report.deaths);
            }
        }
    }

    fn take_snapshots(&mut self, settings: &Settings) {
        for (group, snapshot) in self.groups.iter_mut().zip(&mut self.snapshots) {
            if std::mem::take(&mut group.keys_are_stale) {
                dispatch(settings.simd, ComputeKeys(group));
            }
            snapshot.take(group, settings);
        }
    }

    /// Calls `visit` with each boid's slot, motion and traits, in no particular order.
    pub fn read(&self, mut visit: impl FnMut(u32, &Row, Option<&Row>)) {
        for group in &self.groups {
            for (index, motion) in group.motion[..group.count].iter().enumerate() {
                visit(slot_of(motion), motion, group.traits.get(index));
            }
        }
    }

    pub fn read_some(&mut self, slots: &[u32], mut visit: impl FnMut(u32, &Row, Option<&Row>)) {
        for &slot in slots {
            let (group, index) = self.locate(slot);
            visit(slot, &group.motion[index], group.traits.get(index));
        }
    }

    /// Replaces a boid with one of the same group.
    pub fn write(&mut self, slot: u32, boid: &Boid) {
        let (group, index) = self.locate(slot);
        group.motion[index] = motion_row(boid, slot);
        if let Some(traits) = group.traits.get_mut(index) {
            *traits = traits_row(boid);
        }
        group.keys_are_stale = true;
    }

    fn locate(&mut self, slot: u32) -> (&mut Group, usize) {
        if self.places.is_empty() {
            self.places.resize(self.groups.iter().map(|group| group.count).sum(), (0, 0));
            for (group, number) in self.groups.iter().zip(0..=u8::MAX) {
                for (motion, index) in group.motion[..group.count].iter().zip(0..) {
                    self.places[slot_of(motion) as usize] = (number, index);
                }
            }
        }
        let (group, index) = self.places[slot as usize];
        (&mut self.groups[usize::from(group)], index as usize)
    }
}

impl Group {
    fn advance(&mut self, context: StepContext<'_>, kernel: impl Kernel) -> Vec<StepReport> {
        let mut traits = self.traits.as_chunks_mut().0.chunks_mut(BLOCKS_PER_TASK);
        let motion = self.motion.as_chunks_mut().0.chunks_mut(BLOCKS_PER_TASK);
        let keys = self.keys.as_chunks_mut().0.chunks_mut(BLOCKS_PER_TASK);
        let tasks = motion.zip(keys).enumerate().map(|(task, (motion, keys))| {
            let traits = traits.next().unwrap_or_default();
            AdvanceBlocks { context, kernel, first_block: task * BLOCKS_PER_TASK, motion, traits, keys }
        });
        let run = |task| dispatch(context.settings.simd, task);
        if tasks.len() == 1 {
            tasks.map(run).collect()
        } else {
            tasks.collect::<Vec<_>>().into_par_iter().with_max_len(1).map(run).collect()
        }
    }
}

/// Moves some blocks of a snapshot, and writes their boids back to the group.
struct AdvanceBlocks<'a, K> {
    context: StepContext<'a>,
    kernel: K,
    first_block: usize,
    motion: &'a mut [Block],
    traits: &'a mut [Block],
    keys: &'a mut [[u32; LANES]],
}

impl<K: Kernel> Job for AdvanceBlocks<'_, K> {
    type Output = StepReport;

    #[inline(always)]
    fn run<L: Lanes>(self) -> StepReport {
        let snapshot = self.context.own_snapshot();
        let mut scratch = Scratch::default();
        let mut report = StepReport::default();
        for (index, (rows, keys)) in self.motion.iter_mut().zip(self.keys).enumerate() {
            let block = self.first_block + index;
            let mut motion = Motion::<L>::load(&snapshot.motion[block]);
            self.kernel.advance(
                &self.context,
                block,
                &mut motion,
                self.traits.get_mut(index),
                &mut scratch,
                &mut report,
            );
            *keys = snapshot.grid.keys(motion.position).words();
            store_transposed(motion.fields(), rows);
        }
        report
    }
}

/// Recomputes a group's grid keys from its positions.
struct ComputeKeys<'a>(&'a mut Group);

impl Job for ComputeKeys<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Group { grid, motion, keys, .. } = self.0;
        for (rows, keys) in motion.as_chunks::<LANES>().0.iter().zip(keys.as_chunks_mut().0) {
            let [x, y, z, ..] = L::transpose(Motion::load(rows).fields());
            *keys = grid.keys(Vec3::new(x, y, z)).words();
        }
    }
}
