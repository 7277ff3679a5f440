//! What a viewer is told of a recording: its chronicle, and its minds.

use ecotone_lab::{Chronicle, Explainer};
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
fn a_chronicle_has_the_worlds_own_totals_even_if_its_tables_start_late() {
    let (folder, mut world) = (TempDir::new().unwrap(), live(&Scenario::parse(WARREN, &[]).unwrap()));
    (0..250).for_each(|_| world.advance().unwrap());
    let mut world = world.record(folder.path(), Plan::default(), None).unwrap();
    (0..300).for_each(|_| world.advance().unwrap());
    world.finish().unwrap();
    let recording = Recording::open(folder.path()).unwrap();
    let [first, last] = [250, 550].map(|tick| world_at(&recording, tick));
    assert!(first.born(0) > 0);

    for known in [&first, &last] {
        let Chronicle { history, timeline, births, .. } = Chronicle::read(&recording, known, 550).unwrap();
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
        assert_eq!([marked.into(), births.len() as u64], [last.next_id().0 - first.next_id().0; 2]);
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
        let mut whole = ecotone_lab::life_file(&recording, ecotone_contract::AgentId(agent)).unwrap().turns;
        whole.retain(|turn| turn.tick <= tick);
        let v1::ExplainMindResponse { turns, mind } = explain(agent, tick).await;
        let gist = |turn: &v1::Turn| (turn.tick, turn.reason.clone(), turn.decision.clone());
        assert!(turns.len() >= whole.len().min(5) && turns.len() <= 12, "{agent} at {tick}: {}", turns.len());
        assert!(turns.iter().map(gist).eq(whole[whole.len() - turns.len()..].iter().map(gist)));
        assert_eq!(mind.is_some(), agent == 31);
        if let Some(mind) = mind {
            let acting = mind.intentions.iter().filter(|one| one.waiting_for.starts_with("the action"));
            let mut plans = acting.map(|one| &one.stack.last().unwrap().plan);
            assert!(
                plans.any(|plan| *plan == turns.last().unwrap().reason) && !mind.desires.is_empty(),
                "{mind:?}"
            );
        }
    }
    assert_eq!(explain(99_999, 100).await, v1::ExplainMindResponse::default());
}
