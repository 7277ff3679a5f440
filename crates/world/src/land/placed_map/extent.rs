//! Where the terrain lies.

use ecotone_contract::Vector;

use crate::{area::Area, land::terrain::Tile, scenario::Scenario};

/// Of a terrain that is laid round a map. Objects beyond it stand on the plain.
const MAX_FITTED_SIDE: f32 = 4096.0;
/// With no animals on it the terrain is only a backdrop.
const MAX_BACKDROP: f32 = 1024.0;
/// The ground is level this far beyond the outermost objects, so that avatars can turn there.
const HEADLAND: f32 = 10.0;
/// Beyond that, it takes this far to rise or fall to the wild terrain.
const SLOPE: f32 = 14.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct MapExtent {
    /// The south-west corner, in whole tiles.
    pub origin: Vector,
    pub size: [u32; 2],
    /// The level ground under a map.
    clearing: Option<Area>,
}

impl MapExtent {
    /// `drawn` is the size of a drawing, which nothing can change.
    pub fn of(scenario: &Scenario, drawn: Option<[u32; 2]>) -> Self {
        let terrain = &scenario.settings.terrain;
        let objects = scenario.map.as_ref().map(|map| map.extent);
        let [x, z] = terrain.origin.map(|tiles| tiles as f32);
        let mut extent = Self {
            origin: Vector::new(x, 0.0, z),
            size: drawn.unwrap_or([terrain.width, terrain.depth]),
            clearing: objects.map(|objects| objects.widened(HEADLAND)),
        };
        if let Some((objects, map)) = objects.zip(scenario.settings.map.as_ref().filter(|map| map.fit)) {
            let longest = if scenario.settings.species.is_empty() { MAX_BACKDROP } else { MAX_FITTED_SIDE };
            let Area { low, high } = objects.widened(map.margin as f32);
            extent.size =
                drawn.unwrap_or([high.x - low.x, high.z - low.z].map(|side| side.ceil().min(longest) as u32));
            let corner = (low + high - Vector::new(extent.size[0] as f32, 0.0, extent.size[1] as f32)) * 0.5;
            extent.origin = Vector::new(corner.x.floor(), 0.0, corner.z.floor());
        }
        extent
    }

    /// 1 under the map, and falling to 0 away from it.
    pub fn levelling(&self, tile: Tile) -> f32 {
        self.clearing.map_or(0.0, |clearing| {
            let point = tile.centre() + self.origin;
            let share = (1.0 - clearing.confine(point).ground_distance(point) / SLOPE).max(0.0);
            share * share * (3.0 - 2.0 * share)
        })
    }
}
