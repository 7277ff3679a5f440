//! A session against a simulated clock, network and clients. A failure names the seed that replays it.

mod peer;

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

use self::peer::Peer;
use super::{Arrival, MAX_CLIENTS, Session, Waiting};
use crate::{LiveWorld, Options, client::Outbox, services::Run};

const DEADLINE: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_millis(600);
const STORMY_TICKS: u64 = 30;
/// Enough for the frozen to be taken for dead, and then for everybody to be due.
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
type Thoughts = Arc<Mutex<BTreeMap<AgentId, Vec<u64>>>>;

/// Where it walks depends on how often it has decided, so a lost memory or a lost percept changes the history.
struct Counter(Thoughts);

impl Mind for Counter {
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

struct Trial {
    session: Session,
    minds: Minds,
    thoughts: Thoughts,
    peers: Vec<Peer>,
    random: Stream,
    now: Instant,
    /// Whether anything goes wrong, or clients only come and go.
    has_faults: bool,
}

impl Trial {
    fn new(scenario: &Scenario, seed: u64, has_faults: bool, folder: Option<&Path>) -> Self {
        let (world, thoughts) = (World::new(scenario, Backend::Cpu).unwrap(), Thoughts::default());
        let shared = thoughts.clone();
        let minds = Minds::built_in().with("counter", move |_, _| Ok(Counter(shared.clone())));
        let (info, options) =
            (world.info(), Options { deadline: Some(DEADLINE), patience: PATIENCE, ..Options::default() });
        let mut world = LiveWorld::new(world, minds.host(&info).unwrap());
        if let Some(folder) = folder {
            let mut plan = Plan::default();
            plan.checkpoint_seconds = 1.3;
            world = world.record(folder, plan, None).unwrap();
        }
        let run = Run::new(&world.run_id, world.epoch, &world);
        let session = Session::new(world, run, &options);
        let (random, now) = (Stream::keyed(seed, 0, 0, 0), Instant::now());
        Self { session, minds, thoughts, peers: Vec::new(), random, now, has_faults }
    }

    /// Perhaps something happens to a client.
    fn meddle(&mut self) {
        let (random, session, now) = (&mut self.random, &mut self.session, self.now);
        if session.world.tick() >= STORMY_TICKS || !random.chance(0.15) {
            return;
        }
        let chosen = random.below(self.peers.len() as u32 + 1) as usize;
        let Some(peer) = self.peers.get_mut(chosen) else {
            let host = Box::new(self.minds.host(&session.world.info()).unwrap());
            return self.peers.push_mut(Peer::new(chosen, claims(random), host)).connect(session);
        };
        match random.below(if self.has_faults { 8 } else { 2 }) {
            0 => peer.leave(now),
            1 if !peer.is_connected() => peer.connect(session),
            1 => {}
            2 => peer.kill(session),
            3 => peer.frozen_until = Some(now + DEADLINE * random.below(12)),
            4 => peer.is_cut = true,
            5 => peer.connect(session),
            6 => peer.latency = Duration::from_millis(random.below(150).into()),
            _ => peer.repeats = !peer.repeats,
        }
    }

