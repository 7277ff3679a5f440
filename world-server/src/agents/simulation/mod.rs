//! Tests the coordinator against a simulated clock, network and clients. A failure names the seed that replays it.

mod simulated_client;

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use ecotone_agent_runtime::Minds;
use ecotone_contract::{Action, ActionKind, AgentId, Decision, Mind, Percept, Stream, Vector};
use ecotone_flock::Backend;
use ecotone_proto::{PROTOCOL_VERSION, v1};
use ecotone_recording::{Plan, Playback, Recording};
use ecotone_world::{Scenario, StateHash, World};

use self::simulated_client::SimulatedClient;
use super::{AgentCoordinator, JoiningAgentClient};
use crate::{
    LiveWorld, Options, agents::client::AgentOutbox, join_limits::MAX_CLIENTS, pace::WaitUntil,
    run_info::RunInfo,
};

const DEADLINE: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_millis(600);
const FAULTY_TICKS: u64 = 30;
/// Ticks without new faults: enough for frozen clients to count as dead, and then for every agent to be due.
const CALM_TICKS: u64 = 20;

/// Rabbits that breed at once and die young, on a small lawn.
const SCENARIO: &str = "terrain = { width = 16, depth = 16, island = false }
    [species.rabbit]
    count = 14
    mind = 'counter'
    grazes = ['grass']
    body = { maturity = 1, lifespan = [3, 12] }
    founders = { urge = [1, 1], hunger = [0, 0], thirst = [0, 0] }
    breeding = { acceptance = 1, gestation = 1, litter = [1, 1] }
    [species.fox]
    count = 3
    mind = 'counter'
    prey.rabbit = {}";

/// The ticks at which each agent was decided for, by any mind.
type DecisionLog = Arc<Mutex<BTreeMap<AgentId, Vec<u64>>>>;

/// Where it walks depends on how often it has decided, so a lost memory or a lost percept changes the history.
struct CountingMind(DecisionLog);

impl Mind for CountingMind {
    type Memory = u8;

    fn decide(&self, count: &mut u8, percept: &Percept, _: &mut Stream) -> Decision {
        self.0.lock().unwrap().entry(percept.agent).or_default().push(percept.tick);
        *count += 1;
        let action = match percept.senses.mate() {
            Some(mate) => Action::on(ActionKind::Court, mate.id),
            None => Action::at(ActionKind::Walk, Vector::new(1.0, 0.0, 0.0).turned((*count).into())),
        };
        Decision::act(action).wake_after(0.3)
    }

    fn pack(&self, count: &u8) -> Option<Vec<u8>> {
        Some(vec![*count])
    }

    fn unpack(&self, bytes: &[u8]) -> Option<u8> {
        bytes.first().copied()
    }
}

struct Simulation {
    coordinator: AgentCoordinator,
    minds: Minds,
    decision_log: DecisionLog,
    clients: Vec<SimulatedClient>,
    random: Stream,
    now: Instant,
    /// Whether anything goes wrong, or clients only come and go.
    has_faults: bool,
}

impl Simulation {
    fn new(scenario: &Scenario, seed: u64, has_faults: bool, folder: Option<&Path>) -> Self {
        let world = World::new(scenario, Backend::Cpu).unwrap();
        let decision_log = DecisionLog::default();
        let shared = decision_log.clone();
        let minds = Minds::built_in().with("counter", move |_, _| Ok(CountingMind(shared.clone())));
        let info = world.info();
        let options = Options { deadline: Some(DEADLINE), patience: PATIENCE, ..Options::default() };
        let mut world = LiveWorld::new(world, minds.host(&info).unwrap());
        if let Some(folder) = folder {
            let mut plan = Plan::default();
            plan.checkpoint_seconds = 1.3;
            world = world.record(folder, plan, None).unwrap();
        }
        let run = RunInfo::new(&world.run_id, world.epoch, &world);
        let coordinator = AgentCoordinator::new(world, run, &options);
        let random = Stream::keyed(seed, 0, 0, 0);
        let now = Instant::now();
        Self { coordinator, minds, decision_log, clients: Vec::new(), random, now, has_faults }
    }

