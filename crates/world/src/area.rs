//! Rectangles on the ground. Heights are ignored.

use ecotone_contract::Vector;

/// A rectangle along the axes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Area {
    pub low: Vector,
    pub high: Vector,
}

impl Area {
    pub fn at(point: Vector) -> Self {
        Self { low: point.flat(), high: point.flat() }
    }

    pub fn with(self, point: Vector) -> Self {
        let Self { low, high } = self;
        Self {
            low: Vector::new(low.x.min(point.x), 0.0, low.z.min(point.z)),
            high: Vector::new(high.x.max(point.x), 0.0, high.z.max(point.z)),
        }
    }

    pub fn widened(self, by: f32) -> Self {
        let by = Vector::new(by, 0.0, by);
        Self { low: self.low - by, high: self.high + by }
    }

    /// The nearest point that is within it.
    pub fn confine(self, point: Vector) -> Vector {
        Vector::new(point.x.max(self.low.x).min(self.high.x), 0.0, point.z.max(self.low.z).min(self.high.z))
    }

    pub fn holds(self, point: Vector) -> bool {
        self.confine(point) == point.flat()
    }
}
