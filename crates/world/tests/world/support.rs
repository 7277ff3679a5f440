//! Tiny drawn worlds, in which a test plays the minds.

use std::{collections::BTreeMap, sync::Mutex};

use ecotone_agent_runtime::Minds;
use ecotone_contract::{Action, AgentId, Decision, Host, Status, Surroundings, Vector};
use ecotone_flock::Backend;
use ecotone_world::{Death, Scenario, Specimen, World};

/// Rabbits come first, so their ids do. Nothing mutates or sprouts, and every founder is a grown one.
const SPECIES: &str = r#"
plants.growth = 0
[species.rabbit]
grazes = ["grass"]
uses_burrows = true
founders = { age = [0.2, 0.2], hunger = [0.3, 0.3], thirst = [0.3, 0.3], urge = [0, 0] }
[species.fox]
prey.rabbit = { adult = 1, young = 1 }
prey.bird = { adult = 1, young = 1 }
body.reserve = 800
founders = { age = [0.2, 0.2], hunger = [0.3, 0.3], thirst = [0, 0], urge = [0, 0] }
[species.bird]
grazes = ["grass"]
flight = {}
founders = { age = [0.2, 0.2], hunger = [0, 0], thirst = [0, 0], urge = [0, 0] }
[species.hawk]
prey.bird = { adult = 1, young = 1 }
prey.rabbit = { adult = 0, young = 1 }
hunting = { detection = 10, sprint = 2.5 }
flight = {}
founders = { age = [0.2, 0.2], hunger = [0.3, 0.3], thirst = [0, 0], urge = [0, 0] }
"#;

pub fn build(scenario: &Scenario) -> (World, impl Host + use<>) {
    let world = World::new(scenario, Backend::Cpu).unwrap();
    let host = Minds::built_in().host(&world.info()).unwrap();
    (world, host)
}

pub fn owned(changes: &[&str]) -> Vec<String> {
    changes.iter().map(|&change| change.into()).collect()
}

/// The middle of a tile. Rows count from the bottom of a drawing.
pub fn tile(x: u8, z: u8) -> Vector {
    Vector::new(f32::from(x) + 0.5, 0.0, f32::from(z) + 0.5)
}

/// What an agent was last told.
#[derive(Clone, Debug, Default)]
pub struct Told {
    pub needs: Vec<f32>,
    pub velocity: Vector,
    pub surroundings: Surroundings,
    /// All that it has been told and no test has taken.
    pub outcomes: Vec<Status>,
}

pub struct TestWorld {
    pub world: World,
    pub deaths: Vec<Death>,
    orders: BTreeMap<u64, Action>,
    told: Mutex<BTreeMap<u64, Told>>,
}

impl TestWorld {
    /// In `drawing`, r, f, b and h stand for animals on grass, numbered by species and then as one reads. Within a
    /// species the sexes alternate, female first.
    pub fn new(drawing: &str, changes: &[&str]) -> Self {
        let rows: Vec<_> = drawing.split_whitespace().collect();
        let mut all = Vec::new();
        for species in ["rabbit", "fox", "bird", "hawk"] {
            let marks = rows
                .iter()
                .enumerate()
                .flat_map(|(row, line)| line.match_indices(&species[..1]).map(move |(x, _)| (x, row)));
            let places: Vec<_> =
                marks.map(|(x, row)| [x as f32 + 0.5, (rows.len() - row) as f32 - 0.5]).collect();
            all.extend([
                format!("species.{species}.count={}", places.len()),
                format!("species.{species}.founders.at={places:?}"),
            ]);
            let traits = ["speed", "vision", "desirability", "gestation", "urge", "growth"];
            all.extend(traits.map(|name| format!("species.{species}.genes.{name}.mutation=0")));
        }
        all.extend(owned(changes));
        let text = format!(
            "terrain.drawing = '''{}'''{SPECIES}",
            rows.join("\n").replace(['r', 'f', 'b', 'h'], ".")
        );
        Self::of(World::new(&Scenario::parse(&text, &all).unwrap(), Backend::Cpu).unwrap())
    }

    pub fn of(world: World) -> Self {
        let mut stage = Self { world, deaths: Vec::new(), orders: BTreeMap::new(), told: Mutex::default() };
        stage.run(0.1);
        stage
    }

    pub fn order(&mut self, agent: u64, action: Action) -> &mut Self {
        self.orders.insert(agent, action);
        self
    }

    /// Everybody is asked at every tick, and carries on unless it has orders.
    pub fn run(&mut self, seconds: f32) -> &mut Self {
        for _ in 0..(seconds * 10.0).round() as u32 {
            let orders = std::mem::take(&mut self.orders);
            self.world
                .consult(|(): &mut (), question| {
                    let (percept, mut told) = (question.percept, self.told.lock().unwrap());
                    let told = told.entry(percept.agent.0).or_default();
                    (told.needs, told.surroundings) =
                        (percept.body.needs.into(), Surroundings::of(percept.senses));
                    told.velocity = percept.body.velocity;
                    told.outcomes.extend(percept.outcomes.iter().map(|outcome| outcome.status));
                    Some(
                        orders
                            .get(&percept.agent.0)
                            .map_or(Decision::carry_on(), |&action| Decision::act(action))
                            .wake_after(0.1),
                    )
                })
                .unwrap();
            self.world.step().unwrap();
            self.deaths.extend_from_slice(self.world.deaths());
            assert_eq!(self.world.ledger().balance(), self.world.living_energy());
        }
        self
    }

    pub fn told(&self, agent: u64) -> Told {
        self.told.lock().unwrap()[&agent].clone()
    }

    pub fn outcomes(&mut self, agent: u64) -> Vec<Status> {
        std::mem::take(&mut self.told.lock().unwrap().get_mut(&agent).unwrap().outcomes)
    }

    pub fn animal(&self, agent: u64) -> Specimen {
        (0..4).flat_map(|species| self.world.specimens(species)).find(|one| one.id == AgentId(agent)).unwrap()
    }

    pub fn place(&self, agent: u64) -> Vector {
        self.position(agent).flat()
    }

    pub fn position(&self, agent: u64) -> Vector {
        self.world.snapshot().unwrap().figures.iter().find(|one| one.id == AgentId(agent)).unwrap().position
    }
}
