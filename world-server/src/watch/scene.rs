//! What a viewer is told once.

use ecotone_contract::{Ground, TileView};
use ecotone_proto::v1::{self, watch_response::Message};
use ecotone_world::Terrain;

use super::delta::POSITION_UNIT;

/// At 4 bytes a tile, a message stays near 2 MiB.
const TILES_PER_MESSAGE: usize = 1 << 19;

pub(super) fn messages(world: &v1::WorldInfo, terrain: &Terrain) -> impl Iterator<Item = Message> {
    let scene = v1::Scene {
        world: Some(world.clone()),
        position_unit: POSITION_UNIT,
        height_unit: TileView::HEIGHT_UNIT,
        water_level: terrain.water_level(),
        stepped: terrain.is_stepped(),
    };
    let rows_per_message = (TILES_PER_MESSAGE / terrain.width()).max(1);
    let bands = (0..terrain.depth()).step_by(rows_per_message).map(move |first| {
        let mut rows = v1::TerrainRows { first_row: first as u32, ..Default::default() };
        for tile in (first..first + rows_per_message).flat_map(|z| terrain.row(z)) {
            rows.heights.extend(tile.height.to_le_bytes());
            rows.classes.push(tile.class);
            rows.cover.push(tile.cover);
        }
        Message::TerrainRows(rows)
    });
    std::iter::once(Message::Scene(scene)).chain(bands)
}
