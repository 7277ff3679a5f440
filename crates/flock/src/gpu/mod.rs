//! The step in compute shaders. Boids stay on the device in the order of their slots, and each step builds the
//! grid there and sorts a copy of them along it.

mod device;
mod layout;
mod passes;
mod wait;

use std::borrow::Borrow;
use std::mem::discriminant;
use std::ops::Range;

use wgpu::BufferUsages;

use self::device::Device;
use self::passes::{BINDINGS, Binding, Pass, TILE};
use crate::grid::Grid;
use crate::lanes::Row;
use crate::record::{DeathRecord, motion_row, traits_row};
use crate::rules::TickParams;
use crate::settings::cpu_only;
use crate::{Backend, Boid, FlockError, Rule, Settings};

const ROW_BYTES: u64 = size_of::<Row>() as u64;

/// The offsets, in words, of the fields of `Report` in `common.wgsl`.
const UNFINISHED: u64 = 0;
const DEATH_COUNT: u64 = 1;
const LAST_STEP: u64 = 2;
const ENTRIES: u64 = 3;

/// How many steps may be queued before the host waits for the device.
const MAX_QUEUED_STEPS: u32 = 32;

pub(crate) struct Gpu {
    device: Device,
    /// What `passes` compute.
    rule: Rule,
    passes: Vec<Pass>,
    buffers: [wgpu::Buffer; BINDINGS],
    count: u32,
    tiles: u32,
    queued_steps: u32,
    /// Counts the steps submitted and the loads. The device has the same number once it has finished them all.
    serial: u32,
}