    /// At random, has a client join, leave or suffer a fault.
    fn disturb_a_client(&mut self) {
        let random = &mut self.random;
        let coordinator = &mut self.coordinator;
        let now = self.now;
        if coordinator.world.tick() >= FAULTY_TICKS || !random.chance(0.15) {
            return;
        }
        let chosen = random.below(self.clients.len() as u32 + 1) as usize;
        let Some(client) = self.clients.get_mut(chosen) else {
            let host = Box::new(self.minds.host(&coordinator.world.info()).unwrap());
            self.clients.push_mut(SimulatedClient::new(chosen, claims(random), host)).connect(coordinator);
            return;
        };
        match random.below(if self.has_faults { 8 } else { 2 }) {
            0 => client.leave(now),
            1 if !client.is_connected() => client.connect(coordinator),
            1 => {}
            2 => client.kill(coordinator),
            3 => client.frozen_until = Some(now + DEADLINE * random.below(12)),
            4 => client.is_cut = true,
            5 => client.connect(coordinator),
            6 => client.latency = Duration::from_millis(random.below(150).into()),
            _ => client.repeats = !client.repeats,
        }
    }

    /// Lets time pass, and messages arrive, until the coordinator stops waiting.
    fn wait(&mut self, is_over: fn(&mut AgentCoordinator, Instant) -> Result<(), WaitUntil>) {
        let began = self.now;
        loop {
            self.disturb_a_client();
            for client in &mut self.clients {
                client.exchange(&mut self.coordinator, self.now);
            }
            if is_over(&mut self.coordinator, self.now).is_ok() {
                return;
            }
            self.now += Duration::from_millis(20);
            assert!(
                self.now - began <= DEADLINE + Duration::from_millis(20),
                "the world waited beyond its deadline"
            );
        }
    }

    fn tick(&mut self) {
        self.wait(AgentCoordinator::reassign_agents);
        self.coordinator.send_percepts(|| self.now).unwrap();
        for client in &mut self.clients {
            client.collect(self.now);
        }
        self.check_that_all_agree();
        self.wait(AgentCoordinator::poll);
        self.coordinator.step().unwrap();
        self.now += DEADLINE;
    }

    /// The world, the status and what each client has been told say the same of who drives whom.
    fn check_that_all_agree(&self) {
        let world = &self.coordinator.world;
        for client in self.coordinator.status(0, self.now).clients {
            let all = (0..2).flat_map(|species| world.specimens(species));
            let mut own: Vec<_> =
                all.filter(|one| one.control.controller == client.id).map(|one| one.id.0).collect();
            own.sort_unstable();
            assert_eq!(own.len() as u64, client.agents);
            assert_eq!(self.clients.iter().find_map(|simulated| simulated.told_to(client.id)), Some(own));
        }
    }

    fn run(mut self) -> (StateHash, AgentCoordinator) {
        for _ in 0..FAULTY_TICKS {
            self.tick();
        }
        for client in &mut self.clients {
            client.latency = Duration::ZERO;
        }
        for _ in 0..CALM_TICKS {
            self.tick();
        }

        let world = &self.coordinator.world;
        let decision_log = self.decision_log.lock().unwrap();
        for one in (0..2).flat_map(|species| world.specimens(species)).filter(|one| one.age_seconds > 0.0) {
            let last = decision_log[&one.id].iter().max().unwrap();
            assert!(last + 5 >= world.tick(), "agent {} has been lost since tick {last}", one.id);
        }
        for (agent, ticks) in decision_log.iter() {
            let mut ticks = ticks.clone();
            ticks.sort_unstable();
            assert!(ticks.is_sorted_by(|a, b| a < b), "agent {agent} was driven twice: {ticks:?}");
        }
        let decided: usize = decision_log.values().map(Vec::len).sum();
        assert!(world.decisions() <= decided as u64, "an answer was taken twice");
        drop(decision_log);
        (world.state_hash().unwrap(), self.coordinator)
    }
}

fn claims(random: &mut Stream) -> Vec<v1::Claim> {
    let rabbits = v1::Claim { species: "rabbit".into(), ..Default::default() };
    match random.below(6) {
        0 => vec![v1::Claim { share: 0.5, ..rabbits }],
        1 => vec![v1::Claim { count: 1 + random.below(4), ..rabbits }],
        2 => vec![v1::Claim { ids: vec![1 + u64::from(random.below(17))], ..Default::default() }],
        _ => Vec::new(),
    }
}

