//! The colours of ground and water.

use ecotone_contract::internal::TileView;
use glam::Vec3A;

use super::Land;
use crate::{
    colour::hex,
    lens::Lens,
    light::Lighting,
    math::{clamp_or_low, floor_and_fraction, lerp},
    noise::noise,
};

/// Two shades for each class of tile. The first is for the bed of the water.
const SHADES: [[Vec3A; 2]; 5] = [
    [hex(0xc9b07c), hex(0xd2b983)],
    [hex(0xe0cd9a), hex(0xebdaa8)],
    [hex(0x5a9440), hex(0x8aac50)],
    [hex(0x80786f), hex(0xa99d8b)],
    [hex(0xe8eef6), hex(0xf8fbff)],
];
const PLAIN: TileView = TileView { height: 0, class: 2, cover: 0 };
const SEA: TileView = TileView { height: 0, class: 0, cover: 0 };

/// Colours the ground and water of one picture. Neighbouring pixels mostly lie in the same cell, so the last cell is
/// cached.
pub(crate) struct GroundShader<'a> {
    land: &'a Land,
    lighting: &'a Lighting,
    /// The eye's offset from the middle of the first tile, or from its corner if the tiles have sharp edges.
    eye: Vec3A,
    per_pixel: f32,
    level_light: [Vec3A; 2],
    cell: GroundCell,
}

/// The square between the middles of four tiles, or one tile if they have sharp edges.
#[derive(Default)]
struct GroundCell {
    at: Option<(i32, i32)>,
    /// South-west, south-east, north-west and north-east.
    colours: [Vec3A; 4],
    heights: [f32; 4],
    is_water: bool,
    /// In the open, and in shadow.
    light: [Vec3A; 2],
}

impl<'a> GroundShader<'a> {
    pub(crate) fn new(land: &'a Land, lighting: &'a Lighting, lens: &Lens) -> Self {
        let shift = if land.is_flat || land.is_stepped { 0.0 } else { 0.5 };
        Self {
            land,
            lighting,
            eye: lens.eye - land.origin - Vec3A::new(shift, 0.0, shift),
            per_pixel: 1.0 / lens.focal,
            level_light: lighting.on_ground(Vec3A::Y),
            cell: GroundCell::default(),
        }
    }

    /// The colour of the ground at an offset from the eye, or `None` on a water tile of a flat world.
    #[inline]
    pub(crate) fn ground(&mut self, offset: Vec3A, depth: f32, shadow: f32) -> Option<Vec3A> {
        let at = self.eye + offset;
        let (east, north) = self.cache_cell(at);
        let GroundCell { colours: [a, b, c, d], light: [open, shaded], is_water, .. } = self.cell;
        if is_water {
            return None;
        }
        // Each grain fades before it gets smaller than a pixel, which is long when the ground is seen at a slant.
        let size = depth * self.per_pixel * clamp_or_low(depth / offset.y.abs(), 1.0, 16.0).sqrt();
        let mut grain = 1.0;
        if size < 0.5 {
            grain += noise(at.x * 2.1 + at.z * 0.9, at.z * 2.1 - at.x * 0.9) * (0.5 - size) * 0.11;
        }
        if size < 0.08 {
            grain += noise(at.x * 13.0 - at.z * 6.0, at.z * 13.0 + at.x * 6.0) * (0.08 - size) * 1.1;
        }
        Some(a.lerp(b, east).lerp(c.lerp(d, east), north) * open.lerp(shaded, shadow) * grain)
    }

    #[inline]
    pub(crate) fn water(&mut self, offset: Vec3A, depth: f32) -> Vec3A {
        let at = self.eye + offset;
        let (east, north) = self.cache_cell(at);
        let [a, b, c, d] = self.cell.heights;
        let deep = if self.land.is_flat {
            1.0
        } else {
            self.land.water_level - lerp(lerp(a, b, east), lerp(c, d, east), north)
        };
        let body = hex(0x5cc8c8)
            .lerp(hex(0x2379b0), clamp_or_low(deep / self.land.water_level.clamp(0.1, 2.0), 0.0, 1.0));
        let ripple =
            noise(at.x * 1.3, at.z * 2.9) * clamp_or_low(1.0 - depth * self.per_pixel * 4.0, 0.0, 1.0);
        let grazing = 1.0 - clamp_or_low(offset.y.abs() / offset.length() + ripple * 0.05, 0.0, 1.0);
        (body * self.level_light[0]).lerp(self.lighting.horizon(), 0.04 + 0.45 * grazing.powi(4))
    }

    /// Caches the cell of a point, and returns where in the cell the point is.
    #[inline]
    fn cache_cell(&mut self, at: Vec3A) -> (f32, f32) {
        let (column, east) = floor_and_fraction(clamp_or_low(at.x, -4e6, 4e6));
        let (row, north) = floor_and_fraction(clamp_or_low(at.z, -4e6, 4e6));
        if self.cell.at != Some((column, row)) {
            self.cell = self.cell_at(column, row);
        }
        (east, north)
    }

    fn cell_at(&self, column: i32, row: i32) -> GroundCell {
        let land = self.land;
        let tile = |column: i32, row: i32| {
            let is_on_map = (column as u32 as usize) < land.width && (row as u32 as usize) < land.depth;
            match (is_on_map, land.is_flat) {
                (true, _) => land.ground.tile(column as usize, row as usize),
                (false, true) => PLAIN,
                (false, false) => SEA,
            }
        };
        let own = tile(column, row);
        let is_sharp = land.is_flat || land.is_stepped;
        let tiles = if is_sharp {
            [own; 4]
        } else {
            [own, tile(column + 1, row), tile(column, row + 1), tile(column + 1, row + 1)]
        };
        let colour = |corner: usize| {
            let [dark, pale] = SHADES[usize::from(tiles[corner].class).min(SHADES.len() - 1)];
            let (x, z) = ((column + corner as i32 % 2) as f32, (row + corner as i32 / 2) as f32);
            dark.lerp(pale, 0.5 + 0.5 * noise(x * 0.17, z * 0.17))
        };
        let heights @ [a, b, c, d] = tiles.map(|tile| f32::from(tile.height) * TileView::HEIGHT_UNIT);
        let normal = Vec3A::new(a + c - b - d, 2.0, a + b - c - d);
        GroundCell {
            at: Some((column, row)),
            colours: [colour(0), colour(1), colour(2), colour(3)],
            heights,
            is_water: land.is_flat && own.class == 0,
            light: if normal.x == 0.0 && normal.z == 0.0 {
                self.level_light
            } else {
                self.lighting.on_ground(normal.normalize())
            },
        }
    }
}
