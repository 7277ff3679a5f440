//! A user's model, in each of glTF's three packings.

use std::{fs, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use ecotone_camera::Shot;
use serde_json::{Value, json};

use crate::{
    photo::{Photo, quarters},
    scene::{LAWN, TestScene, shot},
};

/// A square of side 2 that stands on the origin and faces +z, with a picture on it.
#[derive(Clone)]
pub struct Panel {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Panel {
    pub fn new() -> Self {
        Self::showing(&quarters(32, 32))
    }

    pub fn showing(picture: &[u8]) -> Self {
        let positions = [-1., 0., 0., 1., 0., 0., 1., 2., 0., -1., 2., 0.].map(f32::to_le_bytes);
        let places = [0., 1., 1., 1., 1., 0., 0., 0.].map(f32::to_le_bytes);
        let indices = [0, 1, 2, 0, 2, 3].map(u16::to_le_bytes);
        let greens = [[0, 255, 0, 255]; 4];
        let parts = [
            positions.as_flattened(),
            places.as_flattened(),
            indices.as_flattened(),
            greens.as_flattened(),
            picture,
        ];
        let views: Vec<_> = (0..parts.len())
            .map(|n| json!({"buffer": 0, "byteOffset": parts[..n].concat().len(), "byteLength": parts[n].len()}))
            .collect();
        let buffer = parts.concat();
        let json = json!({
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"children": [1], "scale": [1, 1, 1]}, {"mesh": 0, "rotation": [0, 0, 0, 1]}],
            "meshes": [{"primitives": [
                {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0, "mode": 4},
            ]}],
            "materials": [{"name": "face", "pbrMetallicRoughness": {
                "baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0},
            }}],
            "textures": [{"source": 0, "sampler": 0}],
            "samplers": [{"wrapS": 10497, "wrapT": 33071}],
            "images": [{"bufferView": 4, "mimeType": "image/png"}],
            "accessors": [
                {"bufferView": 0, "byteOffset": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                {"bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC2"},
                {"bufferView": 2, "componentType": 5123, "count": 6, "type": "SCALAR"},
                {"bufferView": 3, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC4"},
            ],
            "bufferViews": views,
            "buffers": [{"byteLength": buffer.len()}],
        });
        Self { json, buffer }
    }

    /// Sets what is at a JSON pointer, which may be a new key.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        match self.json.pointer_mut(pointer) {
            Some(old) => *old = value,
            None => {
                let (parent, key) = pointer.rsplit_once('/').unwrap();
                self.json.pointer_mut(parent).unwrap()[key] = value;
            }
        }
        self
    }

    /// With no texture, and this linear colour.
    pub fn plain(self, [red, green, blue]: [f32; 3]) -> Self {
        self.with("/materials/0/pbrMetallicRoughness", json!({"baseColorFactor": [red, green, blue, 1]}))
    }

    pub fn glb(&self) -> Vec<u8> {
        let chunk = |kind: &[u8], mut bytes: Vec<u8>, padding| {
            bytes.resize(bytes.len().next_multiple_of(4), padding);
            [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
        };
        let chunks =
            [chunk(b"JSON", self.json.to_string().into(), b' '), chunk(b"BIN\0", self.buffer.clone(), 0)]
                .concat();
        [b"glTF\x02\0\0\0", &(12 + chunks.len() as u32).to_le_bytes()[..], &chunks].concat()
    }

    /// With its buffer at this URI, or else in a data URI.
    pub fn gltf(&self, uri: Option<&str>) -> Vec<u8> {
        let data = format!("data:application/octet-stream;base64,{}", STANDARD.encode(&self.buffer));
        self.clone().with("/buffers/0/uri", uri.unwrap_or(&data).into()).json.to_string().into()
    }

    /// From the front, as a map's object.
    pub fn photo(&self) -> Photo {
        let folder = tempfile::tempdir().unwrap();
        scene_with(&folder.path().join("panel.glb"), &self.glb()).shoot(&from_the_front())
    }
}

/// Writes a model's file, and stands it at the origin with the label "panel".
pub fn scene_with(path: &Path, bytes: &[u8]) -> TestScene {
    fs::write(path, bytes).unwrap();
    let mut scene = TestScene::on(LAWN);
    scene.place(path.to_str().unwrap(), [0.0; 3]);
    scene.scenery.prefabs[0].name = "panel".into();
    scene
}

/// A length of 1 on the panel covers 56 pixels.
pub fn from_the_front() -> Shot {
    shot([0.0, 1.0, 2.0], [0.0, 180.0, 0.0], 90.0)
}
