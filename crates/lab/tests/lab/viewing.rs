//! What a viewer is told of a recording: its history, and its minds.

use ecotone_contract::{ActionKind, AgentId};
use ecotone_lab::internal::{Explainer, RunHistory};
use ecotone_proto::v1::{self, explain_service_server::ExplainService};
use ecotone_recording::{Plan, Playback, Recording};
use ecotone_world::{Cause, Scenario, World};
use tempfile::TempDir;

use crate::{
    lives::WARREN,
    runs::{live, recorded},
};

fn world_at(recording: &Recording, tick: u64) -> World {
    let mut playback = Playback::open(recording, tick).unwrap();
    playback.play_to(tick, &mut ()).unwrap();
    playback.into_world()
}

#[test]
fn a_history_has_the_worlds_own_totals_even_if_its_tables_start_late() {
    let folder = TempDir::new().unwrap();
    let mut world = live(&Scenario::parse(WARREN, &[]).unwrap());
    for _ in 0..250 {
        world.advance().unwrap();
    }
    let mut world = world.record(folder.path(), Plan::default(), None).unwrap();
    for _ in 0..300 {
        world.advance().unwrap();
    }
    world.finish().unwrap();
    let recording = Recording::open(folder.path()).unwrap();
    let [first, last] = [250, 550].map(|tick| world_at(&recording, tick));
    assert!(first.born(0) > 0);

    for known in [&first, &last] {
        let RunHistory { history, timeline, births, .. } = RunHistory::read(&recording, known, 550).unwrap();
        assert_eq!(history.iter().map(|sample| sample.tick).collect::<Vec<_>>(), [250, 300, 400, 500, 550]);
        for sample in history {
            let world = world_at(&recording, sample.tick);
            let dead = [0, 1].map(|species| {
                Cause::ALL.iter().map(|&cause| world.dead(species, cause)).collect::<Vec<_>>()
            });
            assert_eq!((sample.born, sample.dead), (vec![world.born(0), world.born(1)], dead.concat()));
            assert_eq!((sample.plants, sample.animals), (world.census().plants, world.census().animals));
            let speeds: Vec<_> = world.specimens(0).map(|one| one.traits()[0]).collect();
            assert!((sample.trait_means[0] - speeds.iter().sum::<f32>() / speeds.len() as f32).abs() < 1e-3);
        }
        let marked: u32 = timeline.species.iter().flat_map(|events| &events.births).sum();
        assert_eq!(
            [marked.into(), births.len() as u64],
            [last.inspect().next_id().0 - first.inspect().next_id().0; 2]
        );
    }
}

#[test]
fn a_history_has_every_birth_and_death_though_its_tables_end_at_the_last_checkpoint() {
    let (folder, recording) = recorded(&Scenario::parse(WARREN, &[]).unwrap(), 290);
    let world = world_at(&recording, 290);
    let whole = RunHistory::read(&recording, &world, 290).unwrap();
    for table in ["births.csv", "deaths.csv"] {
        let text = std::fs::read_to_string(folder.path().join(table)).unwrap();
        let is_late = |row: &str| row.split(',').next().unwrap().parse().is_ok_and(|tick: u64| tick > 200);
        let kept: String = text.split_inclusive('\n').filter(|row| !is_late(row)).collect();
        assert!(kept.len() < text.len(), "{table}");
        std::fs::write(folder.path().join(table), kept).unwrap();
    }
    assert!(RunHistory::read(&recording, &world, 290).is_err(), "a run that ended cleanly has all its rows");

    let path = folder.path().join("run.json");
    let as_if_killed = std::fs::read_to_string(&path).unwrap().replace("\"ticks\": 290", "\"ticks\": null");
    std::fs::write(path, as_if_killed).unwrap();
    let cut = RunHistory::read(&Recording::open(folder.path()).unwrap(), &world, 290).unwrap();
    assert_eq!(cut.history[0].born, [0, 0]);
    assert_eq!(cut.history.last().unwrap().born, [world.born(0), world.born(1)]);
    assert_eq!((cut.history, cut.timeline, cut.births), (whole.history, whole.timeline, whole.births));
}

#[test]
fn a_history_reads_flock_measures_that_are_undefined() {
    let (folder, recording) = recorded(&Scenario::parse(WARREN, &[]).unwrap(), 1);
    let table = "tick,species,airborne,polarisation,dispersion,clusters,mean_neighbours\n0,fox,0,,,0,\n";
    std::fs::write(folder.path().join("flocks.csv"), table).unwrap();
    let past = RunHistory::read(&recording, &world_at(&recording, 0), 1).unwrap();
    assert_eq!(past.history[0].flocks, [v1::FlockMeasures { species: 1, ..Default::default() }]);
}

#[test]
fn a_hunter_has_arrived_only_once_its_prey_is_dead() {
    let mut world = live(&Scenario::parse(WARREN, &[]).unwrap());
    let mut seen = std::collections::BTreeSet::new();
    while seen.len() < 2 {
        assert!(world.tick() < 450, "{seen:?}");
        world.advance().unwrap();
        let foxes = (31..=33).filter_map(|fox| world.inspect().animal(AgentId(fox)).unwrap());
        for fox in foxes.filter(|fox| fox.status.action == Some(ActionKind::Hunt)) {
            assert!(!fox.has_arrived || world.inspect().animal(fox.target.unwrap()).unwrap().is_none());
            seen.insert(fox.has_arrived);
        }
    }
}

#[tokio::test]
async fn a_mind_shows_its_latest_turns_and_in_agentspeak_what_it_holds() {
    let (folder, _) = recorded(&Scenario::parse(WARREN, &[]).unwrap(), 250);
    let explainer = Explainer::new(Some(folder.path().into()));
    let explain = async |agent, tick| {
        let request = tonic::Request::new(v1::ExplainMindRequest { protocol_version: 1, agent, tick });
        explainer.explain_mind(request).await.unwrap().into_inner()
    };
    let recording = Recording::open(folder.path()).unwrap();
    for (agent, tick) in [(1, 205), (31, 205), (31, 9999), (31, 0)] {
        let mut whole = ecotone_lab::life_file(&recording, AgentId(agent)).unwrap().turns;
        whole.retain(|turn| turn.tick <= tick);
        let v1::ExplainMindResponse { turns, mind } = explain(agent, tick).await;
        let gist = |turn: &v1::Turn| (turn.tick, turn.reason.clone(), turn.decision.clone());
        assert!(turns.len() >= whole.len().min(5) && turns.len() <= 12, "{agent} at {tick}: {}", turns.len());
        assert!(turns.iter().map(gist).eq(whole[whole.len() - turns.len()..].iter().map(gist)));
        assert_eq!(mind.is_some(), agent == 31);
        if let Some(mind) = mind {
            let acting = mind.intentions.iter().filter(|one| one.has_body);
            let plans: Vec<_> = acting.map(|one| &one.stack.last().unwrap().plan).collect();
            assert_eq!(plans, [&turns.last().unwrap().reason], "{mind:?}");
            let says_so = |one: &v1::Intention| one.has_body == one.waiting_for.starts_with("the action");
            assert!(mind.intentions.iter().all(says_so) && !mind.desires.is_empty(), "{mind:?}");
        }
    }
    assert_eq!(explain(99_999, 100).await, v1::ExplainMindResponse::default());
}