impl Gpu {
    pub fn new(settings: &Settings) -> Result<Self, FlockError> {
        let device = Device::open(settings.backend == Backend::Gpu)?;
        let mut buffers = std::array::from_fn(|_| device.storage(0));
        buffers[Binding::Params as usize] =
            device.buffer(256, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let passes = Pass::all(&device, settings.rule);
        let mut gpu = Self {
            device,
            rule: settings.rule,
            passes,
            buffers,
            count: 0,
            tiles: 0,
            queued_steps: 0,
            serial: 0,
        };
        gpu.check_capacity(settings, 0)?;
        gpu.configure(settings)?;
        Ok(gpu)
    }

    pub fn adapter(&self) -> &str {
        &self.device.name
    }

    pub fn driver(&self) -> &str {
        &self.device.driver
    }

    pub fn check_capacity(&self, settings: &Settings, count: usize) -> Result<(), FlockError> {
        if let Some(key) = settings.cpu_only_setting() {
            return Err(cpu_only(key));
        }
        self.device
            .fits(|| "the ground and obstacles".into(), 4 * layout::scenery_floats(settings) as u64)?;
        self.device.fits(|| format!("{count} boids"), ROW_BYTES.saturating_mul(count as u64))
    }

    pub fn configure(&mut self, settings: &Settings) -> Result<(), FlockError> {
        if discriminant(&self.rule) != discriminant(&settings.rule) {
            self.rule = settings.rule;
            self.passes = Pass::all(&self.device, settings.rule);
        }
        self.upload(Binding::Scenery, &layout::scenery(settings));
        self.rebind()
    }

    pub fn load(
        &mut self,
        settings: &Settings,
        boids: impl Iterator<Item = (u32, impl Borrow<Boid>)>,
    ) -> Result<(), FlockError> {
        self.device.check()?;
        let radii = settings.group_radii();
        let mut motion = Vec::new();
        let mut traits = Vec::new();
        let mut counts = vec![0; radii.len()];
        let mut boids: Vec<_> = boids.collect();
        boids.sort_unstable_by_key(|&(slot, _)| slot);
        for (slot, boid) in boids {
            let boid = boid.borrow();
            counts[settings.group_of(boid)] += 1;
            motion.push(motion_row(boid, slot));
            if settings.has_traits() {
                traits.push(traits_row(boid));
            }
        }
        let mut groups = Vec::new();
        let mut cells = 0;
        for ((kind, radius), count) in settings.kinds.iter().zip(radii).zip(counts) {
            let grid = Grid::new(&settings.space, radius, count);
            groups.extend(layout::group(kind, &grid, cells).into_words());
            cells += grid.cells() as u32;
        }
        // The start of one more cell is the end of the last.
        self.count = motion.len() as u32;
        self.tiles = (cells + 1).div_ceil(TILE);

        self.upload(Binding::Groups, &groups);
        self.upload(Binding::Motion, &motion);
        self.upload(Binding::Traits, &traits);
        self.serial = self.serial.wrapping_add(1);
        let mut report = vec![0; ENTRIES as usize + motion.len() + traits.len()];
        report[LAST_STEP as usize] = self.serial;
        self.upload(Binding::Report, &report);
        let count = u64::from(self.count);
        let tiles = u64::from(self.tiles);
        self.reserve(Binding::Counts, 4 * tiles * u64::from(TILE));
        self.reserve(Binding::Starts, 4 * tiles * u64::from(TILE));
        self.reserve(Binding::Totals, 4 * tiles);
        self.reserve(Binding::Places, 8 * count);
        self.reserve(Binding::Members, 4 * count);
        self.reserve(Binding::Sorted, ROW_BYTES * count);
        // Staged uploads are freed only after a submission, which a caller who only loads would never make.
        self.device.queue.submit([]);
        self.rebind()
    }

    pub fn write(&mut self, slot: u32, boid: &Boid) -> Result<(), FlockError> {
        let write = |binding, row: Row| {
            self.device.queue.write_buffer(
                self.buffer(binding),
                ROW_BYTES * u64::from(slot),
                bytemuck::bytes_of(&row),
            );
        };
        write(Binding::Motion, motion_row(boid, slot));
        if self.rule == Rule::Reynolds {
            write(Binding::Traits, traits_row(boid));
        }
        self.device.check()
    }

    pub fn step(&mut self, settings: &Settings, tick_params: TickParams) -> Result<(), FlockError> {
        self.device.check()?;
        if self.count == 0 {
            return Ok(());
        }
        self.serial = self.serial.wrapping_add(1);
        let params = layout::params(settings, tick_params, self.count, self.tiles, self.serial).into_words();
        self.device.queue.write_buffer(self.buffer(Binding::Params), 0, bytemuck::cast_slice(&params));
        let mut encoder = self.device.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(self.buffer(Binding::Counts), 0, None);
        let mut recorder = encoder.begin_compute_pass(&Default::default());
        for pass in &self.passes {
            pass.dispatch(&mut recorder, self.count, self.tiles);
        }
        drop(recorder);
        self.device.queue.submit([encoder.finish()]);
        self.queued_steps += 1;
        if self.queued_steps >= MAX_QUEUED_STEPS { self.finish().map(drop) } else { self.device.check() }
    }

    pub fn read(&mut self, visit: impl FnMut(u32, &Row, Option<&Row>)) -> Result<(), FlockError> {
        self.read_runs(std::slice::from_ref(&(0..self.count)), visit)
    }

    pub fn read_some(
        &mut self,
        slots: &[u32],
        visit: impl FnMut(u32, &Row, Option<&Row>),
    ) -> Result<(), FlockError> {
        self.read_runs(&slots.iter().map(|&slot| slot..slot + 1).collect::<Vec<_>>(), visit)
    }

    /// For each slot, the neighbours that the flockers rule has found since the last load.
    pub fn neighbours(&mut self) -> Result<Vec<u32>, FlockError> {
        self.finish()?;
        self.fetch_report(ENTRIES..ENTRIES + u64::from(self.count))
    }

    /// Returns the deaths since the last load or call, in no particular order.
    pub fn take_deaths(&mut self) -> Result<Vec<DeathRecord>, FlockError> {
        let count = self.finish()?.min(self.count);
        if count == 0 {
            return Ok(Vec::new());
        }
        let words = self.fetch_report(ENTRIES..ENTRIES + 2 * u64::from(count))?;
        self.device.queue.write_buffer(self.buffer(Binding::Report), 4 * DEATH_COUNT, &[0; 4]);
        Ok(words.as_chunks().0.to_vec())
    }

    fn read_runs(
        &mut self,
        runs: &[Range<u32>],
        mut visit: impl FnMut(u32, &Row, Option<&Row>),
    ) -> Result<(), FlockError> {
        self.finish()?;
        let bytes: Vec<_> =
            runs.iter().map(|run| ROW_BYTES * u64::from(run.start)..ROW_BYTES * u64::from(run.end)).collect();
        let motion = self.device.fetch(self.buffer(Binding::Motion), &bytes)?;
        let traits = self
            .device
            .fetch(self.buffer(Binding::Traits), if self.rule == Rule::Reynolds { &bytes } else { &[] })?;
        let row = |&words: &[u32; 8]| bytemuck::cast::<_, Row>(words);
        let mut traits = traits.as_chunks().0.iter().map(row);
        for (slot, motion) in runs.iter().cloned().flatten().zip(motion.as_chunks().0) {
            visit(slot, &row(motion), traits.next().as_ref());
        }
        Ok(())
    }

    /// Waits for the queued steps, and checks that every one was completed. Returns how many deaths are listed.
    fn finish(&mut self) -> Result<u32, FlockError> {
        self.queued_steps = 0;
        let report = self.fetch_report(UNFINISHED..ENTRIES)?;
        if report[LAST_STEP as usize] != self.serial {
            return Err(FlockError::Interrupted { adapter: self.device.name.clone() });
        }
        if report[UNFINISHED as usize] != 0 {
            return Err(FlockError::TooCrowded { adapter: self.device.name.clone() });
        }
        Ok(report[DEATH_COUNT as usize])
    }

    fn fetch_report(&self, words: Range<u64>) -> Result<Vec<u32>, FlockError> {
        self.device
            .fetch(self.buffer(Binding::Report), std::slice::from_ref(&(4 * words.start..4 * words.end)))
    }

    fn buffer(&self, binding: Binding) -> &wgpu::Buffer {
        &self.buffers[binding as usize]
    }

    /// May replace the buffer, so `rebind` must follow.
    fn reserve(&mut self, binding: Binding, bytes: u64) {
        if self.buffer(binding).size() < bytes {
            self.buffers[binding as usize] = self.device.storage(bytes);
        }
    }

    fn upload<T: bytemuck::Pod>(&mut self, binding: Binding, items: &[T]) {
        self.reserve(binding, size_of_val(items) as u64);
        self.device.queue.write_buffer(self.buffer(binding), 0, bytemuck::cast_slice(items));
    }

    fn rebind(&mut self) -> Result<(), FlockError> {
        for pass in &mut self.passes {
            pass.bind(&self.device, &self.buffers);
        }
        self.device.check()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loaded() -> (Gpu, Settings) {
        let settings = Settings { rule: Rule::Flockers, backend: Backend::Gpu, ..Settings::default() };
        let mut gpu = Gpu::new(&settings).unwrap();
        gpu.load(&settings, [(0, Boid::default())].into_iter()).unwrap();
        (gpu, settings)
    }

    #[test]
    fn a_lost_device_is_an_error_from_then_on() {
        let (mut gpu, settings) = loaded();
        gpu.device.device.destroy();
        let tick_params = TickParams::new(&settings, 0);
        let error = gpu.step(&settings, tick_params).and_then(|()| gpu.read(|_, _, _| {})).unwrap_err();
        assert!(matches!(error, FlockError::DeviceLost(_)) && !error.is_bad_input(), "{error}");
        assert_eq!(gpu.step(&settings, tick_params), Err(error.clone()));
        assert_eq!(gpu.load(&settings, std::iter::empty::<(u32, Boid)>()), Err(error));
    }

    #[test]
    fn a_step_that_is_cut_off_is_an_error_even_if_later_ones_finish() {
        let (mut gpu, settings) = loaded();
        let tick_params = TickParams::new(&settings, 0);
        gpu.step(&settings, tick_params).unwrap();
        gpu.read(|_, _, _| {}).unwrap();
        // A watchdog ends a step in its longest pass, the rule's, and the rest of it never runs.
        let unrun = gpu.passes.split_off(gpu.passes.len() - 2);
        gpu.step(&settings, tick_params).unwrap();
        gpu.passes.extend(unrun);
        gpu.step(&settings, tick_params).unwrap();
        let error = gpu.read(|_, _, _| {}).unwrap_err();
        assert!(error.to_string().contains("watchdog") && !error.is_bad_input(), "{error}");

        gpu.load(&settings, [(0, Boid::default())].into_iter()).unwrap();
        gpu.step(&settings, tick_params).unwrap();
        gpu.read(|_, _, _| {}).unwrap();
    }

    #[test]
    fn a_flock_too_large_for_the_adapter_is_refused_by_name() {
        let (gpu, settings) = loaded();
        let message = gpu.check_capacity(&settings, 1 << 40).unwrap_err().to_string();
        assert!(
            message.starts_with("1099511627776 boids need") && message.contains(gpu.adapter()),
            "{message}"
        );
    }
}
