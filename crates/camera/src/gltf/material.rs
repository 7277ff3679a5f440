//! A model's materials and textures. Only those that it uses are read.

use std::sync::Arc;

use glam::{Affine2, Vec3A};
use gltf::json::{
    self, Index,
    material::AlphaMode,
    texture::{Info, WrappingMode},
    validation::Checked,
};
use rustc_hash::FxHashMap;

use super::{
    Result,
    document::{Document, item},
};
use crate::{
    colour::from_linear,
    decode::Image,
    model::{Material, Role, Shape, TextureBinding},
    texture::{Texture, Wrap},
};

const MAX_IMAGES: usize = 256;
/// The more textures a model has, the smaller each is kept, so that they take at most about 22 MB.
const SIDES: [(usize, usize); 4] = [(4, 1024), (16, 512), (64, 256), (usize::MAX, 128)];
/// Nothing is blended: a material that is more see-through than this is left out, and any other is solid.
const BLEND_CUTOFF: f32 = 0.5;

/// The names of the materials that an avatar changes.
#[derive(Clone, Copy)]
pub(crate) struct Roles<'a> {
    pub(crate) paint: &'a str,
    pub(crate) screen: &'a str,
}

#[derive(Clone, Copy)]
pub(super) struct MaterialUse {
    /// The index in the shape's materials.
    pub(super) material_index: u16,
    /// The set of texture coordinates that it takes.
    pub(super) coordinates: u32,
    /// The transform from those coordinates to the texture's.
    pub(super) mapping: Affine2,
}

pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    roles: Roles<'a>,
    used: FxHashMap<Option<usize>, Option<MaterialUse>>,
    textures: FxHashMap<usize, Arc<Texture>>,
    longest_side: usize,
}

impl<'a> Materials<'a> {
    pub(super) fn new(document: &'a Document<'a>, roles: Roles<'a>) -> Self {
        let root = &document.root;
        let textured = root.materials.iter().filter(|material| base_colour(material).1.is_some());
        let count = textured.count().min(root.images.len());
        let longest_side = SIDES.iter().find(|(most, _)| count <= *most).map_or(1, |(_, side)| *side);
        Self { document, roles, used: FxHashMap::default(), textures: FxHashMap::default(), longest_side }
    }

    /// Adds a material to the shape when it is first used. Returns `None` for an invisible material.
    pub(super) fn get(
        &mut self,
        index: Option<Index<json::Material>>,
        shape: &mut Shape,
    ) -> Result<Option<MaterialUse>> {
        let key = index.map(|index| index.value());
        if let Some(used) = self.used.get(&key) {
            return Ok(*used);
        }
        let default = json::Material::default();
        let source =
            index.map_or(Ok(&default), |index| item(&self.document.root.materials, index, "material"))?;
        let ([red, green, blue, opacity], texture) = base_colour(source);
        let cutoff = match source.alpha_mode {
            Checked::Valid(AlphaMode::Mask) => Some(source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
            Checked::Valid(AlphaMode::Blend) => Some(BLEND_CUTOFF),
            _ => None,
        };
        let mut used = None;
        if !cutoff.is_some_and(|cutoff| opacity < cutoff) {
            let material_index = u16::try_from(shape.materials.len())
                .map_err(|_| "the model has more than 65536 materials")?;
            let role = match source.name.as_deref() {
                Some("") | None => Role::Plain,
                Some(name) if name == self.roles.screen => Role::Screen,
                Some(name) if name == self.roles.paint => Role::Paint,
                Some(_) => Role::Plain,
            };
            let (coordinates, mapping) = match texture {
                None => (0, Affine2::IDENTITY),
                // Text fills a screen, wherever the material's own texture lies.
                Some(texture) if matches!(role, Role::Screen) => (texture.tex_coord, Affine2::IDENTITY),
                Some(texture) => placement(texture),
            };
            used = Some(MaterialUse { material_index, coordinates, mapping });
            let base_texture = match texture {
                Some(texture) => self.base_texture(texture.index)?,
                None => None,
            };
            shape.materials.push(Material {
                role,
                colour: from_linear(Vec3A::new(red, green, blue)),
                is_two_sided: source.double_sided,
                cutoff: cutoff.filter(|_| base_texture.is_some()).map(|cutoff| cutoff / opacity),
                base_texture,
            });
        }
        self.used.insert(key, used);
        Ok(used)
    }

    /// Returns `None` if the texture names no image.
    fn base_texture(&mut self, index: Index<json::Texture>) -> Result<Option<TextureBinding>> {
        let root = &self.document.root;
        let texture = item(&root.textures, Index::new(index.value() as u32), "texture")?;
        let Some(source) = texture.source else { return Ok(None) };
        let sampler = texture.sampler.map(|sampler| item(&root.samplers, sampler, "sampler")).transpose()?;
        let wrap = sampler.map(|sampler| {
            [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            })
        });
        if !self.textures.contains_key(&source.value()) {
            if self.textures.len() == MAX_IMAGES {
                return Err(format!("the model has more than {MAX_IMAGES} textures"));
            }
            let image = self
                .image(item(&root.images, source, "image")?)
                .map_err(|cause| format!("image {source}: {cause}"))?;
            self.textures.insert(source.value(), Arc::new(Texture::new(&image, self.longest_side)));
        }
        Ok(Some(TextureBinding {
            texture: self.textures[&source.value()].clone(),
            wrap: wrap.unwrap_or_default(),
        }))
    }

    fn image(&self, image: &json::Image) -> Result<Image> {
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => Image::decode(self.document.view(view)?.0),
            (None, Some(uri)) => Image::decode(&self.document.fetch(uri)?),
            (None, None) => Err("it has no data".into()),
        }
    }
}

/// A material's linear colour with its opacity, and the texture that multiplies them. Where a material has
/// `KHR_materials_pbrSpecularGlossiness`, its own base colour is only a fallback.
fn base_colour(material: &json::Material) -> ([f32; 4], Option<&Info>) {
    let own = &material.pbr_metallic_roughness;
    match material.extensions.as_ref().and_then(|all| all.pbr_specular_glossiness.as_ref()) {
        Some(glossy) => (glossy.diffuse_factor.0, glossy.diffuse_texture.as_ref()),
        None => (own.base_color_factor.0, own.base_color_texture.as_ref()),
    }
}

/// The set of coordinates that a texture takes, and its `KHR_texture_transform`.
fn placement(texture: &Info) -> (u32, Affine2) {
    let Some(transform) = texture.extensions.as_ref().and_then(|all| all.texture_transform.as_ref()) else {
        return (texture.tex_coord, Affine2::IDENTITY);
    };
    // The rotation is anticlockwise in a picture whose second axis points down.
    let mapping = Affine2::from_scale_angle_translation(
        transform.scale.0.into(),
        -transform.rotation.0,
        transform.offset.0.into(),
    );
    (transform.tex_coord.unwrap_or(texture.tex_coord), mapping)
}
