//! Triangles in a tree of boxes, so that hidden parts of a model are skipped.

use glam::{Vec3, Vec3A};

use super::Shape;
use crate::bounds::Bounds;

const MAX_CLUSTER_TRIANGLES: usize = 32;

pub(crate) struct Mesh {
    root: MeshNode,
    /// About how far the mesh's corners are from the original model's.
    pub(super) error: f32,
    /// Whether any material has a cutoff.
    pub(crate) has_holes: bool,
}

struct MeshNode {
    bounds: Bounds,
    content: Content,
}

enum Content {
    Halves(Box<[MeshNode; 2]>),
    Cluster(Cluster),
}

/// A few triangles that are close together.
pub(crate) struct Cluster {
    pub(crate) points: Vec<Vec3A>,
    pub(crate) facets: Vec<ClusterTriangle>,
}

pub(crate) struct ClusterTriangle {
    /// Indices into the cluster's points.
    pub(crate) corners: [u8; 3],
    pub(crate) is_two_sided: bool,
    /// The index of the model's triangle that gives the material and the vertices' attributes.
    pub(crate) triangle: u32,
}

/// The number of a triangle, and where its corners are in this mesh.
pub(super) type MeshTriangle = (u32, [Vec3; 3]);

impl Mesh {
    pub(super) fn new(shape: &Shape, pieces: &mut [MeshTriangle], error: f32) -> Self {
        let has_holes = shape.materials.iter().any(|material| material.cutoff.is_some());
        Self { root: MeshNode::new(shape, pieces), error, has_holes }
    }

    /// Calls `enter` with each box, nearest to `eye` first, and with its cluster if it is a leaf. A box's halves
    /// follow it only if that returns true.
    pub(crate) fn visit(&self, eye: Vec3A, enter: &mut impl FnMut(&Bounds, Option<&Cluster>) -> bool) {
        self.root.visit(eye, enter);
    }

    /// Calls `each` with the number and the corners of every triangle.
    pub(crate) fn each_triangle(&self, mut each: impl FnMut(u32, [Vec3A; 3])) {
        self.visit(Vec3A::ZERO, &mut |_, cluster| {
            if let Some(Cluster { points, facets }) = cluster {
                for facet in facets {
                    each(facet.triangle, facet.corners.map(|at| points[usize::from(at)]));
                }
            }
            true
        });
    }
}

impl MeshNode {
    fn new(shape: &Shape, pieces: &mut [MeshTriangle]) -> Self {
        let bounds = Bounds::of(pieces.iter().flat_map(|piece| piece.1));
        if pieces.len() <= MAX_CLUSTER_TRIANGLES {
            return Self { bounds, content: Content::Cluster(Cluster::new(shape, pieces)) };
        }
        let middle = |(_, [a, b, c]): &MeshTriangle| *a + *b + *c;
        let axis = Bounds::of(pieces.iter().map(middle)).half().max_position();
        let half = pieces.len() / 2;
        pieces.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
        let (low, high) = pieces.split_at_mut(half);
        Self { bounds, content: Content::Halves(Box::new([Self::new(shape, low), Self::new(shape, high)])) }
    }

    fn visit(&self, eye: Vec3A, enter: &mut impl FnMut(&Bounds, Option<&Cluster>) -> bool) {
        match &self.content {
            Content::Cluster(cluster) => {
                enter(&self.bounds, Some(cluster));
            }
            Content::Halves(halves) => {
                if enter(&self.bounds, None) {
                    let distance = |half: usize| halves[half].bounds.centre().distance_squared(eye);
                    let first = usize::from(distance(1) < distance(0));
                    halves[first].visit(eye, enter);
                    halves[1 - first].visit(eye, enter);
                }
            }
        }
    }
}

impl Cluster {
    fn new(shape: &Shape, pieces: &[MeshTriangle]) -> Self {
        let mut points = Vec::<Vec3A>::new();
        let mut index_of = |corner: Vec3| {
            points.iter().position(|&point| point == corner.into()).unwrap_or_else(|| {
                points.push(corner.into());
                points.len() - 1
            }) as u8
        };
        let facet = |&(triangle, corners): &MeshTriangle| ClusterTriangle {
            corners: corners.map(&mut index_of),
            is_two_sided: shape.materials[usize::from(shape.triangles[triangle as usize].material)]
                .is_two_sided,
            triangle,
        };
        let facets = pieces.iter().map(facet).collect();
        points.shrink_to_fit();
        Self { points, facets }
    }
}
