//! What a viewer is shown of the animals, beyond a snapshot.

use ecotone_contract::{ActionKind, AgentId, Figure, Flags, Snapshot, SpeciesId, Vector};
use ecotone_flock::Boid;

use crate::{
    Specimen, World, WorldError,
    animal::{Animal, Phase},
    conduct::origin_of,
    genes::Trait,
    herd::Agent,
    species::Species,
    terrain::Tile,
};

/// How one animal is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vitals {
    /// Its gene for desirability, or a boid's for speed.
    pub coat: f32,
    /// How full its reserve is, or how rested a boid is, from 0 to 1.
    pub energy: f32,
    /// What is under way.
    pub action: Option<ActionKind>,
    /// Who decides for it.
    pub controller: u32,
    /// How far it sees, or how far a boid heeds its flock.
    pub vision: f32,
    /// The plant that it is eating: its tile as in [`Snapshot::plants`], and how much is left, from 0 to 1.
    pub bite: Option<(u32, f32)>,
}

/// All that there is to see of one living animal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Portrait {
    /// Who and where it is.
    pub figure: Figure,
    /// Its age and its genes.
    pub specimen: Specimen,
    /// How it is doing.
    pub vitals: Vitals,
    /// In tiles a second.
    pub speed: f32,
    /// Named by `SpeciesInfo::needs`.
    pub needs: Vec<f32>,
    /// The age at which it dies if nothing else kills it. A boid has none.
    pub lifespan_seconds: Option<f32>,
    /// The father, the size of the litter, and the seconds until its birth.
    pub pregnancy: Option<(AgentId, u8, f32)>,
    /// Whom it hunts or courts.
    pub target: Option<AgentId>,
    /// The next corners of its way, and then where it is bound.
    pub route: Vec<Vector>,
    /// Whether its action has reached what it was after: a plant, a kill, water or a burrow.
    pub has_arrived: bool,
}

impl World {
    /// The animals and plants, as a watcher sees them. It fails only if a GPU does.
    pub fn snapshot(&self) -> Result<Snapshot, WorldError> {
        let mut snapshot = Snapshot::default();
        self.each_living(|figure, _, _| snapshot.figures.push(figure))?;
        (snapshot.tick, snapshot.plants) = (self.tick(), self.plant_tiles());
        Ok(snapshot)
    }

    /// Shows `visit` the figures of a snapshot, each with its vitals.
    #[inline]
    #[doc(hidden)]
    pub fn each_figure(&self, mut visit: impl FnMut(Figure, Vitals)) -> Result<(), WorldError> {
        self.each_living(|figure, agent, boid| visit(figure, self.vitals(figure.species, agent, boid)))
    }

    /// As [`Snapshot::plants`].
    #[doc(hidden)]
    pub fn plant_tiles(&self) -> Vec<u32> {
        self.stage.plants.tiles.tiles().map(|tile| self.number_of(tile)).collect()
    }

    /// Whether the world began with this animal. Founders are numbered from 1.
    #[doc(hidden)]
    pub fn is_founder(&self, id: AgentId) -> bool {
        id.0 <= self.scenario.settings.species.values().map(|species| u64::from(species.count)).sum()
    }

    /// Whether a drawing stands in for the terrain's noise.
    #[doc(hidden)]
    pub fn has_drawing(&self) -> bool {
        self.scenario.settings.terrain.drawing.is_some()
    }

    /// Whether a height map does.
    #[doc(hidden)]
    pub fn has_height_map(&self) -> bool {
        self.scenario.settings.terrain.height_map.is_some()
    }

    /// `None` if no living animal has this id.
    #[doc(hidden)]
    pub fn portrait(&self, id: AgentId) -> Result<Option<Portrait>, WorldError> {
        let found = self.stage.species.iter().zip(&self.stage.crowds).find_map(|(species, crowd)| {
            let index = crowd.members.iter().position(|member| member.id == id)?;
            Some((species, &self.herds[species.id].agents[index])).filter(|(_, agent)| agent.animal.alive)
        });
        let Some((species, agent)) = found else { return Ok(None) };
        let boid =
            self.sky.boids.as_ref().filter(|_| species.is_boid()).map(|all| all.get(id)).transpose()?;
        let (animal, figure) = (&agent.animal, self.figure(species.id, &agent.animal, boid.as_ref()));
        let (needs, need_count) = species.needs(animal);
        let velocity = animal.leg.velocity_at(self.stage.clock, animal.flags);
        Ok(Some(Portrait {
            figure,
            specimen: self.specimen(species, agent),
            vitals: self.vitals(figure.species, agent, boid.as_ref()),
            speed: boid.map_or(velocity, |boid| boid.velocity.into()).length(),
            needs: boid.map_or_else(|| needs[..need_count].into(), |boid| vec![boid.fatigue]),
            lifespan_seconds: boid.is_none().then_some(animal.dies_at),
            pregnancy: animal
                .pregnancy
                .map(|one| (one.father, one.litter, (one.due_at - animal.age).max(0.0))),
            target: animal.task.map(|task| task.target).filter(|&target| target != AgentId::default()),
            has_arrived: animal.is(Flags::HIDDEN)
                || animal.task.is_some_and(|task| task.phase != Phase::Approaching),
            route: match boid {
                Some(boid) => {
                    boid.goal.map(|goal| self.stage.terrain.origin + goal.into()).into_iter().collect()
                }
                None => self.route(animal),
            },
        }))
    }

