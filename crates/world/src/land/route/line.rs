//! Straight lines over the tiles.

use ecotone_contract::Vector;

use crate::land::terrain::{EACH_ROW, Tile, TileSet};

/// A line that passes this close to a corner touches the tiles on both sides of it. It is well above the
/// rounding of a position on the largest map, so no point of a clear line can round into a closed tile.
const CORNER_MARGIN: f32 = 0.02;
/// From the middle of a tile to the edge of what touches it.
const TOUCH: f32 = 0.5 + CORNER_MARGIN;

/// A line is checked in pieces that span at most this along each axis, so that each fits one window of tiles.
const PIECE: f32 = 6.5;

/// How much of the way from `from` to `to` is open, from 0 to 1. The tile under `from` counts as open.
///
/// Closed tiles are few, so each one near the line is tested against it, with no walk from tile to tile.
#[inline]
pub(crate) fn open_share(open: &TileSet, from: Vector, to: Vector) -> f32 {
    let first = Tile::under(from);
    let last = Tile::under(to);
    let way = to - from;
    let (east, north) = (way.x.abs(), way.z.abs());
    let share_within = |low: Tile, high: Tile| {
        let covered =
            (EACH_ROW * (0xff >> (7 - (high.x - low.x)))) & (u64::MAX >> (8 * (7 - (high.z - low.z))));
        let mut closed = covered & !open.window(low);
        let mut share = 1.0_f32;
        while closed != 0 {
            let bit = closed.trailing_zeros() as i16;
            let tile = low.step([bit & 7, bit >> 3]);
            let ahead = tile.centre() - from;
            let touched = (ahead.x * way.z - ahead.z * way.x).abs() < TOUCH * (east + north);
            let entry =
                ((ahead.x * way.x.signum() - TOUCH) / east).max((ahead.z * way.z.signum() - TOUCH) / north);
            share = share.min(if touched & (tile != first) { entry.clamp(0.0, 0.999) } else { 1.0 });
            closed &= closed - 1;
        }
        share
    };
    let (low, high) = (first.min_each(last), first.max_each(last));
    if high.x - low.x < 8 && high.z - low.z < 8 {
        return share_within(low, high);
    }
    let stride = way * (PIECE / east.max(north));
    let margin = Vector::new(0.1, 0.0, 0.1);
    for piece in 0..=(east.max(north) / PIECE) as u32 {
        let [start, end] = [piece, piece + 1].map(|count| from + stride * count as f32);
        let least = Vector::new(start.x.min(end.x), 0.0, start.z.min(end.z)) - margin;
        let corner = Tile::under(least).max_each(low).min_each(high);
        let share = share_within(corner, corner.step([7, 7]).min_each(high));
        if share < 1.0 {
            return share;
        }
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
    use crate::land::terrain::Raster;

    #[test]
    fn a_line_a_hair_from_an_edge_needs_both_sides_open() {
        let open = TileSet::of(&Raster::filled(30, 30, ()), |tile, ()| tile != Tile::new(25, 25));
        let on_edge = 25.0;
        let just_off = 25_f32.next_down();
        assert!(!is_clear(&open, Vector::new(21.5, 0.0, on_edge), Vector::new(27.5, 0.0, just_off)));
        assert!(!is_clear(&open, Vector::new(on_edge, 0.0, 21.5), Vector::new(just_off, 0.0, 27.5)));
        assert!(is_clear(&open, Vector::new(21.5, 0.0, on_edge), Vector::new(27.5, 0.0, 24.5)));
    }
}
