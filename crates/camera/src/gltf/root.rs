//! The parts of a model's JSON that are drawn. The `gltf` crate's own root also parses animations, skins and cameras,
//! and demands fields that the specification leaves optional.

use gltf::json::{self, Index, buffer::View, texture::Sampler};
use serde::Deserialize;

use super::Result;

const IMPLEMENTED_EXTENSIONS: [&str; 3] =
    ["KHR_materials_pbrSpecularGlossiness", "KHR_mesh_quantization", "KHR_texture_transform"];
/// How the names of extensions start without which a model is shaded differently or stands still, but has its shape.
const COSMETIC_EXTENSIONS: [&str; 3] = ["KHR_animation_pointer", "KHR_lights_punctual", "KHR_materials_"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Root {
    asset: Option<json::Asset>,
    extensions_required: Vec<String>,
    pub(super) accessors: Vec<json::Accessor>,
    pub(super) buffers: Vec<json::Buffer>,
    pub(super) buffer_views: Vec<View>,
    pub(super) images: Vec<json::Image>,
    pub(super) materials: Vec<json::Material>,
    pub(super) meshes: Vec<json::Mesh>,
    pub(super) nodes: Vec<json::Node>,
    pub(super) samplers: Vec<Sampler>,
    pub(super) scene: Option<Index<Scene>>,
    pub(super) scenes: Vec<Scene>,
    pub(super) textures: Vec<TextureJson>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub(super) nodes: Vec<Index<json::Node>>,
}

#[derive(Deserialize)]
pub(super) struct TextureJson {
    pub(super) sampler: Option<Index<Sampler>>,
    pub(super) source: Option<Index<json::Image>>,
}

impl Root {
    pub(super) fn parse(json: &[u8]) -> Result<Self> {
        let root: Self =
            serde_json::from_slice(json).map_err(|error| format!("it is not glTF 2.0: {error}"))?;
        let asset = root.asset.as_ref().ok_or("it is not glTF 2.0: it has no `asset`")?;
        if !asset.version.starts_with("2.") {
            return Err(format!("it is glTF {:.20}, and only 2.0 is supported", asset.version));
        }
        if let Some(version) = asset.min_version.as_ref().filter(|&version| version != "2.0") {
            return Err(format!("it needs glTF {version:.20}, and only 2.0 is supported"));
        }
        let is_cosmetic = |name: &str| COSMETIC_EXTENSIONS.iter().any(|start| name.starts_with(start));
        if let Some(name) = root.unimplemented_extensions().find(|name| !is_cosmetic(name)) {
            return Err(format!(
                "it needs the extension {name:.80}, which is not supported; export it without that"
            ));
        }
        Ok(root)
    }

    /// The extensions that the model requires and this reader does not implement.
    pub(super) fn unimplemented_extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions_required
            .iter()
            .map(String::as_str)
            .filter(|name| !IMPLEMENTED_EXTENSIONS.contains(name))
    }
}
