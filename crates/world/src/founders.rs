//! The first animals.

use ecotone_contract::{AgentId, Flags, Stream, Vector};

use crate::{
    Control,
    animal::Animal,
    dice::{Dice, Purpose},
    genes::Genome,
    herd::Agent,
    life::schedule_life,
    scenario::Fault,
    species::Species,
    terrain::{Landmark, Terrain, Tile, TileSet},
};

/// Draws tiles of a set, each as likely as any other.
struct Lottery<'a> {
    tiles: &'a TileSet,
    /// The number of tiles up to the end of each patch.
    totals: Vec<u32>,
}

impl<'a> Lottery<'a> {
    fn new(tiles: &'a TileSet) -> Self {
        let add = |total: &mut u32, patch: &u64| {
            *total += patch.count_ones();
            Some(*total)
        };
        Self { tiles, totals: tiles.patches.iter().scan(0, add).collect() }
    }

    fn draw(&self, random: &mut Stream) -> Option<Tile> {
        let ticket = random.below(*self.totals.last()?);
        let patch = self.totals.partition_point(|&total| total <= ticket);
        let from_last = self.totals.get(patch)? - ticket - 1;
        self.tiles.tiles_in(patch, self.tiles.patches[patch]).nth(from_last as usize)
    }
}

/// The founders of one species, numbered from `first_id`: female, male, female and so on.
pub(crate) fn found(
    species: &Species,
    terrain: &Terrain,
    dice: Dice,
    first_id: u64,
) -> Result<Vec<Agent>, Fault> {
    let (settings, name) = (&species.founders, &species.name);
    let lottery =
        Lottery::new(species.pasture.as_ref().filter(|pasture| pasture.len() > 0).unwrap_or(&terrain.open));
    let founder = |number: u32| {
        // Keyed by species and number, so that changing one count leaves the other species where they were.
        let mut random = dice.stream(number.into(), species.id as u32, Purpose::Founder);
        let place = match settings.at.get(number as usize) {
            Some(&at) if terrain.open.contains(Tile::under(terrain.local(at))) => terrain.local(at),
            Some([x, z]) => {
                let problem = format!("has [{x}, {z}], which is water, a tree or off the map");
                return Err(Fault::new(format!("species.{name}.founders.at"), problem));
            }
            None => lottery.draw(&mut random).map(Tile::centre).ok_or_else(|| {
                let problem = "has no open land; lower `terrain.classes.water` or enlarge the map";
                Fault::new(format!("species.{name}"), problem)
            })?,
        };
        let genome = Genome::of_child(Genome::AVERAGE, Genome::AVERAGE, &species.genes, &mut random);
        let heading = Vector::new(1.0, 0.0, 0.0).turned(random.below(8) as i32);
        let id = AgentId(first_id + u64::from(number));
        let mut animal = Animal::new(id, number.is_multiple_of(2), genome, terrain.grounded(place), heading);
        schedule_life(species, &mut animal, 1.0, &mut random);
        let mut within = |[low, high]: [f32; 2]| random.between(low, high);
        animal.age = animal.dies_at * within(settings.age);
        animal.flags.set(Flags::JUVENILE, animal.age < animal.matures_at);
        animal.reserve =
            ((species.capacity as f32 * (1.0 - within(settings.hunger))) as u32).min(species.capacity);
        animal.thirst = within(settings.thirst);
        animal.urge = if animal.is(Flags::JUVENILE) { 0.0 } else { within(settings.urge) };
        animal.last_drink = terrain
            .landmarks
            .nearest(Landmark::Water, Tile::under(place))
            .filter(|_| species.senses.remembers_water);
        Ok(Agent::new(animal, Control::default()))
    };
    let mut founders = Vec::with_capacity(species.count as usize);
    for number in 0..species.count {
        founders.push(founder(number)?);
    }
    Ok(founders)
}
