//! A model as it is read: triangles in the world's left-handed frame.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3A};

use crate::{
    bounds::Bounds,
    colour::unpack,
    math::clamp_or_low,
    texture::{Texture, Wrap},
};

#[derive(Default)]
pub(crate) struct Shape {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) triangles: Vec<Triangle>,
    pub(crate) materials: Vec<Material>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Vertex {
    pub(crate) position: Vec3,
    /// Zero where the triangles are flat.
    pub(crate) normal: Vec3,
    /// A packed colour that multiplies the material's.
    pub(crate) tint: u32,
    /// The texture coordinates.
    pub(crate) uv: Vec2,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    /// Clockwise from the front.
    pub(crate) corners: [u32; 3],
    pub(crate) material: u16,
    pub(crate) normal: Vec3,
    /// The tint of its vertices, if the triangle looks the same all over.
    pub(crate) tint: Option<u32>,
    /// The share of a texture's side that a length of 1 covers.
    pub(crate) uv_density: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    Paint,
    Screen,
}

pub(crate) struct Material {
    pub(crate) role: Role,
    pub(crate) colour: Vec3A,
    pub(crate) base_texture: Option<TextureBinding>,
    pub(crate) is_two_sided: bool,
    /// Where the texture's opacity is below this, there is a hole.
    pub(crate) cutoff: Option<f32>,
}

pub(crate) struct TextureBinding {
    pub(crate) texture: Arc<Texture>,
    pub(crate) wrap: [Wrap; 2],
}

impl Shape {
    /// Adds a triangle, unless it has no area.
    pub(crate) fn add(&mut self, corners: [u32; 3], material: u16) {
        let [a, b, c] = corners.map(|corner| self.vertices[corner as usize]);
        let cross = (b.position - a.position).cross(c.position - a.position);
        let Some(normal) = cross.try_normalize() else { return };
        let is_like = |vertex: &Vertex| {
            vertex.tint == a.tint && (vertex.normal == Vec3::ZERO || vertex.normal.dot(normal) > 0.999)
        };
        let is_even =
            self.materials[usize::from(material)].base_texture.is_none() && [a, b, c].iter().all(is_like);
        let uv_density = ((b.uv - a.uv).perp_dot(c.uv - a.uv).abs() / cross.length()).sqrt();
        self.triangles.push(Triangle {
            corners,
            material,
            normal,
            tint: is_even.then_some(a.tint),
            uv_density,
        });
    }

    pub(crate) fn positions(&self, triangle: &Triangle) -> [Vec3; 3] {
        triangle.corners.map(|corner| self.vertices[corner as usize].position)
    }

    fn is_screen(&self, triangle: &Triangle) -> bool {
        self.materials[usize::from(triangle.material)].role == Role::Screen
    }

    /// Gives a screen that has no texture coordinates some, so that writing fills it and is upright on each side.
    pub(super) fn map_bare_screens(&mut self) {
        let screens = || self.triangles.iter().filter(|triangle| self.is_screen(triangle));
        if screens().any(|triangle| triangle.uv_density > 0.0) {
            return;
        }
        let bounds = Bounds::of(screens().flat_map(|triangle| self.positions(triangle)));
        let (centre, half) = (Vec3::from(bounds.centre()), Vec3::from(bounds.half()));
        let (bare, others) =
            self.triangles.iter().partition::<Vec<Triangle>, _>(|triangle| self.is_screen(triangle));
        self.triangles = others;
        for triangle in bare {
            let right = triangle.normal.cross(Vec3::Y).normalize_or(Vec3::X);
            let down = triangle.normal.cross(right);
            let corners = triangle.corners.map(|corner| {
                let vertex = self.vertices[corner as usize];
                let along =
                    |axis: Vec3| 0.5 + 0.5 * (vertex.position - centre).dot(axis) / half.dot(axis.abs());
                self.vertices.push(Vertex { uv: Vec2::new(along(right), along(down)), ..vertex });
                self.vertices.len() as u32 - 1
            });
            self.add(corners, triangle.material);
        }
    }

    /// The width of the screen over its height, judged by its largest triangle.
    pub(super) fn screen_aspect(&self) -> f32 {
        let measure = |triangle: &Triangle| {
            let [a, b, c] = triangle.corners.map(|corner| self.vertices[corner as usize]);
            let (one, other) = (b.position - a.position, c.position - a.position);
            let (first, second) = (b.uv - a.uv, c.uv - a.uv);
            let (across, down) = (one * second.y - other * first.y, other * first.x - one * second.x);
            (one.cross(other).length(), across.length() / down.length())
        };
        let screens = self.triangles.iter().filter(|triangle| self.is_screen(triangle));
        screens
            .map(measure)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(1.0, |(_, aspect)| clamp_or_low(aspect, 0.05, 20.0))
    }
}

impl Vertex {
    #[inline]
    pub(crate) fn colour(&self) -> Vec3A {
        unpack(self.tint)
    }

    #[inline]
    pub(crate) fn normal_on(&self, triangle: &Triangle) -> Vec3A {
        (if self.normal == Vec3::ZERO { triangle.normal } else { self.normal }).into()
    }
}

impl Material {
    #[inline]
    pub(crate) fn colour_with(&self, paint: Option<Vec3A>) -> Vec3A {
        paint.filter(|_| self.role == Role::Paint).unwrap_or(self.colour)
    }
}

impl TextureBinding {
    /// The packed colour of a pixel that covers `footprint` of the texture's side.
    #[inline]
    pub(crate) fn sample(&self, uv: Vec2, footprint: f32) -> u32 {
        self.texture.sample(uv, self.texture.level(footprint), self.wrap)
    }
}
