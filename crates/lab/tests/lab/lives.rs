//! Lives and decisions, against what the world itself counted.

use ecotone_contract::AgentId;
use ecotone_proto::v1;
use ecotone_recording::{Origin, Plan, Playback, Recording};
use ecotone_world::Scenario;

use crate::runs::{live, recorded};

/// Short lives, in which rabbits breed and foxes hunt.
pub const WARREN: &str = "terrain = { width = 40, depth = 40, scale = 20 }
    [species.rabbit]
    count = 30
    grazes = ['grass', 'sand']
    body = { maturity = 5, lifespan = [30, 60] }
    breeding = { urge_seconds = 5, gestation = 8 }
    [species.fox]
    count = 3
    mind = 'bdi-fox'
    prey.rabbit = { adult = 0.9, young = 0.9 }
    founders.hunger = [0.7, 0.8]";

#[test]
fn every_ledger_adds_up_and_all_lives_together_are_the_world() {
    let (_folder, recording) = recorded(&Scenario::parse(WARREN, &[]).unwrap(), 450);
    let mut playback = Playback::open(&recording, 450).unwrap();
    playback.play_to(450, &mut ()).unwrap();
    let world = playback.into_world();
    let lives: Vec<_> = (1..world.inspect().next_id().0)
        .map(|id| ecotone_lab::life(&recording, AgentId(id)).unwrap())
        .collect();
    let thousandths = |units: f64| (units * 1000.0).round() as i64;
    let ledgers = || lives.iter().map(|life| life.energy.unwrap());
    for (life, ledger) in lives.iter().zip(ledgers()) {
        let left = ledger.opening + ledger.eaten - ledger.burned - ledger.given_to_young;
        assert_eq!(thousandths(left), thousandths(ledger.closing), "{}", life.text);
        assert_eq!((ledger.closing_tick, life.death.is_some()), (life.last_tick, life.verdict.is_some()));
        for parent in [life.mother, life.father].into_iter().filter(|&parent| parent > 0) {
            let parent = &lives[parent as usize - 1];
            assert!(parent.children.contains(&life.agent) || parent.last_tick < life.first_tick);
        }
    }
    assert!(ledgers().any(|ledger| ledger.given_to_young > 0.0 && ledger.eaten > 0.0));
    assert_eq!(ledgers().map(|ledger| thousandths(ledger.burned)).sum::<i64>(), world.ledger().burned as i64);
    assert_eq!(lives.iter().map(|life| life.decisions).sum::<u64>(), world.decisions());

    let kills: u64 = lives.iter().map(|life| life.hunting.unwrap().kills).sum();
    let eaten = v1::ListDeathsRequest { cause: "eaten".into(), most: 1, ..Default::default() };
    let eaten = ecotone_lab::deaths(&recording, &eaten).unwrap();
    assert_eq!((eaten.total, eaten.deaths.len()), (kills, 1));
    let eaten_by = |species: &str| {
        let request = v1::ListDeathsRequest { killer_species: species.into(), ..Default::default() };
        ecotone_lab::deaths(&recording, &request).unwrap().total
    };
    assert_eq!([eaten_by("fox"), eaten_by("rabbit")], [kills, 0]);
    assert!(lives.iter().all(|life| life.founder == (life.mother == 0) && !life.text.contains(" --")));
}

#[test]
fn a_bdi_decision_shows_its_percept_its_plans_and_its_outcome() {
    let (_folder, recording) = recorded(&Scenario::parse(WARREN, &[]).unwrap(), 450);
    let turns = (31..=33).flat_map(|fox| ecotone_lab::life_file(&recording, AgentId(fox)).unwrap().turns);
    let hunts = |turn: &v1::Turn| {
        turn.decision.as_ref().unwrap().action.is_some_and(|action| action.kind() == v1::ActionKind::Hunt)
    };
    let late_hunts: Vec<_> =
        turns.filter(|turn| turn.tick > 100 && turn.outcome.is_some()).filter(hunts).collect();
    assert!(!late_hunts.is_empty());
    for hunt in late_hunts {
        let percept = hunt.percept.as_ref().unwrap();
        let action = hunt.decision.as_ref().unwrap().action.unwrap();
        let shown = ecotone_lab::decision(&recording, AgentId(percept.agent), hunt.tick).unwrap();
        assert_eq!((shown.turn.as_ref(), shown.deliberated_at_tick), (Some(&hunt), hunt.tick));
        assert!(percept.animals.iter().any(|other| other.id == action.target && other.catchable));
        let candidates: Vec<_> = shown.deliberations.iter().flat_map(|one| &one.candidates).collect();
        assert!(candidates.iter().any(|one| one.rejection.is_some()), "{}", shown.text);
        assert!(
            candidates.iter().any(|one| one.rejection.is_none() && one.plan == hunt.reason),
            "{}",
            shown.text
        );
    }
}

