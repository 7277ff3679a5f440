//! Shapes on the ground. Heights are ignored throughout.

use ecotone_contract::Vector;

use crate::area::Area;

/// All that is within `radius` of a rectangle, which may have no size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub centre: Vector,
    /// The sine and cosine of its turn about y.
    turn: [f32; 2],
    half: [f32; 2],
    pub radius: f32,
}

impl Shape {
    pub fn new(centre: Vector, degrees: f32, size: [f32; 2], radius: f32) -> Self {
        let turn = if degrees == 0.0 { (0.0, 1.0) } else { libm::sincosf(degrees.to_radians()) };
        Self { centre: centre.flat(), turn: turn.into(), half: size.map(|side| side / 2.0), radius }
    }

    pub fn disc(centre: Vector, radius: f32) -> Self {
        Self::new(centre, 0.0, [0.0; 2], radius)
    }

    pub fn widened(self, by: f32) -> Self {
        Self { radius: self.radius + by, ..self }
    }

    pub fn area(&self) -> Area {
        let [sin, cos] = self.turn.map(f32::abs);
        let [across, along] = self.half;
        let corner = Vector::new(across * cos + along * sin, 0.0, across * sin + along * cos);
        Area { low: self.centre - corner, high: self.centre + corner }.widened(self.radius)
    }

    pub fn holds(&self, point: Vector) -> bool {
        let point = self.local(point);
        self.rectangle().confine(point).ground_distance(point) < self.radius
    }

    /// Whether any point of the straight line is in it.
    pub fn meets(&self, from: Vector, to: Vector) -> bool {
        if self.holds(from) || self.holds(to) {
            return true;
        }
        let [from, to] = [from, to].map(|point| self.local(point));
        let [across, along] = self.half;
        let way = to - from;
        let passes = |corner: Vector| {
            let ahead = corner - from;
            let share = (ahead.x * way.x + ahead.z * way.z) / (way.x * way.x + way.z * way.z);
            (0.0..=1.0).contains(&share) && (from + way * share).ground_distance(corner) < self.radius
        };
        // They overlap unless an axis or the line itself parts them.
        let Area { low, high } = Area::at(from).with(to);
        let crosses = low.x < across
            && high.x > -across
            && low.z < along
            && high.z > -along
            && (from.x * way.z - from.z * way.x).abs() < across * way.z.abs() + along * way.x.abs();
        let corners = [[across, along], [across, -along], [-across, along], [-across, -along]];
        crosses || corners.into_iter().any(|[x, z]| passes(Vector::new(x, 0.0, z)))
    }

    fn rectangle(&self) -> Area {
        let corner = Vector::new(self.half[0], 0.0, self.half[1]);
        Area { low: corner * -1.0, high: corner }
    }

    fn local(&self, point: Vector) -> Vector {
        let away = point - self.centre;
        let [sin, cos] = self.turn;
        Vector::new(away.x * cos - away.z * sin, 0.0, away.x * sin + away.z * cos)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_turn_about_y_takes_north_towards_east() {
        let beam = Shape::new(Vector::ZERO, 45.0, [0.0, 10.0], 0.5);
        assert!(beam.holds(Vector::new(3.0, 9.0, 3.0)) && !beam.holds(Vector::new(-3.0, 0.0, 3.0)));
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn a_line_meets_a_shape_if_and_only_if_one_of_its_points_is_in_it(
            ends in [-9.0f32..9.0, -9.0f32..9.0, -9.0f32..9.0, -9.0f32..9.0],
            size in [0.0f32..8.0, 0.0f32..8.0], degrees in 0.0f32..360.0, radius in 0.25f32..2.0,
        ) {
            let shape = Shape::new(Vector::new(1.0, 0.0, -1.0), degrees, size, radius);
            let from = Vector::new(ends[0], 0.0, ends[1]);
            let to = Vector::new(ends[2], 0.0, ends[3]);
            let points = || (0..=1000).map(|step| from + (to - from) * (step as f32 / 1000.0));
            if shape.meets(from, to) {
                prop_assert!(points().any(|point| shape.widened(0.02).holds(point)));
            } else {
                prop_assert!(!points().any(|point| shape.widened(-0.001).holds(point)));
            }
            prop_assert!(points().all(|point| !shape.holds(point) || shape.area().widened(0.001).holds(point)));
        }
    }
}
