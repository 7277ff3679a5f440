//! A small picture of a model, with depths and normals, that stands in for it far away. It costs by the pixel, and
//! keeps the thin parts that a simplified mesh would lose.

use glam::{Mat3A, Vec3A};

use super::Model;
use crate::{
    canvas::Canvas,
    colour::{pack, unpack},
    draw::Barycentric,
};

/// The texels along a sprite's side, which spans the model's bounding sphere.
pub(crate) const SPRITE_SIDE: usize = 24;
/// Views in a quarter turn, and from level to overhead.
const TURNS: usize = 6;
const TILTS: usize = 4;
pub(super) const VIEWS: usize = 4 * TURNS * (2 * TILTS + 1);

pub(crate) struct Sprite(Vec<Option<SpriteTexel>>);

#[derive(Clone, Copy)]
pub(crate) struct SpriteTexel {
    /// A colour that multiplies the material's.
    tint: [u8; 3],
    normal: [i8; 3],
    depth: i8,
    material: u16,
}

/// Right, down and ahead for an upright eye that looks along `ahead`.
#[inline]
pub(super) fn axes(ahead: Vec3A) -> Mat3A {
    let ahead = ahead.normalize_or(Vec3A::Z);
    let right = Vec3A::new(ahead.z, 0.0, -ahead.x).normalize_or(Vec3A::X);
    Mat3A::from_cols(right, right.cross(ahead), ahead)
}

/// The number of the nearest view. Views are evenly spaced round a diamond, which needs no trigonometry.
#[inline]
pub(super) fn view(axes: &Mat3A) -> usize {
    let (east, north) = (-axes.x_axis.z, axes.x_axis.x);
    let share = north / (east.abs() + north.abs());
    let quarters = if east >= 0.0 { 1.0 - share } else { 3.0 + share };
    let turn = (quarters * TURNS as f32 + 0.5) as u32 as usize % (4 * TURNS);
    let tilt = (((axes.z_axis.y + 1.0) * TILTS as f32 + 0.5) as u32 as usize).min(2 * TILTS);
    tilt * 4 * TURNS + turn
}

/// The direction in which a view looks.
fn ahead(view: usize) -> Vec3A {
    let up = ((view / (4 * TURNS)) as f32 / TILTS as f32 - 1.0).clamp(-0.97, 0.97);
    let quarters = (view % (4 * TURNS)) as f32 / TURNS as f32;
    let north = (quarters - 2.0).abs() - 1.0;
    let east = (1.0 - north.abs()).copysign(2.0 - quarters);
    Vec3A::new(east, 0.0, north).normalize() * (1.0 - up * up).sqrt() + Vec3A::Y * up
}

impl Sprite {
    pub(super) fn new(model: &Model, view: usize) -> Self {
        let axes = axes(ahead(view));
        let half = SPRITE_SIDE as f32 / 2.0;
        let texel_size = model.radius / half;
        let flatten = |point: Vec3A| {
            let at = axes.transpose() * (point - model.bounds.centre()) / model.radius;
            at * Vec3A::new(half, half, -1.0) + Vec3A::new(half - 0.5, half - 0.5, 0.0)
        };
        let mut canvas = Canvas::new(SPRITE_SIDE, SPRITE_SIDE, f32::MIN);
        let mut drawn = Vec::new();
        model.mesh(texel_size / 4.0).each_triangle(|number, corners| {
            let triangle = &model.triangles[number as usize];
            let corners = corners.map(flatten);
            let weights = Barycentric::new(corners.map(|corner| corner.with_z(1.0)));
            let is_front = axes.z_axis.dot(triangle.normal.into()) < 0.0;
            let is_solid =
                |x, y| model.is_solid(triangle, weights.at(x, y), triangle.uv_density * texel_size);
            if (is_front || model.material(triangle).is_two_sided)
                && canvas.fill_where(corners, drawn.len() + 1, &is_solid)
            {
                drawn.push((triangle, weights, if is_front { 127.0 } else { -127.0 }));
            }
        });
        let texel_at = |pixel: usize| {
            let (triangle, weights, side) = &drawn[canvas.face(pixel).checked_sub(1)?];
            let weights = weights.at(pixel % SPRITE_SIDE, pixel / SPRITE_SIDE);
            let [a, b, c] = model.vertices_of(triangle).map(|vertex| vertex.colour());
            let texel =
                model.texel(triangle, weights, triangle.uv_density * texel_size).map_or(Vec3A::ONE, unpack);
            let [red, green, blue, _] = pack(Mat3A::from_cols(a, b, c) * weights * texel).to_le_bytes();
            Some(SpriteTexel {
                tint: [red, green, blue],
                normal: (triangle.normal * *side).to_array().map(|part| part as i8),
                depth: (canvas.nearness(pixel) * -127.0) as i8,
                material: triangle.material,
            })
        };
        Self((0..SPRITE_SIDE * SPRITE_SIDE).map(texel_at).collect())
    }

    #[inline]
    pub(crate) fn texel(&self, x: f32, y: f32) -> Option<&SpriteTexel> {
        let is_inside = |at: f32| (at >= 0.0) & (at < SPRITE_SIDE as f32);
        if !(is_inside(x) & is_inside(y)) {
            return None;
        }
        self.0[y as i32 as usize * SPRITE_SIDE + x as i32 as usize].as_ref()
    }
}

impl SpriteTexel {
    /// The depth beyond the model's centre, in radii.
    #[inline]
    pub(crate) fn depth(&self) -> f32 {
        f32::from(self.depth) * (1.0 / 127.0)
    }

    #[inline]
    pub(crate) fn normal(&self) -> Vec3A {
        Vec3A::from(self.normal.map(f32::from)) * (1.0 / 127.0)
    }

    #[inline]
    pub(crate) fn colour(&self, model: &Model, paint: Option<Vec3A>) -> Vec3A {
        let base = model.materials[usize::from(self.material)].colour_with(paint);
        base * Vec3A::from(self.tint.map(f32::from)) * (1.0 / 255.0)
    }
}

#[cfg(test)]
mod tests {
    use super::{VIEWS, ahead, axes, view};

    #[test]
    fn each_view_is_the_nearest_to_its_own_direction() {
        assert!((0..VIEWS).all(|number| view(&axes(ahead(number))) == number));
    }
}