#[test]
fn want_is_put_down_to_the_mind_only_where_there_was_something_to_have() {
    let blame = |mind: &str, plants: &str| {
        let lawn = "terrain = { width = 12, depth = 12, island = false, classes = { water = 0, sand = 0, grass = 1, mountain = 1 } }
            species.rabbit = { count = 1, grazes = ['grass'], founders = { hunger = [0.9, 0.9], thirst = [0, 0], age = [0.1, 0.1] } }";
        let changes = [
            format!("species.rabbit.mind={mind}"),
            format!("plants.start={plants}"),
            "plants.growth=0".into(),
        ];
        let (_folder, recording) = recorded(&Scenario::parse(lawn, &changes).unwrap(), 300);
        let life = ecotone_lab::life(&recording, AgentId(1)).unwrap();
        life.death.zip(life.verdict).map(|(death, verdict)| format!("{} {}", death.cause, verdict.blame))
    };
    assert_eq!(blame("wanderer", "0.5").unwrap(), "hunger logic");
    assert_eq!(blame("reactive", "0").unwrap(), "hunger scarcity");
    assert_eq!(blame("reactive", "0.5"), None);
}

#[test]
fn starving_is_bad_luck_only_where_food_was_often_in_sight() {
    let verdict = |rabbits: u32, hunger: f32| {
        let lawn = format!(
            "terrain = {{ drawing = '......' }}
            species.rabbit = {{ count = {rabbits}, mind = 'wanderer', body = {{ upkeep = 0, reserve = 1, flesh = 1, lifespan = [{life}, {life}] }}, breeding.newborn_reserve = 1, founders.age = [0, 0] }}
            species.fox = {{ count = 1, prey.rabbit = {{ adult = 1e-9, young = 1e-9 }}, founders = {{ hunger = [{hunger}, {hunger}], thirst = [0, 0] }} }}",
            life = if rabbits == 1 { 1 } else { 1000 }
        );
        let (_folder, recording) = recorded(&Scenario::parse(&lawn, &[]).unwrap(), 600);
        let fox = ecotone_lab::life(&recording, AgentId(u64::from(rabbits) + 1)).unwrap();
        assert!(fox.hunting.unwrap().hunts > 0, "{}", fox.text);
        fox.verdict.unwrap().blame
    };
    // The lone rabbit soon dies of age. The last fox has time for only two pounces.
    assert_eq!([verdict(1, 0.8), verdict(4, 0.8), verdict(4, 0.95)], ["scarcity", "chance", "chance"]);
}

#[test]
fn parents_from_before_the_recording_are_found_or_said_to_be_unknown() {
    let (folder, recording) = recorded(&Scenario::parse(WARREN, &[]).unwrap(), 250);
    let child = ecotone_lab::life(&recording, AgentId(34)).unwrap();
    assert!(child.mother > 0 && !child.partial && child.first_tick < 200 && child.last_tick > 200);
    for file in ["0000000000.log", "0000000000.checkpoint", "0000000100.log", "0000000100.checkpoint"] {
        std::fs::remove_file(folder.path().join("log").join(file)).unwrap();
    }
    let trimmed = ecotone_lab::life(&Recording::open(folder.path()).unwrap(), AgentId(34)).unwrap();
    assert_eq!((trimmed.mother, trimmed.father, trimmed.partial), (child.mother, child.father, true));

    let mut world = live(&Scenario::parse(WARREN, &[]).unwrap());
    for _ in 0..200 {
        world.advance().unwrap();
    }
    let origin = Origin { run: "warren".into(), run_id: String::new(), tick: 200, changes: Vec::new() };
    let folder = tempfile::tempdir().unwrap();
    world.record(folder.path(), Plan::default(), Some(origin)).unwrap().finish().unwrap();
    let fork = Recording::open(folder.path()).unwrap();
    let [child, fox] = [34, 31].map(|agent| ecotone_lab::life(&fork, AgentId(agent)).unwrap());
    assert_eq!([(child.founder, child.partial), (fox.founder, fox.partial)], [(false, true), (true, true)]);
    assert!(child.text.contains("its parents are not known"), "{}", child.text);
    let deaths = ecotone_lab::deaths(&fork, &Default::default()).unwrap();
    for text in [child.text, deaths.text] {
        assert!(text.starts_with("This run is a fork of \"warren\" at 20.0 s (tick 200)"), "{text}");
    }
}

