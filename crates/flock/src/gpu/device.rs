//! An adapter: opening it, its limits, reading from it, and turning its failures into errors.

use std::ops::Range;
use std::sync::{Arc, OnceLock, mpsc};

use wgpu::{Buffer, BufferUsages};

use super::wait::wait;
use crate::FlockError;

/// The last word of every read. A driver that drops the copy leaves a zero there.
const END_MARK: u32 = 1;

pub(super) struct Device {
    pub name: String,
    pub driver: String,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first thing that went wrong, after which nothing on the device can be trusted.
    failure: Arc<OnceLock<String>>,
    limit_bytes: u64,
    /// Holds [`END_MARK`].
    end_mark: Buffer,
}

impl Device {
    pub fn open(accept_software: bool) -> Result<Self, FlockError> {
        let no_adapter = |cause: &dyn ToString| FlockError::NoAdapter(cause.to_string());
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(descriptor.with_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|_| no_adapter(&"no driver offers one"))?;
        let info = adapter.get_info();
        let limits = adapter.limits();
        if info.device_type == wgpu::DeviceType::Cpu && !accept_software {
            return Err(no_adapter(&"the only one is software"));
        }
        // A read takes one word more than it returns.
        let limit_bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size - 4);
        let request =
            adapter.request_device(&wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() });
        let (device, queue) = pollster::block_on(request).map_err(|error| no_adapter(&error))?;

        let failure = Arc::new(OnceLock::new());
        let on_loss = Arc::clone(&failure);
        let on_error = Arc::clone(&failure);
        device.set_device_lost_callback(move |reason, message| {
            let reason = match reason {
                wgpu::DeviceLostReason::Unknown => "Unknown",
                wgpu::DeviceLostReason::Destroyed => "Destroyed",
            };
            on_loss.get_or_init(|| if message.is_empty() { reason.into() } else { message });
        });
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| error.to_string());
        }));
        let end_mark = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4,
            usage: BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        queue.write_buffer(&end_mark, 0, &END_MARK.to_ne_bytes());
        // Metal names no driver, and DirectX only its version.
        let driver = format!("{} {} ({})", info.driver, info.driver_info, info.backend);
        let driver = driver.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(Self { name: info.name, driver, device, queue, failure, limit_bytes, end_mark })
    }

    pub fn check(&self) -> Result<(), FlockError> {
        match self.failure.get() {
            Some(cause) => Err(FlockError::DeviceLost(cause.clone())),
            None => Ok(()),
        }
    }

    fn fail(&self, cause: impl ToString) -> FlockError {
        FlockError::DeviceLost(self.failure.get_or_init(|| cause.to_string()).clone())
    }

    /// Checks that a buffer of this size can be bound.
    pub fn fits(&self, what: impl FnOnce() -> String, needed_bytes: u64) -> Result<(), FlockError> {
        if needed_bytes <= self.limit_bytes {
            return Ok(());
        }
        Err(FlockError::TooLarge {
            what: what(),
            adapter: self.name.clone(),
            needed_bytes,
            limit_bytes: self.limit_bytes,
        })
    }

    /// Creates a storage buffer for `bytes`, which must be within the limit, with room for some growth.
    pub fn storage(&self, bytes: u64) -> Buffer {
        let size = (bytes + bytes / 8).next_multiple_of(256).clamp(256, self.limit_bytes / 4 * 4);
        self.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Waits for the work submitted so far, and returns these bytes of a buffer end to end, as words.
    pub fn fetch(&self, source: &Buffer, ranges: &[Range<u64>]) -> Result<Vec<u32>, FlockError> {
        self.check()?;
        let size: u64 = ranges.iter().map(|range| range.end - range.start).sum();
        if size == 0 {
            return Ok(Vec::new());
        }
        self.fits(|| "the boids asked for".into(), size)?;
        let staging = self.buffer(size + 4, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut filled = 0;
        for range in ranges {
            encoder.copy_buffer_to_buffer(source, range.start, &staging, filled, range.end - range.start);
            filled += range.end - range.start;
        }
        encoder.copy_buffer_to_buffer(&self.end_mark, 0, &staging, size, 4);
        self.queue.submit([encoder.finish()]);
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap_or(()));
        wait(&self.device).map_err(|cause| self.fail(cause))?;
        self.check()?;
        mapped
            .try_recv()
            .map_err(|_| self.fail("a read was never answered"))?
            .map_err(|error| self.fail(error))?;
        let view = staging.get_mapped_range(..).map_err(|error| self.fail(error))?;
        let mut words: Vec<_> = view.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes)).collect();
        if words.pop() != Some(END_MARK) {
            return Err(FlockError::Interrupted { adapter: self.name.clone() });
        }
        Ok(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_whose_last_copy_left_no_mark_is_an_error() {
        let device = Device::open(true).unwrap();
        let source = device.storage(8);
        let range = 0..8;
        assert_eq!(device.fetch(&source, std::slice::from_ref(&range)), Ok(vec![0, 0]));
        device.queue.write_buffer(&device.end_mark, 0, &[0; 4]);
        assert!(matches!(device.fetch(&source, &[range]), Err(FlockError::Interrupted { .. })));
    }
}
