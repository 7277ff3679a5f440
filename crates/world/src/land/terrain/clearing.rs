//! What a FIVE map does to the terrain under it.

use super::{Class, Raster, Tile, TileSet};
use crate::{
    area::Area,
    land::placed_map::{MapExtent, footprints},
    scenario::{Scenario, land::TerrainSettings},
};

/// Just over half a tile's diagonal, so that every trunk closes a tile and a thin wall leaves no gap.
const MIN_RADIUS: f32 = 0.71;

/// Makes a level meadow of it, a little above the lowest grass.
pub(super) fn level(raw: &mut Raster<f32>, extent: &MapExtent, settings: &TerrainSettings) {
    let meadow = settings.classes.sand + (settings.classes.grass - settings.classes.sand) / 4.0;
    for tile in raw.tiles() {
        let height = raw.at_mut(tile);
        let levelling = extent.levelling(tile);
        *height = meadow * levelling + *height * (1.0 - levelling);
    }
}

/// The tiles on which no object stands.
pub(super) fn unbuilt(scenario: &Scenario, extent: &MapExtent, classes: &Raster<Class>) -> TileSet {
    let mut tiles = TileSet::of(classes, |_, _| true);
    for (mut shape, trunk) in footprints(scenario) {
        shape.centre = shape.centre - extent.origin;
        shape.radius = trunk.max(MIN_RADIUS);
        let Area { low, high } = shape.area();
        let (low, high) = (Tile::under(low), Tile::under(high));
        for tile in (low.z..=high.z).flat_map(|z| (low.x..=high.x).map(move |x| Tile { x, z })) {
            if shape.holds(tile.centre()) {
                tiles.remove(tile);
            }
        }
    }
    tiles
}