/// Runs the schedules, and returns each one's result.
fn schedules(has_faults: bool) -> impl Iterator<Item = (u64, StateHash, AgentCoordinator)> {
    let count = if std::env::var_os("ECOTONE_FULL").is_some() { 10_000 } else { 1000 };
    let scenario = Scenario::parse(SCENARIO, &[]).unwrap();
    (0..count).map(move |seed| {
        let simulation = std::panic::AssertUnwindSafe(Simulation::new(&scenario, seed, has_faults, None));
        let (hash, coordinator) =
            std::panic::catch_unwind(|| { simulation }.0.run()).unwrap_or_else(|_| panic!("seed {seed}"));
        (seed, hash, coordinator)
    })
}

fn history_without_clients() -> StateHash {
    let Simulation { coordinator: AgentCoordinator { mut world, .. }, .. } =
        Simulation::new(&Scenario::parse(SCENARIO, &[]).unwrap(), 0, false, None);
    for _ in 0..FAULTY_TICKS + CALM_TICKS {
        world.advance().unwrap();
    }
    assert!(world.born(0) > 0 && world.census().animals[0] < 14 + world.born(0), "no birth, or no death");
    world.state_hash().unwrap()
}

#[test]
fn one_client_too_many_is_refused_until_another_goes() {
    let Simulation { mut coordinator, .. } =
        Simulation::new(&Scenario::parse(SCENARIO, &[]).unwrap(), 0, false, None);
    let join = |coordinator: &mut AgentCoordinator| {
        let hello = v1::Hello { protocol_version: PROTOCOL_VERSION, ..Default::default() };
        coordinator.join(JoiningAgentClient {
            hello,
            token: None,
            address: String::new(),
            outbox: AgentOutbox::new().0,
        })
    };
    for _ in 0..MAX_CLIENTS {
        join(&mut coordinator).unwrap();
    }
    assert_eq!(join(&mut coordinator).unwrap_err().message(), "the world has 1024 clients already");
    coordinator.disconnect(1, None);
    join(&mut coordinator).unwrap();
}

#[test]
fn however_clients_join_and_leave_the_history_is_that_of_one_process() {
    let alone = history_without_clients();
    let mut remote_decisions = 0;
    for (seed, hash, coordinator) in schedules(false) {
        assert_eq!((hash, coordinator.world.missed_deadlines), (alone, 0), "seed {seed}");
        remote_decisions += coordinator.world.remote_decisions;
    }
    assert!(remote_decisions > 100_000, "{remote_decisions}");
}

#[test]
fn through_deaths_freezes_cuts_delays_and_duplicates_no_agent_is_lost_or_driven_twice() {
    let alone = history_without_clients();
    let disturbed = schedules(true)
        .filter(|(_, hash, coordinator)| *hash != alone && coordinator.world.missed_deadlines > 0);
    assert!(disturbed.count() > 500);
}

#[test]
fn whatever_went_wrong_its_recording_replays_from_every_checkpoint() {
    let scenario = Scenario::parse(SCENARIO, &[]).unwrap();
    let mut missed = 0;
    for seed in 0..if std::env::var_os("ECOTONE_FULL").is_some() { 1500 } else { 100 } {
        let folder = tempfile::tempdir().unwrap();
        let (hash, coordinator) = Simulation::new(&scenario, seed, true, Some(folder.path())).run();
        let finished = coordinator.finish(hash, Instant::now()).unwrap();
        let recording = Recording::open(folder.path()).unwrap();
        assert_eq!(recording.checkpoints(), [0, 13, 26, 39]);
        for &tick in recording.checkpoints() {
            let mut playback = Playback::open(&recording, tick).unwrap();
            playback.play_to(u64::MAX, &mut ()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(playback.world().state_hash().unwrap(), hash, "seed {seed}");
            let client_table = playback.clients();
            assert_eq!(
                (client_table.remote_decisions, client_table.missed_deadlines),
                (finished.remote_decisions, finished.missed_deadlines)
            );
        }
        missed += finished.missed_deadlines;
    }
    assert!(missed > 100, "{missed}");
}