    /// Lets time pass, and messages arrive, until the session stops waiting.
    fn wait(&mut self, is_over: fn(&mut Session, Instant) -> Result<(), Waiting>) {
        let began = self.now;
        loop {
            self.meddle();
            self.peers.iter_mut().for_each(|peer| peer.exchange(&mut self.session, self.now));
            if is_over(&mut self.session, self.now).is_ok() {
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
        self.wait(Session::settle);
        self.session.ask(|| self.now).unwrap();
        self.peers.iter_mut().for_each(|peer| peer.collect(self.now));
        self.check_that_all_agree();
        self.wait(Session::poll);
        self.session.step().unwrap();
        self.now += DEADLINE;
    }

    /// The world, the status and what each client has been told say the same of who drives whom.
    fn check_that_all_agree(&self) {
        let world = &self.session.world;
        for client in self.session.status(0, self.now).clients {
            let all = (0..2).flat_map(|species| world.specimens(species));
            let mut own: Vec<_> =
                all.filter(|one| one.control.controller == client.id).map(|one| one.id.0).collect();
            own.sort_unstable();
            assert_eq!(own.len() as u64, client.agents);
            assert_eq!(self.peers.iter().find_map(|peer| peer.told_to(client.id)), Some(own));
        }
    }

    fn run(mut self) -> (StateHash, Session) {
        (0..STORMY_TICKS).for_each(|_| self.tick());
        self.peers.iter_mut().for_each(|peer| peer.latency = Duration::ZERO);
        (0..CALM_TICKS).for_each(|_| self.tick());

        let (world, thoughts) = (&self.session.world, self.thoughts.lock().unwrap());
        for one in (0..2).flat_map(|species| world.specimens(species)).filter(|one| one.age_seconds > 0.0) {
            let last = thoughts[&one.id].iter().max().unwrap();
            assert!(last + 5 >= world.tick(), "agent {} has been lost since tick {last}", one.id);
        }
        for (agent, ticks) in thoughts.iter() {
            let mut ticks = ticks.clone();
            ticks.sort_unstable();
            assert!(ticks.is_sorted_by(|a, b| a < b), "agent {agent} was driven twice: {ticks:?}");
        }
        let thought: usize = thoughts.values().map(Vec::len).sum();
        assert!(world.decisions() <= thought as u64, "an answer was taken twice");
        drop(thoughts);
        (world.state_hash().unwrap(), self.session)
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
fn schedules(has_faults: bool) -> impl Iterator<Item = (u64, StateHash, Session)> {
    let count = if std::env::var_os("ECOTONE_FULL").is_some() { 10_000 } else { 1000 };
    let scenario = Scenario::parse(SCENARIO, &[]).unwrap();
    (0..count).map(move |seed| {
        let trial = std::panic::AssertUnwindSafe(Trial::new(&scenario, seed, has_faults, None));
        let (hash, session) =
            std::panic::catch_unwind(|| { trial }.0.run()).unwrap_or_else(|_| panic!("seed {seed}"));
        (seed, hash, session)
    })
}

fn history_without_clients() -> StateHash {
    let Trial { session: Session { mut world, .. }, .. } =
        Trial::new(&Scenario::parse(SCENARIO, &[]).unwrap(), 0, false, None);
    (0..STORMY_TICKS + CALM_TICKS).for_each(|_| world.advance().unwrap());
    assert!(world.born(0) > 0 && world.census().animals[0] < 14 + world.born(0), "no birth, or no death");
    world.state_hash().unwrap()
}

#[test]
fn one_client_too_many_is_refused_until_another_goes() {
    let Trial { mut session, .. } = Trial::new(&Scenario::parse(SCENARIO, &[]).unwrap(), 0, false, None);
    let join = |session: &mut Session| {
        let hello = v1::Hello { protocol_version: PROTOCOL_VERSION, ..Default::default() };
        session.join(Arrival { hello, token: None, address: String::new(), outbox: Outbox::new().0 })
    };
    (0..MAX_CLIENTS).for_each(|_| _ = join(&mut session).unwrap());
    assert_eq!(join(&mut session).unwrap_err().message(), "the world has 1024 clients already");
    session.dismiss(1, None);
    join(&mut session).unwrap();
}

#[test]
fn however_clients_join_and_leave_the_history_is_that_of_one_process() {
    let (alone, mut remote_decisions) = (history_without_clients(), 0);
    for (seed, hash, session) in schedules(false) {
        assert_eq!((hash, session.world.missed_deadlines), (alone, 0), "seed {seed}");
        remote_decisions += session.world.remote_decisions;
    }
    assert!(remote_decisions > 100_000, "{remote_decisions}");
}

#[test]
fn through_deaths_freezes_cuts_delays_and_duplicates_no_agent_is_lost_or_driven_twice() {
    let alone = history_without_clients();
    let disturbed =
        schedules(true).filter(|(_, hash, session)| *hash != alone && session.world.missed_deadlines > 0);
    assert!(disturbed.count() > 500);
}

#[test]
fn whatever_went_wrong_its_recording_replays_from_every_checkpoint() {
    let (scenario, mut missed) = (Scenario::parse(SCENARIO, &[]).unwrap(), 0);
    for seed in 0..if std::env::var_os("ECOTONE_FULL").is_some() { 1500 } else { 100 } {
        let folder = tempfile::tempdir().unwrap();
        let (hash, session) = Trial::new(&scenario, seed, true, Some(folder.path())).run();
        let finished = session.finish(hash, Instant::now()).unwrap();
        let recording = Recording::open(folder.path()).unwrap();
        assert_eq!(recording.checkpoints(), [0, 13, 26, 39]);
        for &tick in recording.checkpoints() {
            let mut playback = Playback::open(&recording, tick).unwrap();
            playback.play_to(u64::MAX, &mut ()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(playback.world().state_hash().unwrap(), hash, "seed {seed}");
            let cast = playback.clients();
            assert_eq!(
                (cast.remote_decisions, cast.missed_deadlines),
                (finished.remote_decisions, finished.missed_deadlines)
            );
        }
        missed += finished.missed_deadlines;
    }
    assert!(missed > 100, "{missed}");
}