#[test]
fn being_eaten_is_put_down_to_the_mind_of_prey_that_saw_it_coming_and_did_not_flee() {
    let blames = |mind: &str| {
        let changes =
            [format!("species.rabbit.mind={mind}"), "species.fox.prey.rabbit={adult=1,young=1}".into()];
        let (_folder, recording) = recorded(&Scenario::parse(WARREN, &changes).unwrap(), 300);
        let eaten = v1::ListDeathsRequest { cause: "eaten".into(), ..Default::default() };
        let deaths = ecotone_lab::deaths(&recording, &eaten).unwrap().deaths;
        let blame = |death: &v1::Demise| {
            ecotone_lab::life(&recording, AgentId(death.agent)).unwrap().verdict.unwrap().blame
        };
        deaths.iter().map(blame).collect::<Vec<_>>()
    };
    let heedless = blames("wanderer");
    let wary = blames("reactive");
    assert!(heedless.iter().any(|blame| blame == "logic"), "{heedless:?}");
    assert!(!wary.is_empty() && wary.iter().all(|blame| blame == "chance"), "{wary:?}");
}

#[test]
fn deaths_are_told_in_the_words_of_the_recordings_schema() {
    let (folder, _) = recorded(&Scenario::parse(WARREN, &[]).unwrap(), 300);
    let path = folder.path().join("run.json");
    let mut manifest: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let causes = manifest["schema"]["causes"].as_array_mut().unwrap();
    causes.retain(|cause| cause["name"] == "eaten");
    causes[0]["phrase"] = "caught".into();
    std::fs::write(path, manifest.to_string()).unwrap();

    let recording = Recording::open(folder.path()).unwrap();
    let of_cause = |cause: &str| {
        ecotone_lab::deaths(&recording, &v1::ListDeathsRequest { cause: cause.into(), ..Default::default() })
    };
    assert!(of_cause("age").unwrap_err().to_string().ends_with("there are eaten"));
    let eaten = of_cause("eaten").unwrap();
    assert!(eaten.text.contains("caught by fox"), "{}", eaten.text);
    let life = ecotone_lab::life(&recording, AgentId(eaten.deaths[0].agent)).unwrap();
    assert!(life.text.contains("It was caught by fox"), "{}", life.text);
}

#[test]
fn what_a_recording_does_not_hold_is_named() {
    let (_folder, recording) = recorded(&Scenario::parse(WARREN, &[]).unwrap(), 150);
    let newborn = ecotone_lab::life(&recording, AgentId(34)).unwrap();
    let wolves = v1::ListDeathsRequest { species: "wolf".into(), ..Default::default() };
    let errors = [
        (ecotone_lab::life(&recording, AgentId(0)).err(), "no agent 0"),
        (ecotone_lab::life(&recording, AgentId(u64::MAX)).err(), "no agent 18446744073709551615"),
        (ecotone_lab::decision(&recording, AgentId(9999), 10).err(), "no agent 9999"),
        (ecotone_lab::decision(&recording, AgentId(1), u64::MAX).err(), "goes from 0 to 150"),
        (
            ecotone_lab::decision(&recording, AgentId(34), 3).err(),
            &format!("starts at tick {}", newborn.first_tick),
        ),
        (ecotone_lab::deaths(&recording, &wolves).err(), "there are rabbit, fox"),
    ];
    for (error, expected) in errors {
        let error = error.expect(expected);
        assert!(error.is_bad_input() && error.to_string().contains(expected), "{error}");
    }
}
