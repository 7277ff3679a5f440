//! Straight lines over the tiles.

use ecotone_contract::Vector;

use crate::terrain::{Tile, TileSet};

/// A line that passes this close to a corner touches the tiles on both sides of it. It is well above the
/// rounding of a position on the largest map, so no point of a clear line can round into a closed tile.
const CORNER_MARGIN: f32 = 0.02;

/// How much of the way from `from` to `to` is open, from 0 to 1. The tile under `from` counts as open.
#[inline]
pub(crate) fn open_share(open: &TileSet, from: Vector, to: Vector) -> f32 {
    let (first, last) = (Tile::under(from), Tile::under(to));
    let mut tile = first;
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
        let grazes_ahead = both_axes_left && lead.abs() < margin && !open.contains(other);
        // A line that runs almost along an edge may still round to the side that it has left.
        let grazes_behind = if cross_x {
            (lead + east).abs() < margin && tile.z != first.z && !open.contains(next.step([0, -step_z]))
        } else {
            (lead - north).abs() < margin && tile.x != first.x && !open.contains(next.step([-step_x, 0]))
        };
        if !open.contains(next) || grazes_ahead || grazes_behind {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::Raster;

    #[test]
    fn a_line_a_hair_from_an_edge_needs_both_sides_open() {
        let open = TileSet::of(&Raster::filled(30, 30, ()), |tile, ()| tile != Tile::new(25, 25));
        let (on_edge, just_off) = (25.0, 25_f32.next_down());
        assert!(!is_clear(&open, Vector::new(21.5, 0.0, on_edge), Vector::new(27.5, 0.0, just_off)));
        assert!(!is_clear(&open, Vector::new(on_edge, 0.0, 21.5), Vector::new(just_off, 0.0, 27.5)));
        assert!(is_clear(&open, Vector::new(21.5, 0.0, on_edge), Vector::new(27.5, 0.0, 24.5)));
    }
}
