//! A species' settings, with names turned into indices, and the figures that follow for one of its animals.

use std::ops::Deref;

use ecotone_contract::{ActionKind, Flags, SpeciesId, SpeciesInfo, Vector};

use crate::{
    animal::{Animal, energy},
    genes::Trait,
    scenario::{
        Settings,
        air::BoidRule,
        fauna::{Odds, SpeciesSettings},
    },
    terrain::{Terrain, TileSet},
};

#[derive(Debug)]
pub(crate) struct Species {
    pub id: usize,
    pub name: String,
    settings: SpeciesSettings,
    /// The species that it hunts.
    pub quarry: Vec<Link>,
    /// The species that hunt it.
    pub hunters: Vec<Link>,
    /// The tiles whose plants it eats.
    pub pasture: Option<TileSet>,
    /// Those of them that it can get to from the mainland.
    pub mainland_pasture: Option<TileSet>,
    pub actions: Vec<ActionKind>,
    /// The most that a reserve holds.
    pub capacity: u32,
    /// The energy of a body, apart from its reserve.
    pub flesh: u32,
}

/// One strand of the food web, seen from either end.
#[derive(Debug)]
pub(crate) struct Link {
    /// The species at the other end.
    pub species: usize,
    odds: Odds,
    hunter_flies: bool,
}

impl Link {
    /// The chance of a pounce on prey of this age.
    #[inline]
    pub fn odds_on(&self, prey: Flags) -> f32 {
        if prey.has(Flags::JUVENILE) { self.odds.young } else { self.odds.adult }
    }

    /// Whether the hunter could get at such prey, burrows aside.
    #[inline]
    pub fn threatens(&self, prey: Flags) -> bool {
        self.odds_on(prey) > 0.0 && (self.hunter_flies || !prey.has(Flags::AIRBORNE))
    }

    #[inline]
    pub fn reaches(&self, prey: Flags) -> bool {
        self.threatens(prey) && !prey.has(Flags::HIDDEN)
    }
}

impl Deref for Species {
    type Target = SpeciesSettings;

    fn deref(&self) -> &SpeciesSettings {
        &self.settings
    }
}

impl Species {
    pub fn all(scenario: &Settings, terrain: &Terrain) -> Vec<Self> {
        let link = |species, hunter: &SpeciesSettings, prey: &str| {
            if hunter.boid.is_some() {
                let quarry = &scenario.species[prey];
                let hunts = hunter.flock.predator && quarry.boid.is_some() && !quarry.flock.predator;
                return hunts.then_some(Link {
                    species,
                    odds: Odds { adult: 1.0, young: 1.0 },
                    hunter_flies: true,
                });
            }
            let odds = hunter.prey.get(prey).filter(|odds| odds.adult > 0.0 || odds.young > 0.0)?;
            Some(Link { species, odds: odds.clone(), hunter_flies: hunter.flight.is_some() })
        };
        let numbered = || scenario.species.iter().enumerate();
        let one = |(id, (name, settings)): (usize, (&String, &SpeciesSettings))| {
            let quarry: Vec<_> =
                numbered().filter_map(|(other, (prey, _))| link(other, settings, prey)).collect();
            let grazed = |tile, class| settings.grazes.contains(&class) && terrain.open.contains(tile);
            let pasture = (!settings.grazes.is_empty()).then(|| TileSet::of(&terrain.classes, grazed));
            let range = if settings.flight.is_some() { &terrain.open } else { &terrain.zones.mainland };
            let mut local = settings.clone();
            if let Some(goal) = local.boid.as_mut().and_then(|boid| boid.goal.as_mut()) {
                *goal = (Vector::from(*goal) - terrain.origin).into();
            }
            Self {
                id,
                name: name.clone(),
                settings: local,
                actions: actions(settings, !quarry.is_empty(), scenario.sky.rule),
                quarry,
                hunters: numbered().filter_map(|(other, (_, hunter))| link(other, hunter, name)).collect(),
                mainland_pasture: pasture.as_ref().map(|pasture| pasture.and(range)),
                pasture,
                capacity: energy(settings.body.reserve),
                flesh: if settings.boid.is_some() { 0 } else { energy(settings.body.flesh) },
            }
        };
        numbered().map(one).collect()
    }

