//! Each rule by which a death is judged, on a made-up life of one percept a second.

use ecotone_contract::{
    ActionKind::{self, Drink, Flee, Graze, Rest, Walk},
    SpeciesInfo, Status,
    internal::{NeedReadings, Schema},
};
use ecotone_world::{
    Cause,
    internal::{
        schema,
        verdict::{AnswerEvidence, Blame, LifeEvidence, MindEvidence, TurnEvidence, Verdict, judge},
    },
};

/// A mind that is held up by the network, or never.
struct Mind {
    is_delayed: bool,
}

impl MindEvidence for Mind {
    fn blame_delay(&self, _: u64, attempts_came_too_late: bool) -> Option<Verdict> {
        (self.is_delayed || attempts_came_too_late).then(|| Verdict::new(Blame::Network, "Late."))
    }

    fn punctuality(&self, _: u64) -> Option<String> {
        None
    }

    fn last_decision(&self) -> Option<String> {
        None
    }
}

/// Whether food and water are in sight, what the mind chooses, and how that ends. Both needs are always urgent.
type Step = (bool, ActionKind, Status);

fn verdict(schema: &Schema, cause: Cause, steps: &[Step], is_delayed: bool) -> Verdict {
    let turn = |(tick, &(sees, action, outcome)): (u64, &Step)| TurnEvidence {
        tick,
        waited_until: tick,
        needs: NeedReadings { levels: [0.9; 2], sees_resource: [sees; 2], target: None },
        doing: None,
        answer: Some(AnswerEvidence { action: Some(action), reason: "" }),
        outcome: Some(outcome),
    };
    let turns: Vec<_> = (0..).zip(steps).map(turn).collect();
    let killer_seen_at: Vec<_> =
        turns.iter().filter(|turn| turn.needs.sees_resource[0]).map(|turn| turn.tick).collect();
    let mut species = SpeciesInfo::default();
    species.needs = vec!["hunger".into(), "thirst".into()];
    let life = LifeEvidence {
        species: &species,
        cause,
        tick_seconds: 1.0,
        first_tick: 0,
        death_tick: steps.len() as u64,
        last_meal_tick: None,
        turns: &turns,
        killer_seen_at: &killer_seen_at,
    };
    judge(schema, &life, &Mind { is_delayed })
}

#[test]
fn each_way_to_die_gets_its_blame() {
    let cases: [(Cause, Step, usize, bool, Blame); 14] = [
        (Cause::Hunger, (true, Walk, Status::Done), 5, false, Blame::Logic),
        (Cause::Hunger, (true, Walk, Status::Done), 5, true, Blame::Logic),
        (Cause::Hunger, (true, Walk, Status::Done), 2, true, Blame::Network),
        (Cause::Hunger, (true, Graze, Status::TooLate), 5, false, Blame::Network),
        (Cause::Hunger, (true, Graze, Status::Illegal), 5, false, Blame::Logic),
        (Cause::Hunger, (true, Graze, Status::Gone), 5, false, Blame::Chance),
        (Cause::Hunger, (false, Walk, Status::Done), 2, false, Blame::Unknown),
        (Cause::Hunger, (false, Walk, Status::Done), 5, false, Blame::Scarcity),
        (Cause::Hunger, (false, Rest, Status::Done), 5, false, Blame::Logic),
        (Cause::Thirst, (true, Graze, Status::Gone), 5, false, Blame::Logic),
        (Cause::Thirst, (true, Drink, Status::Unreachable), 5, false, Blame::Chance),
        (Cause::Eaten, (true, Walk, Status::Done), 5, false, Blame::Logic),
        (Cause::Eaten, (true, Flee, Status::Done), 5, false, Blame::Chance),
        (Cause::Age, (true, Walk, Status::Done), 5, true, Blame::Nothing),
    ];
    for (cause, step, steps, is_delayed, blame) in cases {
        let verdict = verdict(&schema(), cause, &vec![step; steps], is_delayed);
        assert_eq!(verdict.blame, blame, "{cause:?} after {steps} × {step:?}: {}", verdict.text);
    }
}

#[test]
fn a_need_is_judged_in_the_words_and_by_the_remedies_of_the_logs_schema() {
    let steps = [(true, Walk, Status::Blocked); 5];
    let mut schema = schema();
    schema.logged_needs[0].resource = "nectar".into();
    schema.logged_needs[0].remedies = vec!["walk".into()];
    assert_eq!(
        verdict(&schema, Cause::Hunger, &steps, false).text,
        "Its mind tried, and was unlucky. In its last 5.0 s, 5 percepts had nectar in sight while it was hungry, and its \
         mind went for it in 5. It set out for nectar 5 times: 5 × an obstacle was in the way."
    );
    schema.logged_needs[0].name = "sweetness".into();
    assert_eq!(verdict(&schema, Cause::Hunger, &steps, false).blame, Blame::Unknown);
}
