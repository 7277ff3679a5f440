//! The nearest drinking spot of every tile, worked out once.

use std::collections::VecDeque;

use super::{Class, Raster, Tile, TileSet};

const NONE: [i8; 2] = [i8::MIN; 2];

/// For each open tile, the offset to a drinking spot that can be walked to, out to 127 tiles.
#[derive(Debug)]
pub(crate) struct NearestWater(Raster<[i8; 2]>);

impl NearestWater {
    /// Spreads inland from the shore: a tile takes its neighbour's spot whenever that is nearer than its own.
    pub(super) fn new(classes: &Raster<Class>, open: &TileSet) -> Self {
        let mut field = Self(Raster::filled(classes.width, classes.depth, NONE));
        let on_shore =
            |tile: &Tile| tile.edge_neighbours().any(|next| classes.get(next) == Some(Class::Water));
        let mut front: VecDeque<_> = open.tiles().filter(on_shore).collect();
        front.iter().for_each(|&spot| field.0.set(spot, [0, 0]));
        while let Some(tile) = front.pop_front() {
            let Some(spot) = field.from(tile) else { continue };
            for next in tile.edge_neighbours().filter(|&next| open.contains(next)) {
                let distance = next.distance_squared(spot);
                if distance <= 127 * 127
                    && field.from(next).is_none_or(|own| distance < next.distance_squared(own))
                {
                    field.0.set(next, [(spot.x - next.x) as i8, (spot.z - next.z) as i8]);
                    front.push_back(next);
                }
            }
        }
        field
    }

    /// An open tile that shares an edge with water.
    #[inline]
    pub fn from(&self, tile: Tile) -> Option<Tile> {
        self.0.get(tile).filter(|&offset| offset != NONE).map(|offset| tile.step(offset.map(i16::from)))
    }
}
