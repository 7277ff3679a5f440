//! Turns one part of a mesh into triangles.

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use gltf::json::{
    Accessor, Index,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};

use super::{
    Result, accessor,
    document::Document,
    material::{MaterialUse, Materials},
};
use crate::{
    colour::{from_linear, pack},
    model::{Shape, Vertex},
};

const MAX_VERTICES: usize = 2_000_000;
const MAX_TRIANGLES: usize = 1_000_000;
const MAX_COORDINATE: f32 = 1e6;

/// What a model has used so far. Triangles with no area count too, or reading them could take for ever.
#[derive(Default)]
pub(super) struct Budget {
    triangles: usize,
}

pub(super) fn add(
    document: &Document,
    primitive: &Primitive,
    transform: &Affine3A,
    materials: &mut Materials,
    budget: &mut Budget,
    shape: &mut Shape,
) -> Result<()> {
    let mode = match primitive.mode {
        Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => mode,
        Checked::Valid(_) => return Ok(()),
        Checked::Invalid => return Err("a primitive's mode is unknown".into()),
    };
    // The specification says to skip a primitive that has no positions.
    let Some(&positions) = primitive.attributes.get(&Checked::Valid(Semantic::Positions)) else {
        return Ok(());
    };
    let Some(material) = materials.get(primitive.material, shape)? else { return Ok(()) };
    let first = shape.vertices.len();
    let vertices = vertices(document, primitive, positions, transform, material, MAX_VERTICES - first)?;
    let count = vertices.len();
    shape.vertices.extend(vertices);
    let indices: Vec<usize> = match primitive.indices {
        Some(indices) => accessor::read(document, indices, 3 * MAX_TRIANGLES)?
            .into_iter()
            .map(|[index]| index as usize)
            .collect(),
        None => (0..count).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index >= count) {
        return Err(format!("an index is {index}, but there are only {count} vertices"));
    }
    let triangles = if mode == Mode::Triangles { indices.len() / 3 } else { indices.len().saturating_sub(2) };
    budget.triangles += triangles;
    if budget.triangles > MAX_TRIANGLES {
        return Err(format!("the model has more than {MAX_TRIANGLES} triangles"));
    }
    let is_mirrored = transform.matrix3.determinant() < 0.0;
    for at in 0..triangles {
        let [a, b, c] = match mode {
            Mode::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2],
            Mode::TriangleFan => [0, at + 1, at + 2],
            _ => [3 * at, 3 * at + 1, 3 * at + 2],
        };
        let order = if is_mirrored { [a, c, b] } else { [a, b, c] };
        shape.add(order.map(|corner| (first + indices[corner]) as u32), material.material_index);
    }
    Ok(())
}

fn vertices(
    document: &Document,
    primitive: &Primitive,
    positions: Index<Accessor>,
    transform: &Affine3A,
    material: MaterialUse,
    limit: usize,
) -> Result<Vec<Vertex>> {
    let attribute = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
    let vertex = |position: [f32; 3]| Vertex {
        position: transform.transform_point3(position.into()),
        normal: Vec3::ZERO,
        tint: pack(Vec3A::ONE),
        uv: Vec2::ZERO,
    };
    let mut vertices: Vec<_> = accessor::read(document, positions, limit)?.into_iter().map(vertex).collect();
    if !vertices.iter().all(|vertex| vertex.position.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()) {
        return Err(format!("a position is not a number, or is beyond {MAX_COORDINATE}"));
    }
    let count = vertices.len();
    if let Some(normals) = attribute(Semantic::Normals) {
        let [x, y, z] = [transform.matrix3.x_axis, transform.matrix3.y_axis, transform.matrix3.z_axis];
        let normal_matrix = glam::Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y))
            * transform.matrix3.determinant().signum();
        for (vertex, normal) in vertices.iter_mut().zip(accessor::read::<3>(document, normals, count)?) {
            vertex.normal = (normal_matrix * Vec3::from(normal)).normalize_or_zero();
        }
    }
    if let Some(colours) = attribute(Semantic::Colors(0)) {
        for (vertex, colour) in vertices.iter_mut().zip(accessor::read::<3>(document, colours, count)?) {
            vertex.tint = pack(from_linear(colour.into()));
        }
    }
    if let Some(uvs) = attribute(Semantic::TexCoords(material.coordinates)) {
        for (vertex, uv) in vertices.iter_mut().zip(accessor::read::<2>(document, uvs, count)?) {
            vertex.uv = material.mapping.transform_point2(uv.into());
        }
    }
    Ok(vertices)
}
