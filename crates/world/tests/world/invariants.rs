//! What holds in every world, whatever its minds do.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Mutex,
};

use ecotone_contract::{
    Action, ActionKind, AgentId, Decision, Flags, Host, Percept, Senses, Stream, Surroundings, Vector,
    internal::Ground,
};
use ecotone_world::{Scenario, World};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::support::{build, owned};

/// A crowded islet on which much happens in a minute.
fn hurried(seed: u64, tick: f32, trees: f32) -> Scenario {
    let mut changes =
        vec![format!("seed={seed}"), format!("tick={tick}"), format!("terrain.trees.grass={trees}")];
    changes.extend(owned(&[
        "terrain.width=53",
        "terrain.depth=41",
        "terrain.scale=25",
        "terrain.burrows=0.02",
        "plants.growth=0.02",
    ]));
    for (species, count) in [("rabbit", 70), ("fox", 10), ("bird", 24), ("hawk", 4)] {
        let keys = [
            &format!("count={count}"),
            "breeding.gestation=5",
            "breeding.pause=[2,8]",
            "body.maturity=10",
            "body.lifespan=[60,200]",
        ];
        changes.extend(keys.map(|key| format!("species.{species}.{key}")));
    }
    Scenario::load("meadow", &changes).unwrap()
}

/// Anything at all that a client could send.
pub fn mischief(percept: &Percept, random: &mut Stream) -> Decision {
    use ActionKind::*;
    let kinds = [Unknown, Rest, Walk, GoTo, Graze, Drink, Hunt, Flee, Hide, Court, Fly, Flock, Steer];
    let mut number = || match random.below(24) {
        0 => [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e-40, 0.0, 3e4, -1e9][random.below(8) as usize],
        1..8 => random.below(54) as f32,
        _ => random.between(-5.0, 58.0),
    };
    let (point, sleep) = (Vector::new(number(), number(), number()), number());
    let mut action = Action::at(kinds[random.below(13) as usize], point);
    action.target = percept.senses.animals().last().map_or(percept.agent, |other| other.id);
    Decision::act(action).wake_after(sleep / 30.0)
}

pub fn assert_shortcuts_agree(senses: &dyn Senses) {
    let written = Surroundings::of(senses);
    assert!(written.animals.is_sorted_by_key(|other| other.distance));
    assert_eq!(senses.nearest_plant(), written.nearest_plant());
    assert_eq!(senses.nearest_prey(), written.nearest_prey());
    assert_eq!(senses.mate(), written.mate());
    for within in [f32::NAN, -1.0, 0.0, 5.0, f32::INFINITY] {
        assert_eq!(senses.nearest_threat(within), written.nearest_threat(within));
    }
}

fn living(world: &World) -> BTreeMap<AgentId, f32> {
    (0..4).flat_map(|species| world.specimens(species)).map(|one| (one.id, one.age_seconds)).collect()
}

fn assert_everybody_stands_on_open_land(world: &World) {
    for one in world.snapshot().unwrap().figures.iter().filter(|one| !one.flags.has(Flags::AIRBORNE)) {
        let (terrain, Vector { x, z, .. }) = (world.terrain(), one.position);
        assert!(
            (0.0..terrain.width() as f32).contains(&x) && (0.0..terrain.depth() as f32).contains(&z),
            "{one:?}"
        );
        let tile = terrain.tile(x as usize, z as usize);
        assert!(tile.class != 0 && tile.cover != 1, "{one:?} is on {tile:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if std::env::var_os("ECOTONE_FULL").is_some() { 200 } else { 12 },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        max_global_rejects: 20,
        ..ProptestConfig::default()
    })]

    #[test]
    fn everything_is_accounted_for(
        seed in 0..1_000_000_u64,
        tick in prop::sample::select(vec![0.1_f32, 0.25, 1.0]),
        trees in 0.0..0.3_f32,
        mischievous in prop::sample::select(vec![0.0_f32, 0.2, 0.6]),
    ) {
        let (mut world, host) = build(&hurried(seed, tick, trees));
        // The actions that have had no outcome yet.
        let open = Mutex::new(BTreeSet::new());
        let close = |agent, action_id| assert!(open.lock().unwrap().remove(&(agent, action_id)), "a second outcome");
        let mut before = living(&world);
        for _ in 0..600 {
            let asked = world.consult(|asked: &mut Vec<_>, question| {
                let percept = question.percept;
                asked.push(percept.agent);
                assert_shortcuts_agree(percept.senses);
                percept.outcomes.iter().for_each(|outcome| close(percept.agent, outcome.action_id));
                let under_way: Vec<_> = open.lock().unwrap().range((percept.agent, 0)..=(percept.agent, u32::MAX)).map(|&(_, id)| id).collect();
                assert_eq!(under_way, Vec::from_iter(percept.body.action.map(|action| action.id)), "an action without an outcome");

                let mut random = Stream::keyed(seed, percept.agent.0, percept.tick, 99);
                let mut decision = if random.chance(mischievous) { mischief(percept, &mut random) } else { host.decide(percept) };
                if let Some(action) = &mut decision.action {
                    action.id = percept.tick as u32;
                    open.lock().unwrap().insert((percept.agent, action.id));
                }
                Some(decision)
            });
            let asked = asked.unwrap().concat();
            prop_assert_eq!(asked.len(), BTreeSet::from_iter(&asked).len(), "an agent was asked twice");
            prop_assert!(asked.iter().all(|agent| before.contains_key(agent)), "the dead were asked");

            world.step().unwrap();
            // Anything eaten twice would make energy.
            prop_assert_eq!(world.ledger().balance(), world.living_energy());
            assert_everybody_stands_on_open_land(&world);
            for death in world.deaths() {
                prop_assert!(before.remove(&death.agent).is_some(), "it died twice");
                death.outcomes.iter().for_each(|outcome| close(death.agent, outcome.action_id));
                prop_assert!(open.lock().unwrap().iter().all(|&(agent, _)| agent != death.agent));
            }
            let beat = if world.tick() % (1.0 / tick).round() as u64 == 0 { 1.0 } else { 0.0 };
            before.values_mut().for_each(|age| *age += beat);
            before.extend(world.births().iter().map(|birth| (birth.agent, 0.0)));
            prop_assert_eq!(&living(&world), &before, "every survivor lives each second once");
            prop_assert_eq!(world.census().animals.iter().sum::<u64>(), before.len() as u64);
        }
        // A world in which too little happened does not count, and another is drawn.
        prop_assume!(world.dead(0, ecotone_world::Cause::Eaten) > 0 && world.decisions() > 1000);
    }
}
