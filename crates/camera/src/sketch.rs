//! A model as plain coloured triangles, for those who draw it elsewhere.

use ecotone_contract::internal::Appearance;
use glam::Vec3A;

use crate::{
    CameraError,
    colour::{pack, unpack},
    model::{ModelLibrary, Role},
};

const MAX_TRIANGLES: usize = 8192;
/// The share of a texture's side whose mean colours a corner.
const FOOTPRINT: f32 = 0.05;

/// A model at its final size, simplified if it is large.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sketch {
    /// What always looks the same.
    pub plain: Vec<Corner>,
    /// What takes an avatar's colour.
    pub paint: Vec<Corner>,
    /// What shows an avatar's label and text.
    pub screen: Vec<Corner>,
}

/// A position, and its red, green and blue. Three make a triangle.
pub type Corner = ([f32; 3], [u8; 3]);

impl Sketch {
    /// Loads the model afresh.
    pub fn of(appearance: &Appearance) -> Result<Self, CameraError> {
        let mut sketch = Self::default();
        let Some(model) = ModelLibrary::default().of(appearance)? else { return Ok(sketch) };
        let mut pieces = Vec::new();
        for tolerance in
            [f32::INFINITY, 256.0, 128.0, 64.0, 32.0, 16.0, 8.0].map(|cells| 1.01 * model.radius / cells)
        {
            pieces.clear();
            model.mesh(tolerance).each_triangle(|triangle, corners| pieces.push((triangle, corners)));
            if pieces.len() <= MAX_TRIANGLES {
                break;
            }
        }
        let stride = pieces.len().div_ceil(MAX_TRIANGLES).max(1);
        for (triangle, corners) in pieces.into_iter().step_by(stride) {
            let triangle = &model.triangles[triangle as usize];
            let material = model.material(triangle);
            let part = match material.role {
                Role::Plain => &mut sketch.plain,
                Role::Paint => &mut sketch.paint,
                Role::Screen => &mut sketch.screen,
            };
            part.extend(corners.into_iter().zip(model.vertices_of(triangle)).map(|(position, vertex)| {
                let texel = material
                    .base_texture
                    .as_ref()
                    .map(|base_texture| unpack(base_texture.sample(vertex.uv, FOOTPRINT)));
                let [red, green, blue, _] =
                    pack(material.colour * vertex.colour() * texel.unwrap_or(Vec3A::ONE)).to_le_bytes();
                ((position * appearance.scale).to_array(), [red, green, blue])
            }));
        }
        Ok(sketch)
    }
}
