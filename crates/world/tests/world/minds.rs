//! AgentSpeak minds in a world.

use std::{fs, sync::Mutex};

use ecotone_contract::{ActionKind, Decision, Host, Recipient};
use ecotone_world::{Scenario, World};

use crate::support::{build, owned};

/// A grown rabbit at the west end of a strip, with this mind.
fn rabbit(drawing: &str, mind: &str, changes: &[&str]) -> (World, impl Host + use<>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mind.asl"), mind).unwrap();
    let text = format!(
        "terrain.drawing = '{drawing}'\nplants.growth = 0\n[species.rabbit]\ncount = 1\nmind = 'mind.asl'\ngrazes = ['grass']
        founders = {{ at = [[1.5, 0.5]], age = [0.2, 0.2], hunger = [0, 0], thirst = [0, 0], urge = [0, 0] }}
        genes = {{ speed.mutation = 0, vision.mutation = 0 }}"
    );
    let path = folder.path().join("strip.toml");
    fs::write(&path, text).unwrap();
    build(&Scenario::load(path.to_str().unwrap(), &owned(changes)).unwrap())
}

/// Each decision of the next so many ticks, with its agent.
fn decisions((world, host): &mut (World, impl Host), ticks: u32) -> Vec<(u64, Decision)> {
    let all = Mutex::new(Vec::new());
    for _ in 0..ticks {
        let decide = |(): &mut (), question: ecotone_world::Question| {
            let decision = host.decide(question.percept);
            all.lock().unwrap().push((question.percept.agent.0, decision.clone()));
            Some(decision)
        };
        world.consult(decide).unwrap();
        world.step().unwrap();
    }
    all.into_inner().unwrap()
}

/// What it said, and which actions it began.
fn story(run: &mut (World, impl Host), ticks: u32) -> Vec<String> {
    let tell = |(_, decision): (u64, Decision)| {
        let said = decision.messages.into_iter().map(|message| message.content);
        said.chain(decision.action.map(|action| format!("{:?}", action.kind)))
    };
    decisions(run, ticks).into_iter().flat_map(tell).collect()
}

#[test]
fn percepts_are_beliefs_and_outcomes_resume_or_fail_plans() {
    let mind = "!go. +!say(X) <- .broadcast(tell, X).
        +!go : female & species(rabbit) & instinct(mine, N) & trait(speed, 1) & water(X, _)[source(percept)] & not plant(_, _)
            <- !say([N, X]); go_to(12.5, 0.5); ?at(E, _); ?time(T); !say([E, T]); graze(13.5, 0.5).
        -!go[outcome(Why)] <- !say(Why); dig.
        +plant(X, _) <- !say(sees(X)). -water(_, _) <- !say(dry).";
    let told = story(&mut rabbit("~..............p", mind, &["species.rabbit.instincts.mine=7"]), 100);
    assert_eq!(told, ["[7,1.5]", "GoTo", "sees(15.5)", "dry", "[12.5,7.4]", "Graze", "gone"]);
}

#[test]
fn a_need_raises_a_desire_which_displaces_an_intention_that_then_resumes() {
    let mind = "!go. +!go <- go_to(20.5, 0.5); .broadcast(tell, arrived).
        @now[priority(1)] +!relieve(thirst) : water(X, Z) <- drink(X, Z); -+limit(1).";
    let changes = ["species.rabbit.founders.thirst=[0.24, 0.24]"];
    assert_eq!(
        story(&mut rabbit("~....................", mind, &changes), 250),
        ["GoTo", "Drink", "GoTo", "arrived"]
    );
}

#[test]
fn a_runaway_intention_leaves_its_animal_and_the_world_running() {
    let mind = "!spin. !go. +!spin <- !spin. +!go <- wander(1); .broadcast(tell, alive); rest(100).";
    assert_eq!(
        story(&mut rabbit("~....................", mind, &[]), 30)
            .into_iter()
            .filter(|said| said == "alive")
            .count(),
        1
    );
}

#[test]
fn a_shipped_rabbit_treks_to_the_water_that_it_remembers() {
    let mind = r#"{ include("$ecotone/living.asl") } !go. +!go <- go_to(40.5, 0.5)."#;
    let drawing = format!("~{}", ".".repeat(40));
    let drinks =
        |changes: &[&str]| story(&mut rabbit(&drawing, mind, changes), 1000).contains(&"Drink".into());
    assert!(drinks(&[]) && !drinks(&["species.rabbit.senses.remembers_water=false"]));
}

#[test]
fn a_pack_shares_out_its_hunts_and_rabbits_heed_warnings() {
    let all = decisions(&mut build(&Scenario::load("pack", &[]).unwrap()), 2000);
    let said = |performative: &'static str| {
        let messages = all
            .iter()
            .flat_map(|(agent, decision)| decision.messages.iter().map(move |message| (*agent, message)));
        messages.filter(move |(_, message)| message.performative == performative)
    };
    for (caller, award) in said("accept_proposal") {
        let Recipient::Agent(winner) = award.to else { panic!("{award:?}") };
        assert!(
            said("cfp").any(|(agent, call)| (agent, &call.conversation) == (caller, &award.conversation))
        );
        assert!(
            said("propose").any(|(agent, bid)| (agent, &bid.conversation) == (winner.0, &award.conversation))
        );
        assert!(
            said("accept_proposal").filter(|(_, other)| other.conversation == award.conversation).count()
                <= 2
        );
    }
    assert!(said("accept_proposal").count() > 10 && said("inform").count() > 0);

    let began = |plan: &str, kind| {
        all.iter().any(|(_, decision)| {
            decision.reason.text.starts_with(plan)
                && decision.action.is_some_and(|action| action.kind == kind)
        })
    };
    assert!(said("tell").count() > 10 && began("+!take_cover", ActionKind::Hide));
    assert!(began("@stalk", ActionKind::GoTo) && began("@turn_back", ActionKind::Walk));
}

#[test]
fn a_fox_that_is_taken_over_in_the_middle_of_a_meal_goes_on_to_patrol() {
    let text = "terrain.drawing = '~....................'
        species.rabbit = { count = 1, grazes = ['grass'], body.speed = 0.1, founders.at = [[9.5, 0.5]] }
        [species.fox]
        count = 1
        prey.rabbit = { adult = 1, young = 1 }
        body = { upkeep = 0.01, reserve = 100, thirst_seconds = 10000 }
        founders = { at = [[10.5, 0.5]], age = [0.2, 0.2], hunger = [0.3, 0.3], thirst = [0, 0], urge = [0, 0] }";
    let (mut world, reactive) = build(&Scenario::parse(text, &[]).unwrap());
    while world.census().animals[0] > 0 {
        world.advance(&reactive).unwrap();
        assert!(world.tick() < 100, "the rabbit got away");
    }
    let (_, bdi) = build(&Scenario::parse(text, &owned(&["species.fox.mind=bdi-fox"])).unwrap());
    let mut run = (world, bdi);
    story(&mut run, 300);
    assert!(story(&mut run, 100).contains(&"Walk".into()));
}
