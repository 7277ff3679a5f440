//! Where two worlds differ.

use std::{collections::BTreeMap, sync::Arc};

use ecotone_contract::{AgentId, SpeciesId, Vector};
use ecotone_flock::Boid;

use crate::{World, WorldError, animal::Animal, conduct::origin_of, observe::hash, world::Stage};

/// One thing that is not the same in two worlds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Whose it is, unless it is the world's.
    pub agent: Option<(AgentId, SpeciesId)>,
    /// Such as `position` or `plants`.
    pub field: &'static str,
    /// As it is in each world, for a person to read.
    pub values: [String; 2],
}

/// A name, and a value for a person to read.
type Field = (&'static str, String);

#[derive(Clone, Copy)]
enum Body<'a> {
    Animal(&'a Animal),
    Boid(&'a Boid),
}

#[doc(hidden)]
impl World {
    /// The first field that differs of the living agent with the lowest id that has one; or else what differs in the
    /// world as a whole. Like the state hash it leaves out who decides for whom; unlike it, also the seed.
    pub fn difference(&self, other: &Self) -> Result<Option<Difference>, WorldError> {
        let skies = [self.sky.save()?, other.sky.save()?];
        let (ours, theirs) = (self.bodies(&skies[0].boids), other.bodies(&skies[1].boids));
        let mut bytes = Vec::new();
        let mut is_same = |id: &AgentId| match (ours.get(id), theirs.get(id)) {
            (Some((_, Body::Animal(one))), Some((_, Body::Animal(two)))) => {
                hash(one, &mut bytes) == hash(two, &mut bytes)
            }
            (Some((_, Body::Boid(one))), Some((_, Body::Boid(two)))) => one == two,
            _ => false,
        };
        let odd = ours.iter().find(|(id, _)| !is_same(id));
        let newcomer = theirs.iter().find(|(id, _)| !ours.contains_key(id));
        let Some((&id, &(species, _))) = odd.into_iter().chain(newcomer).min_by_key(|(id, _)| **id) else {
            return Ok(first_of(None, [self.fields(other), other.fields(self)]));
        };
        let fields = [(self, &ours), (other, &theirs)].map(|(world, bodies)| match bodies.get(&id) {
            Some((_, Body::Animal(animal))) => animal_fields(animal, &world.stage),
            Some((_, Body::Boid(boid))) => boid_fields(boid, world.stage.terrain.origin),
            None => vec![("alive", "no".into())],
        });
        Ok(first_of(Some((id, species)), fields))
    }

    fn bodies<'a>(&'a self, boids: &'a [Boid]) -> BTreeMap<AgentId, (SpeciesId, Body<'a>)> {
        let animals = self.animal_herds().flat_map(|(species, herd)| {
            herd.living()
                .map(move |agent| (agent.animal.id, (species as SpeciesId, Body::Animal(&agent.animal))))
        });
        let boids = boids.iter().filter(|boid| boid.activity.is_alive());
        animals.chain(boids.map(|boid| (AgentId(boid.id), (boid.kind, Body::Boid(boid))))).collect()
    }

    fn fields(&self, other: &Self) -> Vec<Field> {
        let (ours, theirs) = (&self.fleet.avatars, &other.fleet.avatars);
        let is_odd = |name: &&Arc<str>| {
            hash(&ours.get(*name), &mut Vec::new()) != hash(&theirs.get(*name), &mut Vec::new())
        };
        let avatar = ours.keys().chain(theirs.keys()).filter(is_odd).min().map(|name| match ours.get(name) {
            Some(avatar) => format!("{name:?}: {avatar:?}"),
            None => format!("{name:?} is not there"),
        });
        let plants = &self.stage.plants;
        let layout = hash(&plants.tiles.patches, &mut Vec::new());
        vec![
            ("tick", self.tick().to_string()),
            ("plants", format!("{} (layout {layout:016x})", plants.count)),
            ("avatar", avatar.unwrap_or_default()),
            ("next_id", self.next_id.to_string()),
            ("ledger", format!("{:?}", self.ledger)),
        ]
    }
}

fn first_of(agent: Option<(AgentId, SpeciesId)>, [ours, theirs]: [Vec<Field>; 2]) -> Option<Difference> {
    let ((field, ours), (_, theirs)) = ours.into_iter().zip(theirs).find(|(ours, theirs)| ours != theirs)?;
    Some(Difference { agent, field, values: [ours, theirs] })
}

fn point(Vector { x, y, z }: Vector) -> String {
    format!("({x}, {y}, {z})")
}

/// Causes come before their effects.
fn animal_fields(animal: &Animal, stage: &Stage) -> Vec<Field> {
    let (tick, origin) = (stage.clock.tick, stage.terrain.origin);
    let action = animal.task.map_or("none".into(), |task| match task.target {
        AgentId(0) => format!("{} {}", task.kind.name(), point(task.point + origin_of(task.kind, origin))),
        target => format!("{} {target}", task.kind.name()),
    });
    vec![
        ("alive", "yes".into()),
        ("genes", format!("{:?}", animal.genome.traits())),
        ("action", action),
        ("position", point(animal.leg.at(tick) + origin)),
        ("destination", format!("{} at tick {}", point(animal.leg.end + origin), animal.leg.arrives)),
        ("reserve", (f64::from(animal.reserve) / 1000.0).to_string()),
        ("thirst", animal.thirst.to_string()),
        ("urge", animal.urge.to_string()),
        ("strain", animal.strain.to_string()),
        ("fatigue", animal.fatigue.to_string()),
        ("pregnancy", format!("{:?}", animal.pregnancy)),
        ("flags", animal.flags.bits().to_string()),
        ("lifespan", animal.dies_at.to_string()),
        ("state", format!("{animal:?}")),
    ]
}

fn boid_fields(boid: &Boid, origin: Vector) -> Vec<Field> {
    vec![
        ("alive", "yes".into()),
        ("goal", boid.goal.map_or("none".into(), |goal| point(origin + goal.into()))),
        ("steering", format!("{:?}", boid.steering)),
        ("velocity", point(boid.velocity.into())),
        ("position", point(origin + boid.position.into())),
        ("fatigue", boid.fatigue.to_string()),
        ("state", format!("{boid:?}")),
    ]
}
