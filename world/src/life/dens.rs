//! Territories. A female holds the ground round the place where she conceived, until she can breed again.

use ecotone_contract::Vector;

use crate::{herd::Herd, regions::Regions, terrain::Tile};

#[derive(Debug)]
pub(crate) struct Dens {
    /// 0 if the species holds no territories.
    radius: f32,
    regions: Regions,
    /// Region by region as of the last survey, and then those founded since.
    places: Vec<Vector>,
    surveyed: usize,
}

impl Dens {
    pub fn new(radius: f32) -> Self {
        Self { radius, regions: Regions::default(), places: Vec::new(), surveyed: 0 }
    }

    /// Starts afresh from the dens that the living hold.
    pub fn survey(&mut self, herd: &Herd, size: [usize; 2]) {
        if self.radius == 0.0 {
            return;
        }
        let held: Vec<_> = herd.living().filter_map(|agent| agent.animal.den).map(Tile::centre).collect();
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
