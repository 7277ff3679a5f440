//! One seed, one history.

use ecotone_contract::Host;
use ecotone_world::{Control, Scenario, StateHash};

use crate::support::{build, owned};

fn meadow(seed: u64, animals: u32) -> Scenario {
    let hurry = owned(&["species.rabbit.breeding.gestation=3", "species.rabbit.founders.urge=[0.9,1]"]);
    Scenario::load("meadow", &hurry).unwrap().with_seed(seed).grown_to(animals).unwrap()
}

fn hash_after(scenario: &Scenario, ticks: u32) -> StateHash {
    let (mut world, host) = build(scenario);
    (0..ticks).for_each(|_| world.advance(&host).unwrap());
    assert!(world.born(0) > 0);
    world.state_hash().unwrap()
}

#[test]
fn threads_do_not_matter_in_a_world_large_enough_to_use_them() {
    let hash = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| hash_after(&meadow(3, 24_000), 170))
    };
    assert_eq!(hash(1), hash(3));
}

#[test]
fn another_seed_gives_another_history_on_the_same_map() {
    // Not by the state hash, which takes in the seed and the tick whatever has happened.
    let figures = |seed, ticks| {
        let scenario = meadow(seed, 400).varied(&owned(&["terrain.seed=1"])).unwrap();
        let (mut world, host) = build(&scenario);
        (0..ticks).for_each(|_| world.advance(&host).unwrap());
        world.snapshot().unwrap().figures
    };
    assert_eq!(figures(1, 100), figures(1, 100));
    assert_ne!(figures(1, 100), figures(2, 100));
    assert_ne!(figures(1, 100), figures(1, 101));
}

#[test]
fn neither_the_order_of_answers_nor_who_gives_them_matters() {
    let (mut world, host) = build(&meadow(5, 600));
    for tick in 0..400 {
        if tick % 37 == 0 {
            world.assign(|agent, _, _| Control::new((agent.0 as u32 + tick) % 3, 0));
        }
        let answers = world.consult(|answers: &mut Vec<_>, question| {
            let decision = host.decide(question.percept);
            answers.extend((question.controller > 0).then_some((
                question.handle,
                question.controller,
                decision.clone(),
            )));
            (question.controller == 0).then_some(decision)
        });
        _ = world.snapshot();
        for (handle, controller, decision) in answers.unwrap().concat().into_iter().rev() {
            assert!(
                !world.submit(handle, controller + 1, decision.clone(), false),
                "another's answer was taken"
            );
            assert!(world.submit(handle, controller, decision.clone(), false));
            assert!(!world.submit(handle, controller, decision, false), "a second answer was taken");
        }
        world.step().unwrap();
    }
    assert_eq!(world.state_hash().unwrap(), hash_after(&meadow(5, 600), 400));
}

#[test]
fn a_resolved_scenario_gives_the_same_history() {
    let scenario = meadow(9, 400);
    assert_eq!(
        hash_after(&Scenario::parse(&scenario.resolved().unwrap(), &[]).unwrap(), 100),
        hash_after(&scenario, 100)
    );
}
