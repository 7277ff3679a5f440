//! Straight lines over the tiles.

use ecotone_contract::Vector;

use crate::terrain::{Tile, TileSet};

/// A line that passes this close to a corner touches the tiles on both sides of it. It is well above the
/// rounding of a position on the largest map, so no point of a clear line can round into a closed tile.
const CORNER_MARGIN: f32 = 0.02;

/// How much of the way from `from` to `to` is open, from 0 to 1. The tile under `from` counts as open.
#[inline]
pub(crate) fn open_share(open: &TileSet, from: Vector, to: Vector) -> f32 {
    let (mut tile, last) = (Tile::under(from), Tile::under(to));
    let way = to - from;
    let (east, north) = (way.x.abs(), way.z.abs());
    let margin = CORNER_MARGIN * (east + north);
    let (step_x, step_z) = (if way.x < 0.0 { -1 } else { 1 }, if way.z < 0.0 { -1 } else { 1 });
    while tile != last {
        // How far the corner ahead is, along each axis.
        let ahead_x = (f32::from(tile.x + i16::from(step_x > 0)) - from.x).abs();
        let ahead_z = (f32::from(tile.z + i16::from(step_z > 0)) - from.z).abs();
        let lead = ahead_x * north - ahead_z * east;
        let (beside, beyond) = (tile.step([step_x, 0]), tile.step([0, step_z]));
        let both_axes_left = tile.x != last.x && tile.z != last.z;
        let cross_x = if both_axes_left { lead < 0.0 } else { tile.x != last.x };
        let (next, other) = if cross_x { (beside, beyond) } else { (beyond, beside) };
        if !open.contains(next) || (both_axes_left && lead.abs() < margin && !open.contains(other)) {
            let share = if cross_x { ahead_x / east } else { ahead_z / north };
            return share.min(0.999);
        }
        tile = next;
    }
    1.0
}

#[inline]
pub(crate) fn is_clear(open: &TileSet, from: Vector, to: Vector) -> bool {
    open_share(open, from, to) == 1.0
}
