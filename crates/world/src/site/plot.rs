//! Where the terrain lies.

use ecotone_contract::Vector;

use super::Area;
use crate::{Scenario, terrain::Tile};

/// Of a terrain that is laid round a map. Objects beyond it stand on the plain.
const LONGEST_FITTED_SIDE: f32 = 4096.0;
/// With no animals on it the terrain is only a backdrop.
const LONGEST_BACKDROP: f32 = 1024.0;
/// The ground is level this far beyond the outermost objects, so that avatars can turn there.
const HEADLAND: f32 = 10.0;
/// Beyond that, it takes this far to rise or fall to the wild terrain.
const SLOPE: f32 = 14.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plot {
    /// The south-west corner, in whole tiles.
    pub origin: Vector,
    pub size: [u32; 2],
    /// The level ground under a map.
    clearing: Option<Area>,
}

impl Plot {
    /// `drawn` is the size of a drawing, which nothing can change.
    pub fn of(scenario: &Scenario, drawn: Option<[u32; 2]>) -> Self {
        let (terrain, extent) = (&scenario.settings.terrain, scenario.map.as_ref().map(|map| map.extent));
        let [x, z] = terrain.origin.map(|tiles| tiles as f32);
        let mut plot = Self {
            origin: Vector::new(x, 0.0, z),
            size: drawn.unwrap_or([terrain.width, terrain.depth]),
            clearing: extent.map(|extent| extent.widened(HEADLAND)),
        };
        if let Some((extent, map)) = extent.zip(scenario.settings.map.as_ref().filter(|map| map.fit)) {
            let longest =
                if scenario.settings.species.is_empty() { LONGEST_BACKDROP } else { LONGEST_FITTED_SIDE };
            let Area { low, high } = extent.widened(map.margin as f32);
            plot.size =
                drawn.unwrap_or([high.x - low.x, high.z - low.z].map(|side| side.ceil().min(longest) as u32));
            let corner = (low + high - Vector::new(plot.size[0] as f32, 0.0, plot.size[1] as f32)) * 0.5;
            plot.origin = Vector::new(corner.x.floor(), 0.0, corner.z.floor());
        }
        plot
    }

    /// 1 under the map, and falling to 0 away from it.
    pub fn tameness(&self, tile: Tile) -> f32 {
        self.clearing.map_or(0.0, |clearing| {
            let point = tile.centre() + self.origin;
            let share = (1.0 - clearing.confine(point).ground_distance(point) / SLOPE).max(0.0);
            share * share * (3.0 - 2.0 * share)
        })
    }
}
