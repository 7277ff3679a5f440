//! Territories. A female holds the ground round the place where she conceived, until she can breed again.

use ecotone_contract::Vector;

use crate::{regions::Regions, terrain::Tile};

#[derive(Debug)]
pub(crate) struct Dens {
    /// 0 if the species holds no territories.
    radius: f32,
    regions: Regions,
    /// Region by region as of the last survey, and then those founded since.
    pub places: Vec<Vector>,
    surveyed: usize,
}

impl Dens {
    pub fn new(radius: f32, size: [usize; 2]) -> Self {
        let mut dens = Self { radius, regions: Regions::default(), places: Vec::new(), surveyed: 0 };
        dens.survey(&[], size);
        dens
    }

    /// Starts afresh from the dens that the living hold.
    pub fn survey(&mut self, held: &[Vector], size: [usize; 2]) {
        self.regions.resize(size, held.len());
        let keys: Vec<_> = held.iter().map(|&den| self.regions.key(den)).collect();
        self.places = self.regions.sort(&keys).into_iter().map(|index| held[index as usize]).collect();
        self.surveyed = held.len();
    }

    /// Whether `point` is outside every territory.
    #[inline]
    pub fn is_free(&self, point: Vector) -> bool {
        self.radius == 0.0 || {
            let stretches = self
                .regions
                .around(point, self.radius)
                .chain(std::iter::once(self.surveyed..self.places.len()));
            stretches
                .flat_map(|stretch| &self.places[stretch])
                .all(|den| den.ground_distance(point) >= self.radius)
        }
    }

    /// The new den, if the species has them.
    pub fn found(&mut self, point: Vector) -> Option<Tile> {
        let den = (self.radius > 0.0).then(|| Tile::under(point))?;
        self.places.push(den.centre());
        Some(den)
    }
}
