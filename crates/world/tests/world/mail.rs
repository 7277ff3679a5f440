//! Messages between agents.

use std::sync::Mutex;

use ecotone_contract::{AgentId, Decision, Message, Recipient, Refusal};

use crate::support::TestWorld;

/// Rabbits 1 and 2 and fox 4 are within earshot of each other, and rabbit 3 is not.
fn field() -> TestWorld {
    let mut stage = TestWorld::new("r..r.....f..................r", &["species.rabbit.senses.alarm=0"]);
    stage.run(1.0);
    stage
}

type Heard = Vec<(u64, Vec<(u64, String)>, Vec<Refusal>)>;

/// One tick, in which those that are due say these things and go to sleep. Returns who was due, and their mail.
fn tick(stage: &mut TestWorld, speeches: &[(u64, Message)]) -> Heard {
    let heard = Mutex::new(Vec::new());
    let decide = |(): &mut (), question: ecotone_world::Question| {
        let percept = question.percept;
        let mail = percept.mail.iter().map(|mail| (mail.sender.0, mail.message.content.clone())).collect();
        heard.lock().unwrap().push((
            percept.agent.0,
            mail,
            percept.undelivered.iter().map(|news| news.refusal).collect(),
        ));
        let own = speeches.iter().filter(|(speaker, _)| *speaker == percept.agent.0);
        Some(own.fold(Decision::carry_on().wake_after(60.0), |decision, (_, message)| {
            decision.saying(message.clone())
        }))
    };
    stage.world.consult(decide).unwrap();
    stage.world.step().unwrap();
    let mut heard = heard.into_inner().unwrap();
    heard.sort_by_key(|(agent, ..)| *agent);
    heard
}

fn to(agent: u64, content: &str) -> Message {
    Message::new(Recipient::Agent(AgentId(agent)), "tell", content)
}

#[test]
fn mail_wakes_its_hearers_at_the_next_tick_in_the_order_of_its_senders() {
    let (mut stage, call) = (field(), |to, content| Message::new(to, "shout", content));
    let speeches = [
        (4, to(2, "d")),
        (3, to(2, "c")),
        (1, call(Recipient::Kin, "a")),
        (1, call(Recipient::Earshot, "b")),
    ];
    assert!(tick(&mut stage, &speeches).iter().all(|(_, mail, _)| mail.is_empty()));
    let mail = |all: &[(u64, &str)]| {
        all.iter().map(|&(sender, content)| (sender, content.to_owned())).collect::<Vec<_>>()
    };
    assert_eq!(
        tick(&mut stage, &[]),
        [(2, mail(&[(1, "a"), (1, "b"), (3, "c"), (4, "d")]), vec![]), (4, mail(&[(1, "b")]), vec![])]
    );
    assert_eq!(tick(&mut stage, &[]), []);
}

#[test]
fn a_message_that_nobody_gets_has_an_outcome() {
    let mut speeches =
        vec![(3, to(99, "")), (3, Message::new(Recipient::Kin, "tell", "")), (3, to(1, &"x".repeat(1025)))];
    speeches.extend([1, 2].into_iter().flat_map(|speaker| std::iter::repeat_n((speaker, to(4, "")), 33)));
    speeches.push((3, to(4, "")));
    let mut stage = field();
    tick(&mut stage, &speeches);
    let told: Vec<_> = tick(&mut stage, &[])
        .into_iter()
        .map(|(agent, mail, refusals)| (agent, mail.len(), refusals))
        .collect();
    let of_third = vec![Refusal::Gone, Refusal::Unheard, Refusal::TooLarge, Refusal::Full];
    assert_eq!(
        told,
        [(1, 0, vec![Refusal::TooMany]), (2, 0, vec![Refusal::TooMany]), (3, 0, of_third), (4, 64, vec![])]
    );
}
