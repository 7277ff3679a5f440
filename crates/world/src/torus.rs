//! Positions in a world that wraps. The flock lets a boid lie on the far edge, which is the same place as the near
//! one, and histories depend on that. What is reported lies short of the far edge, so that it is always over a tile.

use ecotone_contract::Vector;

use crate::{Terrain, World};

/// `point`, which is reckoned from the south-west corner, with the far edges moved to the near ones.
#[inline]
pub(crate) fn wrapped(mut point: Vector, terrain: &Terrain) -> Vector {
    // In the world's frame, since adding the origin can round a point onto the edge.
    let (shown, far) = (point + terrain.origin, far_corner(terrain));
    if shown.x >= far.x {
        point.x = 0.0;
    }
    if shown.z >= far.z {
        point.z = 0.0;
    }
    point
}

#[inline]
fn far_corner(terrain: &Terrain) -> Vector {
    terrain.origin + Vector::new(terrain.width() as f32, 0.0, terrain.depth() as f32)
}

impl World {
    /// Where a boid is reported to be, from the south-west corner.
    #[inline]
    pub(crate) fn reported(&self, boid_position: [f32; 3]) -> Vector {
        let point = boid_position.into();
        if self.scenario.settings.sky.wraps { wrapped(point, &self.stage.terrain) } else { point }
    }

    /// A position that is about to be rounded to multiples of `unit`, moved so that it cannot end on the far edge of
    /// a world that wraps.
    #[inline]
    #[doc(hidden)]
    pub fn before_rounding(&self, position: Vector, unit: f32) -> Vector {
        if !self.scenario.settings.sky.wraps {
            return position;
        }
        let (near, far) = (self.stage.terrain.origin, far_corner(&self.stage.terrain));
        let inside = |at: f32, near: f32, far: f32| if at >= far { near } else { at.min(far - unit) };
        Vector::new(inside(position.x, near.x, far.x), position.y, inside(position.z, near.z, far.z))
    }
}
