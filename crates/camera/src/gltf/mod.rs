//! Reads glTF 2.0 models. The `gltf` crate only parses the JSON: every number in it is checked here before use.

mod accessor;
mod document;
mod material;
mod primitive;
mod root;

use std::path::Path;

use glam::{Affine3A, Mat4, Quat, Vec3};
use gltf::json::{Index, Node};

pub(crate) use self::material::Roles;
use self::{
    document::{Document, MAX_BYTES, item},
    material::Materials,
};
use crate::{decode::read_file, model::Shape};

/// What is wrong with a file, for a person.
type Result<T> = std::result::Result<T, String>;

/// The most primitives in a model, counting each use of a mesh.
const MAX_PRIMITIVES: usize = 100_000;

pub(crate) fn read(path: &Path, roles: Roles) -> Result<Shape> {
    parse(&read_file(path, MAX_BYTES)?, path, roles)
}

/// Parses a model. The files that it refers to are looked for beside `path`.
pub(crate) fn parse(bytes: &[u8], path: &Path, roles: Roles) -> Result<Shape> {
    let document = Document::new(bytes, path.parent().unwrap_or(Path::new("")))?;
    let root = &document.root;
    let ignored = root.unimplemented_extensions().collect::<Vec<_>>().join(", ");
    if !ignored.is_empty() {
        tracing::warn!(
            "{} requires {ignored:.400}, which Ecotone does not draw, so it will look different",
            path.display()
        );
    }
    let mut shape = Shape::default();
    let mut materials = Materials::new(&document, roles);
    let mut primitives = 0;
    // glTF is right-handed. Unity's importers negate x, so a model faces the same way as in FIVE.
    let mirror = Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let mut waiting: Vec<_> = root_nodes(&document)?.into_iter().map(|node| (node, mirror)).collect();
    let mut is_placed = vec![false; root.nodes.len()];
    let mut budget = primitive::Budget::default();
    while let Some((number, parent)) = waiting.pop() {
        let node = item(&root.nodes, number, "node")?;
        if std::mem::replace(&mut is_placed[number.value()], true) {
            return Err(format!("node {number} is its own ancestor, or has two parents"));
        }
        let transform = parent * transform(node);
        waiting.extend(node.children.iter().flatten().map(|&child| (child, transform)));
        let Some(mesh) = node.mesh else { continue };
        for part in &item(&root.meshes, mesh, "mesh")?.primitives {
            primitives += 1;
            if primitives > MAX_PRIMITIVES {
                return Err(format!("it has more than {MAX_PRIMITIVES} primitives"));
            }
            primitive::add(&document, part, &transform, &mut materials, &mut budget, &mut shape)
                .map_err(|cause| format!("mesh {mesh}: {cause}"))?;
        }
    }
    if shape.triangles.is_empty() {
        return Err("its scene has no triangles to draw".into());
    }
    Ok(shape)
}

/// The nodes of the chosen scene, or of the first, or else all that have no parent.
fn root_nodes(document: &Document) -> Result<Vec<Index<Node>>> {
    let root = &document.root;
    if root.scene.is_some() || !root.scenes.is_empty() {
        return Ok(item(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone());
    }
    let children: rustc_hash::FxHashSet<_> =
        root.nodes.iter().flat_map(|node| node.children.iter().flatten()).map(Index::value).collect();
    Ok((0..root.nodes.len())
        .filter(|node| !children.contains(node))
        .map(|node| Index::new(node as u32))
        .collect())
}

fn transform(node: &Node) -> Affine3A {
    if let Some(matrix) = &node.matrix {
        let matrix = Mat4::from_cols_array(matrix);
        let [x, y, z, shift] = [0, 1, 2, 3].map(|column| matrix.col(column).truncate().into());
        return Affine3A::from_cols(x, y, z, shift);
    }
    let rotation = node.rotation.and_then(|rotation| glam::Vec4::from(rotation.0).try_normalize());
    Affine3A::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from),
        rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
        node.translation.map_or(Vec3::ZERO, Vec3::from),
    )
}
