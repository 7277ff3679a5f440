//! The second pass: gives each pixel its colour.

use std::sync::Arc;

use ecotone_contract::internal::Scenery;
use glam::{Mat3A, Vec3A};

use crate::{
    colour::{pack, unpack},
    draw::Sphere,
    frame::{Frame, Pattern, ShadedTriangle, Shading, WATER},
    land::{GroundShader, Land},
    shadow::ShadowMap,
    texture::Texture,
    texture_cache::FruitTextureCache,
};

/// A fruit that is narrower, in pixels, shows its folder's first picture, so that a wide view reads few files.
const TINY_FRUIT: f32 = 3.0;

/// What pixels take their colours from, besides the frame.
pub(crate) struct ShadingInputs<'a> {
    pub(crate) land: &'a Land,
    pub(crate) shadows: Option<&'a ShadowMap>,
    pub(crate) texture_cache: &'a FruitTextureCache,
    pub(crate) scenery: &'a Scenery,
}

impl ShadingInputs<'_> {
    /// A fruit's texture, and the mip level to use.
    fn fruit_texture(&self, sphere: &Sphere) -> (Arc<Texture>, usize) {
        let picture = self.scenery.picture_of(sphere.object, sphere.fruit);
        let picture = picture.map(|(set, file)| (set, if sphere.pixels < TINY_FRUIT { 0 } else { file }));
        let texture = self.texture_cache.get(self.scenery, picture, sphere.pixels);
        let level = texture.level(1.0 / sphere.pixels);
        (texture, level)
    }
}

/// The packed colours, row by row. Pixels of a flat world that turn out to be water are given that face.
pub(crate) fn colours(frame: &mut Frame, inputs: &ShadingInputs) -> Vec<u32> {
    let Frame { lens, lighting, canvas, faces, shaded_triangles, spheres, screen_texts, .. } = frame;
    let mut ground_shader = GroundShader::new(inputs.land, lighting, lens);
    let mut fruit_textures = vec![None; spheres.len()];
    let mut colours = vec![0; lens.width * lens.height];
    for (row, line) in colours.chunks_exact_mut(lens.width).enumerate() {
        for (column, packed) in line.iter_mut().enumerate() {
            let pixel = row * lens.width + column;
            let shading = faces[canvas.face(pixel)].shading;
            if let Shading::Flat(flat) = shading {
                *packed = flat;
                continue;
            }
            let ray = lens.ray(column, row);
            let nearness = canvas.nearness(pixel);
            let depth = 1.0 / nearness;
            let offset = ray * depth;
            let colour = match shading {
                Shading::Sky | Shading::Flat(_) => {
                    *packed = pack(lighting.sky(ray));
                    continue;
                }
                Shading::Ground => {
                    let shadow = inputs.shadows.map_or(0.0, |shadow_map| shadow_map.shade(offset));
                    ground_shader.ground(offset, depth, shadow).unwrap_or_else(|| {
                        canvas.set(pixel, nearness, WATER);
                        ground_shader.water(offset, depth)
                    })
                }
                Shading::Water => ground_shader.water(offset, depth),
                Shading::Sphere(sphere) => {
                    let cached = &mut fruit_textures[sphere as usize];
                    let sphere = &spheres[sphere as usize];
                    let (texture, level) = cached.get_or_insert_with(|| inputs.fruit_texture(sphere));
                    sphere.colour(offset, texture, *level, lighting)
                }
                Shading::ShadedTriangle(shaded_triangle) => {
                    let ShadedTriangle { weights, colours: [a, b, c], uvs, footprint, pattern } =
                        &shaded_triangles[shaded_triangle as usize];
                    let weights = weights.at(column, row);
                    let uv = uvs[0] * weights.x + uvs[1] * weights.y + uvs[2] * weights.z;
                    let pattern = match pattern {
                        Pattern::None => Vec3A::ONE,
                        Pattern::Texture(base_texture) => unpack(base_texture.sample(uv, footprint * depth)),
                        Pattern::ScreenText(screen_text) => {
                            screen_texts[*screen_text].colour(uv, footprint * depth)
                        }
                    };
                    Mat3A::from_cols(*a, *b, *c) * weights * pattern
                }
            };
            *packed = pack(lighting.hazed(colour, depth));
        }
    }
    colours
}
