//! The first animals.

use std::f32::consts::TAU;

use ecotone_contract::{AgentId, Flags, Stream, Vector};

use super::{Animal, Genome, Species, life::schedule_life};
use crate::{
    kernel::{Kernel, StreamPurpose},
    land::terrain::{Landmark, Terrain, Tile, TileSet},
    scenario::SettingError,
};

/// Hands `add` the founders of one species: female, male, female and so on.
pub(super) fn place(
    species: &Species,
    kernel: &mut Kernel,
    terrain: &Terrain,
    mut add: impl FnMut(&mut Kernel, Animal),
) -> Result<(), SettingError> {
    if species.is_boid() {
        check_boids_are_on_map(species, terrain)?;
    }
    let pasture = species.pasture.as_ref().filter(|pasture| pasture.len() > 0);
    let tiles = TileSampler::new(pasture.unwrap_or(&terrain.open));
    for number in 0..species.count {
        // Keyed by species and number, so that changing one count leaves the other species where they were.
        let random = kernel.streams.stream(number.into(), species.id as u32, StreamPurpose::Founder);
        let founder = Founder { species, terrain, id: kernel.new_id(), number, random };
        add(kernel, if species.is_boid() { founder.boid() } else { founder.animal(&tiles)? });
    }
    Ok(())
}

fn check_boids_are_on_map(species: &Species, terrain: &Terrain) -> Result<(), SettingError> {
    let [width, depth] = terrain.size().map(|tiles| tiles as f32);
    let is_off = |Vector { x, z, .. }| x.min(z) < 0.0 || x > width || z > depth;
    if let Some([x, z]) = species.founders.at.iter().find(|&&at| is_off(terrain.local(at))) {
        let key = format!("species.{}.founders.at", species.name);
        return Err(SettingError::new(key, format!("has [{x}, {z}], which is off the map")));
    }
    Ok(())
}

/// One founder while it is drawn. The order of the draws is part of every history.
struct Founder<'a> {
    species: &'a Species,
    terrain: &'a Terrain,
    id: AgentId,
    /// Within its species.
    number: u32,
    random: Stream,
}

impl Founder<'_> {
    fn animal(mut self, tiles: &TileSampler) -> Result<Animal, SettingError> {
        let position = self.position_on_land(tiles)?;
        let Self { species, terrain, id, number, mut random } = self;
        let genome = Genome::of_child(Genome::AVERAGE, Genome::AVERAGE, &species.genes, &mut random);
        let heading = Vector::new(1.0, 0.0, 0.0).turned(random.below(8) as i32);
        let mut animal =
            Animal::new(id, number.is_multiple_of(2), genome, terrain.grounded(position), heading);
        schedule_life(species, &mut animal, 1.0, &mut random);

        let Animal { body, life, .. } = &mut animal;
        let settings = &species.founders;
        let mut within = |[low, high]: [f32; 2]| random.between(low, high);
        body.age = life.dies_at * within(settings.age);
        body.flags.set(Flags::JUVENILE, body.age < life.matures_at);
        body.reserve =
            ((species.capacity as f32 * (1.0 - within(settings.hunger))) as u32).min(species.capacity);
        body.thirst = within(settings.thirst);
        if !body.is(Flags::JUVENILE) {
            body.urge = within(settings.urge);
        }
        if species.senses.remembers_water {
            body.last_drink = terrain.landmarks.nearest(Landmark::Water, Tile::under(position));
        }
        Ok(animal)
    }

    fn position_on_land(&mut self, tiles: &TileSampler) -> Result<Vector, SettingError> {
        let name = &self.species.name;
        let Some(&[x, z]) = self.species.founders.at.get(self.number as usize) else {
            let problem = "has no open land; lower `terrain.classes.water` or enlarge the map";
            let tile = tiles
                .draw(&mut self.random)
                .ok_or_else(|| SettingError::new(format!("species.{name}"), problem))?;
            return Ok(tile.centre());
        };
        let position = self.terrain.local([x, z]);
        if !self.terrain.open.contains(Tile::under(position)) {
            let problem = format!("has [{x}, {z}], which is water, a tree or off the map");
            return Err(SettingError::new(format!("species.{name}.founders.at"), problem));
        }
        Ok(position)
    }

    /// Over the place where it starts. Its height is drawn when its flock is launched.
    fn boid(self) -> Animal {
        let Self { species, terrain, id, number, mut random } = self;
        let [x, z] = terrain.size().map(|tiles| random.between(0.0, tiles as f32));
        let stated = species.founders.at.get(number as usize);
        let position = stated.map_or(Vector::new(x, 0.0, z), |&at| terrain.local(at));
        let genome = Genome::of_child(Genome::AVERAGE, Genome::AVERAGE, &species.genes, &mut random);
        let (north, east) = libm::sincosf(random.between(0.0, TAU));
        let mut animal =
            Animal::new(id, number.is_multiple_of(2), genome, position, Vector::new(east, 0.0, north));
        animal.body.flags.set(Flags::JUVENILE, false);
        animal
    }
}

/// Draws tiles of a set, each as likely as any other.
struct TileSampler<'a> {
    tiles: &'a TileSet,
    /// The number of tiles up to the end of each patch.
    totals: Vec<u32>,
}

impl<'a> TileSampler<'a> {
    fn new(tiles: &'a TileSet) -> Self {
        let add = |total: &mut u32, patch: &u64| {
            *total += patch.count_ones();
            Some(*total)
        };
        Self { tiles, totals: tiles.patches.iter().scan(0, add).collect() }
    }

    fn draw(&self, random: &mut Stream) -> Option<Tile> {
        let rank = random.below(*self.totals.last()?);
        let patch = self.totals.partition_point(|&total| total <= rank);
        let from_last = self.totals.get(patch)? - rank - 1;
        self.tiles.tiles_in(patch, self.tiles.patches[patch]).nth(from_last as usize)
    }
}
