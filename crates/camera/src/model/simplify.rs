//! Simpler meshes for the middle distance, made by merging the corners in each cell of a grid.

use glam::{Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mesh, Shape, mesh::MeshTriangle};
use crate::bounds::Bounds;

/// Cells along the model's radius. Anything coarser would be used only where a sprite is.
const GRIDS: [f32; 6] = [256.0, 128.0, 64.0, 32.0, 16.0, 8.0];
/// A model with no more triangles is quick enough as it is.
const MIN_TRIANGLES_TO_SIMPLIFY: usize = 128;

pub(super) fn meshes(shape: &Shape, bounds: &Bounds, radius: f32) -> Vec<Mesh> {
    let mut whole: Vec<MeshTriangle> =
        (0..).zip(shape.triangles.iter().map(|triangle| shape.positions(triangle))).collect();
    let mut meshes = vec![Mesh::new(shape, &mut whole, 0.0)];
    let mut last = whole;
    for cell in GRIDS.map(|cells| radius / cells) {
        if last.len() <= MIN_TRIANGLES_TO_SIMPLIFY {
            break;
        }
        let mut pieces = merged(&last, bounds.low, cell);
        if !pieces.is_empty() && pieces.len() * 4 <= last.len() * 3 {
            meshes.push(Mesh::new(shape, &mut pieces, cell));
            last = pieces;
        }
    }
    meshes
}

fn merged(pieces: &[MeshTriangle], origin: Vec3, cell: f32) -> Vec<MeshTriangle> {
    let key = |point: Vec3| ((point - origin) / cell).to_array().map(|index| index as u16);
    let mut sums = FxHashMap::<[u16; 3], Vec4>::default();
    for &point in pieces.iter().flat_map(|piece| &piece.1) {
        *sums.entry(key(point)).or_default() += (point - origin).extend(1.0);
    }
    let mut seen = FxHashSet::default();
    let merge = |&(triangle, corners): &MeshTriangle| {
        let cells @ [a, b, c] = corners.map(key);
        let is_new = a != b && b != c && c != a && seen.insert([a, b, c].min([b, c, a]).min([c, a, b]));
        if !is_new {
            return None;
        }
        Some((triangle, cells.map(|cell| origin + sums[&cell].truncate() / sums[&cell].w)))
    };
    pieces.iter().filter_map(merge).collect()
}
