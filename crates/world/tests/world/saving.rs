//! Saved worlds, branches, and the histories that recordings rely on.

use ecotone_contract::{AgentId, Host};
use ecotone_flock::Backend;
use ecotone_world::{RULES_VERSION, Scenario, World, internal};

use crate::support::{build, owned};

fn small(name: &str, animals: u32) -> Scenario {
    Scenario::load(name, &[]).unwrap().grown_to(animals).unwrap()
}

fn advanced(scenario: &Scenario, ticks: u32) -> (World, impl Host + use<>) {
    let (mut world, host) = build(scenario);
    (0..ticks).for_each(|_| world.advance(&host).unwrap());
    (world, host)
}

#[test]
fn a_history_changes_only_with_the_version_of_the_rules() {
    let hashes = ["meadow", "pack", "murmuration", "vicsek"]
        .map(|name| advanced(&small(name, 400), 1200).0.state_hash().unwrap().to_string());
    // If these change, recordings no longer replay: raise RULES_VERSION with them.
    assert_eq!(
        (RULES_VERSION, hashes.join(" ").as_str()),
        (1, "86a81e0209d4ef17 d790a6c23f1cb935 299461209560001a 879620e16405a270")
    );
}

#[test]
fn a_crowd_that_is_searched_finely_has_the_history_that_the_rules_give_it() {
    let crowded = [
        "terrain.width=24",
        "terrain.depth=24",
        "terrain.island=false",
        "terrain.burrows=0.02",
        "species.rabbit.founders.urge=[0.9,1]",
        "species.rabbit.breeding.gestation=10",
        "species.rabbit.instincts.flight_distance=1",
    ];
    let world = advanced(&Scenario::load("meadow", &owned(&crowded)).unwrap(), 400).0;
    // From Ecotone 0.1.0, which searches all crowds alike.
    assert_eq!((RULES_VERSION, world.state_hash().unwrap().to_string().as_str()), (1, "6f74e4ea5fe8366f"));
}

#[test]
fn a_world_that_is_saved_and_restored_again_and_again_has_the_same_history() {
    for (name, animals) in [("meadow", 800), ("pack", 200), ("murmuration", 300), ("vicsek", 200)] {
        let scenario = small(name, animals);
        let (mut world, mut host) = build(&scenario);
        // 7 shares no factor with the body update, the compaction or the flock's step.
        for _ in 0..100 {
            (0..7).for_each(|_| world.advance(&host).unwrap());
            let memories = host.memories();
            (world, host) = (
                internal::restore(&scenario, Backend::Cpu, internal::save(&world).unwrap()).unwrap(),
                build(&scenario).1,
            );
            memories.iter().for_each(|(agent, species, memory)| host.take_over(*agent, *species, memory));
        }
        let straight = advanced(&scenario, 700).0;
        assert_eq!(internal::difference(&world, &straight).unwrap(), None, "{name}");
        assert_eq!(
            (world.state_hash().unwrap(), world.decisions()),
            (straight.state_hash().unwrap(), straight.decisions())
        );
    }
}

/// The state hash leaves out the order of storage, wake times, waiting outcomes and mail. All of them shape the future,
/// and all show in who is asked what, and in which order.
#[test]
fn a_restored_world_asks_the_same_questions_in_the_same_order() {
    let questions = |world: &mut World, host: &dyn Host| {
        let batches = world.consult(|asked: &mut Vec<String>, question| {
            asked.push(format!("{:?}", question.percept));
            Some(host.decide(question.percept))
        });
        let asked = batches.unwrap().concat();
        world.step().unwrap();
        asked
    };
    for (name, animals) in [("meadow", 300), ("pack", 200)] {
        let scenario = small(name, animals);
        // Between two compactions, so that the dead and the newborn are out of their regions' order.
        let (mut world, host) = advanced(&scenario, 437);
        let mut restored =
            internal::restore(&scenario, Backend::Cpu, internal::save(&world).unwrap()).unwrap();
        let new_host = build(&scenario).1;
        for (agent, species, memory) in host.memories() {
            new_host.take_over(agent, species, &memory);
        }
        let mut count = 0;
        for _ in 0..200 {
            let asked = questions(&mut world, &host);
            assert_eq!(questions(&mut restored, &new_host), asked, "{name} at tick {}", world.tick());
            count += asked.len();
        }
        assert!(count > 1000, "{count}");
    }
}

#[test]
fn a_world_is_not_restored_under_another_scenario() {
    let world = advanced(&small("meadow", 400), 10).0;
    for other in [small("meadow", 900), small("vicsek", 400)] {
        assert!(
            internal::restore(&other, Backend::Cpu, internal::save(&world).unwrap())
                .is_err_and(|error| error.is_bad_input())
        );
    }
}

#[test]
fn a_branch_keeps_the_map_and_the_bodies_and_its_energy_balances() {
    let (world, host) = advanced(&small("meadow", 600), 400);
    let reseeded = internal::branch(&world, &owned(&["seed=5"]), Backend::Cpu).unwrap();
    assert_eq!(internal::difference(&reseeded, &world).unwrap(), None);
    assert_eq!(reseeded.snapshot().unwrap(), world.snapshot().unwrap());
    let changed = [["seed", "5", "1"], ["terrain.seed", "1", "absent"]];
    assert_eq!(reseeded.scenario().differences(world.scenario()), changed.map(|row| row.map(String::from)));

    let leaner =
        ["species.rabbit.body.reserve=90", "species.rabbit.breeding.newborn_reserve=5", "plants.energy=80"];
    let mut branch = internal::branch(&world, &owned(&leaner), Backend::Cpu).unwrap();
    let difference = internal::difference(&branch, &world).unwrap().unwrap();
    assert!(
        difference.agent.is_some_and(|(agent, species)| agent < AgentId(20) && species == 0),
        "{difference:?}"
    );
    assert_eq!((difference.field, difference.values[0].as_str()), ("reserve", "90"));
    for _ in 0..300 {
        branch.advance(&host).unwrap();
        assert_eq!(branch.living_energy(), branch.ledger().balance());
    }

    for fixed in
        ["terrain.width=99", "tick=0.2", "species.fox.count=1", "species.fox.flight={}", "sky.wraps=true"]
    {
        let error = internal::branch(&world, &owned(&[fixed]), Backend::Cpu).err().unwrap().to_string();
        assert!(error.contains(fixed) && error.contains("start a new run"), "{error}");
    }
}
