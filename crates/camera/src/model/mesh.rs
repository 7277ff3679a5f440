//! Triangles in a tree of boxes, so that hidden parts of a model are skipped.

use glam::{Vec3, Vec3A};

use super::Shape;
use crate::bounds::Bounds;

const CLUSTER: usize = 32;

pub(crate) struct Mesh {
    root: Node,
    /// About how far its corners are from the model's own.
    pub(super) error: f32,
    /// Whether any material has a cutoff.
    pub(crate) has_holes: bool,
}

struct Node {
    bounds: Bounds,
    content: Content,
}

enum Content {
    Halves(Box<[Node; 2]>),
    Cluster(Cluster),
}

/// A few triangles that are close together.
pub(crate) struct Cluster {
    pub(crate) points: Vec<Vec3A>,
    pub(crate) facets: Vec<Facet>,
}

pub(crate) struct Facet {
    /// Places in the cluster's points.
    pub(crate) corners: [u8; 3],
    pub(crate) is_two_sided: bool,
    /// The model's triangle that it takes its looks from.
    pub(crate) triangle: u32,
}

/// The number of a triangle, and where its corners are in this mesh.
pub(super) type Piece = (u32, [Vec3; 3]);

impl Mesh {
    pub(super) fn new(shape: &Shape, pieces: &mut [Piece], error: f32) -> Self {
        let has_holes = shape.materials.iter().any(|material| material.cutoff.is_some());
        Self { root: Node::new(shape, pieces), error, has_holes }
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
                facets
                    .iter()
                    .for_each(|facet| each(facet.triangle, facet.corners.map(|at| points[usize::from(at)])));
            }
            true
        });
    }
}

impl Node {
    fn new(shape: &Shape, pieces: &mut [Piece]) -> Self {
        let bounds = Bounds::of(pieces.iter().flat_map(|piece| piece.1));
        if pieces.len() <= CLUSTER {
            return Self { bounds, content: Content::Cluster(Cluster::new(shape, pieces)) };
        }
        let middle = |(_, [a, b, c]): &Piece| *a + *b + *c;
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
    fn new(shape: &Shape, pieces: &[Piece]) -> Self {
        let mut points = Vec::<Vec3A>::new();
        let mut place = |corner: Vec3| {
            points.iter().position(|&point| point == corner.into()).unwrap_or_else(|| {
                points.push(corner.into());
                points.len() - 1
            }) as u8
        };
        let facet = |&(triangle, corners): &Piece| Facet {
            corners: corners.map(&mut place),
            is_two_sided: shape.materials[usize::from(shape.triangles[triangle as usize].material)]
                .is_two_sided,
            triangle,
        };
        let facets = pieces.iter().map(facet).collect();
        points.shrink_to_fit();
        Self { points, facets }
    }
}
