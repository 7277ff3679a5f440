//! The heat map of where each species has been seen.

use ecotone_contract::WorldInfo;
use ecotone_proto::v1;
use ecotone_world::{World, WorldError};

const MAX_CELLS_ACROSS: u32 = 128;

pub(super) fn empty(info: &WorldInfo) -> v1::Visits {
    let cell_tiles = info.width.max(info.depth).div_ceil(MAX_CELLS_ACROSS).max(1);
    let [columns, rows] = [info.width, info.depth].map(|tiles| tiles.div_ceil(cell_tiles).max(1));
    let counts = v1::VisitCounts { counts: vec![0; (columns * rows) as usize] };
    v1::Visits { cell_tiles, columns, rows, species: vec![counts; info.species.len()] }
}

/// Counts every animal in the cell where it is now.
pub(super) fn add(visits: &mut v1::Visits, info: &WorldInfo, world: &World) -> Result<(), WorldError> {
    let v1::Visits { cell_tiles, columns, rows, ref mut species } = *visits;
    let cell =
        |at: f32, origin: i32, cells: u32| (((at - origin as f32) / cell_tiles as f32) as u32).min(cells - 1);
    world.inspect().each_figure(|figure, _| {
        let column = cell(figure.position.x, info.origin_x, columns);
        let row = cell(figure.position.z, info.origin_z, rows);
        let count = &mut species[usize::from(figure.species)].counts[(row * columns + column) as usize];
        *count = count.saturating_add(1);
    })
}
