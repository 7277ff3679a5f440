//! The compute passes of a step, and the buffers that each binds.

use super::device::Device;
use super::layout;
use crate::Rule;

/// Invocations in a workgroup, as in `common.wgsl`.
const WORKGROUP: u32 = 256;

/// Cells that one workgroup scans, as in `grid.wgsl`.
pub(super) const TILE: u32 = 8 * WORKGROUP;

const SHADERS: [&str; 6] = [
    include_str!("shaders/common.wgsl"),
    include_str!("shaders/grid.wgsl"),
    include_str!("shaders/simple.wgsl"),
    include_str!("shaders/senses.wgsl"),
    include_str!("shaders/probe.wgsl"),
    include_str!("shaders/reynolds.wgsl"),
];

/// In the order of the bindings in `common.wgsl`.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    Params,
    Groups,
    Scenery,
    Motion,
    Traits,
    Counts,
    Totals,
    Starts,
    Places,
    Members,
    Sorted,
    Report,
}

pub(super) const BINDINGS: usize = Binding::Report as usize + 1;

/// How many times a pass runs.
#[derive(Clone, Copy)]
enum DispatchSize {
    /// An invocation for each boid.
    Boids,
    /// A workgroup for each tile of cells.
    Tiles,
    Once,
}

pub(super) struct Pass {
    pipeline: wgpu::ComputePipeline,
    bindings: &'static [Binding],
    size: DispatchSize,
    bind_group: Option<wgpu::BindGroup>,
}

impl Pass {
    /// The passes that build the grid, then the rule's, and then the one that marks the step as done.
    pub fn all(device: &Device, rule: Rule) -> Vec<Self> {
        use Binding::*;
        use DispatchSize::*;
        let source = wgpu::ShaderSource::Wgsl((layout::declarations() + &SHADERS.concat()).into());
        let module = device.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pass = |name, size, bindings| {
            let pipeline = device.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module: &module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            });
            Self { pipeline, bindings, size, bind_group: None }
        };
        vec![
            pass("count_boids", Boids, &[Params, Groups, Motion, Traits, Counts, Places]),
            pass("total_tiles", Tiles, &[Params, Counts, Totals]),
            pass("scan_tiles", Tiles, &[Params, Counts, Totals, Starts]),
            pass("list_members", Boids, &[Params, Starts, Places, Members]),
            pass("arrange", Boids, &[Params, Motion, Traits, Starts, Places, Members, Sorted, Report]),
            match rule {
                Rule::Flockers => pass("flockers", Boids, &[Params, Groups, Motion, Starts, Sorted, Report]),
                Rule::Vicsek(_) => pass("vicsek", Boids, &[Params, Groups, Motion, Starts, Sorted, Report]),
                Rule::Reynolds => pass(
                    "reynolds",
                    Boids,
                    &[Params, Groups, Scenery, Motion, Traits, Starts, Sorted, Report],
                ),
            },
            pass("mark_step_done", Once, &[Params, Report]),
        ]
    }

    pub fn bind(&mut self, device: &Device, buffers: &[wgpu::Buffer; BINDINGS]) {
        let entry = |&binding: &Binding| wgpu::BindGroupEntry {
            binding: binding as u32,
            resource: buffers[binding as usize].as_entire_binding(),
        };
        self.bind_group = Some(device.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &self.bindings.iter().map(entry).collect::<Vec<_>>(),
        }));
    }

    pub fn dispatch(&self, recorder: &mut wgpu::ComputePass<'_>, boids: u32, tiles: u32) {
        let workgroups = match self.size {
            DispatchSize::Boids => boids.div_ceil(WORKGROUP),
            DispatchSize::Tiles => tiles,
            DispatchSize::Once => 1,
        };
        // Adapters allow 65,535 workgroups a dimension.
        let layers = workgroups.div_ceil(u16::MAX.into());
        recorder.set_pipeline(&self.pipeline);
        recorder.set_bind_group(0, &self.bind_group, &[]);
        recorder.dispatch_workgroups(workgroups.div_ceil(layers), layers, 1);
    }
}