    pub fn info(&self) -> SpeciesInfo {
        let ids = |links: &[Link]| links.iter().map(|link| link.species as SpeciesId).collect();
        let mut info = SpeciesInfo::default();
        info.id = self.id as SpeciesId;
        info.name = self.name.clone();
        info.actions = self.actions.clone();
        if !self.is_boid() {
            info.needs = ["hunger", "thirst", "urge"].map(String::from).into();
            info.needs.extend((!self.quarry.is_empty()).then(|| "strain".into()));
        }
        info.needs.extend((self.flies() || self.is_boid()).then(|| "fatigue".into()));
        info.traits = Trait::NAMES[..self.trait_count()].iter().map(|&name| name.into()).collect();
        info.eats_plants = self.pasture.is_some();
        (info.prey, info.predators) = (ids(&self.quarry), ids(&self.hunters));
        info.mind = self.mind_name().into();
        info.instincts = self.instincts.clone();
        info.looks.shape = self.looks.shape.name().into();
        (info.looks.male_colour, info.looks.female_colour) = (self.looks.male.0, self.looks.female.0);
        info.looks.size = self.looks.size;
        info
    }

    /// The first so many of the list are the needs that [`Species::info`] names.
    #[inline]
    pub fn needs(&self, animal: &Animal) -> ([f32; 5], usize) {
        if self.is_boid() {
            return ([animal.fatigue; 5], 1);
        }
        let (hunts, flies) = (!self.quarry.is_empty(), self.flies());
        let fourth = if hunts { animal.strain } else { animal.fatigue };
        (
            [self.hunger(animal), animal.thirst, animal.urge, fourth, animal.fatigue],
            3 + usize::from(hunts) + usize::from(flies),
        )
    }

    /// Of a boid's traits only the first two, speed and vision, do anything.
    #[inline]
    pub fn trait_count(&self) -> usize {
        if self.is_boid() { 2 } else { Trait::NAMES.len() }
    }

    /// Whether it is an animal with wings.
    #[inline]
    pub fn flies(&self) -> bool {
        self.flight.is_some()
    }

    #[inline]
    pub fn is_boid(&self) -> bool {
        self.boid.is_some()
    }

    pub fn set_flock(&mut self, flock: ecotone_flock::Kind) {
        self.settings.flock = flock;
    }

    #[inline]
    pub fn hunger(&self, animal: &Animal) -> f32 {
        1.0 - animal.reserve as f32 / self.capacity as f32
    }

    #[inline]
    pub fn factor(&self, animal: &Animal, which: Trait) -> f32 {
        animal.genome.factor(which, &self.genes)
    }

    #[inline]
    fn youth(&self, animal: &Animal) -> f32 {
        if animal.is(Flags::JUVENILE) { self.body.juvenile_factor } else { 1.0 }
    }

    /// What its genes and its state multiply the species' speeds by.
    #[inline]
    pub fn vigour(&self, animal: &Animal) -> f32 {
        let load = if animal.is(Flags::PREGNANT) { self.body.pregnant_factor } else { 1.0 };
        self.factor(animal, Trait::Speed) * self.youth(animal) * load
    }

    /// What its genes and its age multiply the species' vision by.
    #[inline]
    pub fn keenness(&self, animal: &Animal) -> f32 {
        self.factor(animal, Trait::Vision) * self.youth(animal)
    }

    #[inline]
    pub fn vision(&self, animal: &Animal) -> f32 {
        self.senses.vision * self.keenness(animal)
    }

    /// How near prey must be for it to start a hunt.
    #[inline]
    pub fn detection(&self, animal: &Animal) -> f32 {
        let range = if self.is_boid() { self.senses.vision } else { self.hunting.detection };
        range * self.factor(animal, Trait::Vision)
    }

    /// Adds a meal to a reserve, and returns the energy that did not fit.
    pub fn feed(&self, animal: &mut Animal, meal: u64) -> u64 {
        let eaten = meal.min((self.capacity - animal.reserve).into());
        animal.reserve += eaten as u32;
        meal - eaten
    }
}

fn actions(settings: &SpeciesSettings, hunts: bool, rule: BoidRule) -> Vec<ActionKind> {
    if settings.boid.is_some() {
        return match rule {
            BoidRule::Reynolds => vec![ActionKind::Fly, ActionKind::Flock, ActionKind::Steer],
            _ => vec![ActionKind::Flock],
        };
    }
    let legal = [
        (ActionKind::Rest, true),
        (ActionKind::Walk, true),
        (ActionKind::GoTo, true),
        (ActionKind::Graze, !settings.grazes.is_empty()),
        (ActionKind::Drink, true),
        (ActionKind::Hunt, hunts),
        (ActionKind::Flee, true),
        (ActionKind::Hide, settings.uses_burrows),
        (ActionKind::Court, true),
        (ActionKind::Fly, settings.flight.is_some()),
        (ActionKind::Flock, settings.flight.is_some()),
        (ActionKind::Steer, settings.flight.is_some()),
    ];
    legal.into_iter().filter_map(|(kind, legal)| legal.then_some(kind)).collect()
}
