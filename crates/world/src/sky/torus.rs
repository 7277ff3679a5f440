//! Positions in a world that wraps. The flock lets a boid lie on the far edge, which is the same place as the near
//! one, and histories depend on that. What is reported lies short of the far edge, so that it is always over a tile.

use ecotone_contract::Vector;

use crate::land::terrain::Terrain;

/// The corners of the map, in the world's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Torus {
    near: Vector,
    far: Vector,
}

impl Torus {
    pub(super) fn over(terrain: &Terrain) -> Self {
        let size = Vector::new(terrain.width() as f32, 0.0, terrain.depth() as f32);
        Self { near: terrain.origin, far: terrain.origin + size }
    }

    /// `point`, which is measured from the south-west corner, with the far edges moved to the near ones.
    #[inline]
    pub fn wrap(self, mut point: Vector) -> Vector {
        // In the world's frame, since adding the origin can round a point onto the edge.
        let shown = point + self.near;
        if shown.x >= self.far.x {
            point.x = 0.0;
        }
        if shown.z >= self.far.z {
            point.z = 0.0;
        }
        point
    }

    /// A position in the world's frame, moved so that rounding it to multiples of `unit` cannot put it on a far edge.
    #[inline]
    pub fn before_rounding(self, position: Vector, unit: f32) -> Vector {
        let Self { near, far } = self;
        let inside = |at: f32, near: f32, far: f32| if at >= far { near } else { at.min(far - unit) };
        Vector::new(inside(position.x, near.x, far.x), position.y, inside(position.z, near.z, far.z))
    }
}
