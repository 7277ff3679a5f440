//! A model, ready to draw.

mod library;
mod mesh;
mod shape;
mod simplify;
mod sprite;

use std::sync::OnceLock;

use glam::{Mat3A, Vec2, Vec3A};

use self::sprite::Sprite;
pub(crate) use self::{
    library::ModelLibrary,
    mesh::Mesh,
    shape::{Material, Role, Shape, TextureBinding, Triangle, Vertex},
    sprite::SPRITE_SIDE,
};
use crate::bounds::Bounds;

pub(crate) struct Model {
    pub(crate) triangles: Vec<Triangle>,
    vertices: Vec<Vertex>,
    materials: Vec<Material>,
    /// The full mesh, and then ever simpler ones.
    meshes: Vec<Mesh>,
    /// Each is made when the model is first seen from far away in its direction.
    sprites: Vec<OnceLock<Sprite>>,
    pub(crate) bounds: Bounds,
    /// The radius of the bounding sphere about the centre of `bounds`.
    pub(crate) radius: f32,
    /// The width of its screen over the height.
    pub(crate) screen_aspect: f32,
}

impl Model {
    /// The shape must have a triangle.
    fn new(mut shape: Shape) -> Self {
        shape.map_bare_screens();
        let positions = || shape.triangles.iter().flat_map(|triangle| shape.positions(triangle));
        let bounds = Bounds::of(positions());
        let radius = positions().map(|point| bounds.centre().distance(point.into())).fold(0.0, f32::max);
        Self {
            meshes: simplify::meshes(&shape, &bounds, radius),
            sprites: (0..sprite::VIEWS).map(|_| OnceLock::new()).collect(),
            bounds,
            radius,
            screen_aspect: shape.screen_aspect(),
            triangles: shape.triangles,
            vertices: shape.vertices,
            materials: shape.materials,
        }
    }

    /// The simplest mesh whose corners have moved by about `tolerance` at most.
    pub(crate) fn mesh(&self, tolerance: f32) -> &Mesh {
        self.meshes.iter().rfind(|mesh| mesh.error <= tolerance).unwrap_or(&self.meshes[0])
    }

    /// The sprite of the model seen along `ahead`, and the directions of the sprite's columns, rows and depth.
    #[inline]
    pub(crate) fn sprite(&self, ahead: Vec3A) -> (&Sprite, Mat3A) {
        let axes = sprite::axes(ahead);
        let view = sprite::view(&axes);
        (self.sprites[view].get_or_init(|| Sprite::new(self, view)), axes)
    }

    #[inline]
    pub(crate) fn material(&self, triangle: &Triangle) -> &Material {
        &self.materials[usize::from(triangle.material)]
    }

    #[inline]
    pub(crate) fn vertices_of(&self, triangle: &Triangle) -> [&Vertex; 3] {
        triangle.corners.map(|corner| &self.vertices[corner as usize])
    }

    /// The packed colour of a triangle's texture, if it has one, where its corners have these weights.
    #[inline]
    fn texel(&self, triangle: &Triangle, weights: Vec3A, footprint: f32) -> Option<u32> {
        let [a, b, c]: [Vec2; 3] = self.vertices_of(triangle).map(|vertex| vertex.uv);
        let base_texture = self.material(triangle).base_texture.as_ref()?;
        Some(base_texture.sample(a * weights.x + b * weights.y + c * weights.z, footprint))
    }

    /// False at a hole in a texture.
    #[inline]
    pub(crate) fn is_solid(&self, triangle: &Triangle, weights: Vec3A, footprint: f32) -> bool {
        self.material(triangle).cutoff.is_none_or(|cutoff| {
            self.texel(triangle, weights, footprint)
                .is_none_or(|texel| (texel >> 24) as f32 >= cutoff * 255.0)
        })
    }
}