    /// Boids come first, with their state in the flock.
    #[inline]
    fn each_living(&self, mut visit: impl FnMut(Figure, &Agent, Option<&Boid>)) -> Result<(), WorldError> {
        self.each_boid(|species, agent, boid| {
            visit(self.figure(species, &agent.animal, Some(boid)), agent, Some(boid));
        })?;
        for (species, herd) in self.animal_herds() {
            herd.living().for_each(|agent| visit(self.figure(species, &agent.animal, None), agent, None));
        }
        Ok(())
    }

    #[inline]
    fn figure(&self, species: usize, animal: &Animal, boid: Option<&Boid>) -> Figure {
        let Animal { id, mut flags, mut heading, .. } = *animal;
        let position = if let Some(boid) = boid {
            flags.set(Flags::AIRBORNE, boid.activity.is_airborne());
            heading = [boid.velocity[0], boid.velocity[2]];
            self.stage.terrain.origin + self.reported(boid.position)
        } else {
            self.shown_at(animal.leg.at(self.stage.clock.tick), animal.is(Flags::AIRBORNE))
        };
        Figure::new(id, species as SpeciesId, flags, position, heading)
    }

    /// In the world's frame, and on the ground as it is drawn, or above it.
    #[inline]
    pub(crate) fn shown_at(&self, point: Vector, is_airborne: bool) -> Vector {
        let ground = self.stage.terrain.surface(point);
        Vector { y: if is_airborne { point.y.max(ground) } else { ground }, ..point }
            + self.stage.terrain.origin
    }

    #[inline]
    fn vitals(
        &self,
        species: SpeciesId,
        Agent { animal, attention, .. }: &Agent,
        boid: Option<&Boid>,
    ) -> Vitals {
        let (species, traits) = (&self.stage.species[usize::from(species)], animal.genome.traits());
        let (coat, energy, vision) = match boid {
            Some(boid) => (Trait::Speed, 1.0 - boid.fatigue, self.reach_of_boid(species, boid)),
            None => (Trait::Desirability, 1.0 - species.hunger(animal), species.vision(animal)),
        };
        Vitals {
            coat: traits[coat as usize],
            energy,
            action: animal.doing(),
            controller: attention.control.controller,
            vision,
            bite: self.bite(species, animal),
        }
    }

    #[inline]
    fn bite(&self, species: &Species, animal: &Animal) -> Option<(u32, f32)> {
        let task =
            animal.task.filter(|task| task.kind == ActionKind::Graze && task.phase == Phase::Working)?;
        let (tile, clock) = (Tile::under(task.point), self.stage.clock);
        let left = animal.review.saturating_sub(clock.tick) as f32;
        let left = left / clock.ticks_in(species.body.grazing_seconds).max(1) as f32;
        self.stage.plants.tiles.contains(tile).then(|| (self.number_of(tile), left.min(1.0)))
    }

    fn route(&self, animal: &Animal) -> Vec<Vector> {
        let is_airborne = animal.is(Flags::AIRBORNE);
        let mut route =
            Vec::from_iter((animal.leg.arrives > self.stage.clock.tick).then_some(animal.leg.end));
        if let Some(task) = animal.task {
            route.extend(task.corners.ahead().iter().map(|tile| tile.centre()));
            // The point of a flight is what it flees from.
            let is_place = origin_of(task.kind, Vector::new(1.0, 0.0, 0.0)) != Vector::ZERO;
            route.extend((is_place && task.kind != ActionKind::Flee).then_some(task.point));
        }
        route.dedup_by(|next, last| next.ground_distance(*last) < 0.01);
        route.into_iter().map(|point| self.shown_at(self.stage.terrain.confine(point), is_airborne)).collect()
    }

    fn number_of(&self, tile: Tile) -> u32 {
        (tile.z as usize * self.stage.terrain.width() + tile.x as usize) as u32
    }
}
