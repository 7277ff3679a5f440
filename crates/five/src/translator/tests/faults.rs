//! Agents that wait for each position, as FIVE's do, while either side comes and goes at any moment.

use proptest::{prelude::*, sample::select};
use serde_json::json;

use super::{
    Harness,
    fake_world::{FORBIDDEN_X, GATE},
};
use crate::translator::{Answer, bare_jid};

#[derive(Clone, Copy, Debug)]
enum Behaviour {
    Create,
    Move,
    Stay,
    RefusedMove,
    MalformedMove,
    Raise,
    Picture,
    RefusedPicture,
    Garbage,
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Agent(usize, Behaviour),
    Orders,
    Reply,
    Arrival,
    Message,
    Second,
    CutMessage,
    CutStream,
    NewWorld,
    Welcome,
}

const CALM: [Event; 6] =
    [Event::Welcome, Event::Orders, Event::Reply, Event::Arrival, Event::Message, Event::Second];

#[derive(Default)]
struct Driver {
    jid: String,
    has_avatar: bool,
    /// Where it believes its avatar to be, or to be going.
    x: f32,
    is_waiting: bool,
    camera_height: f32,
    awaited_pictures: u32,
}

impl Driver {
    fn act(&mut self, behaviour: Behaviour, harness: &mut Harness) {
        if self.is_waiting {
            return;
        }
        let jid = self.jid.as_str();
        let has_avatar = u8::from(self.has_avatar);
        match behaviour {
            Behaviour::Create => {
                self.x = if self.has_avatar { self.x } else { GATE.x };
                self.has_avatar = true;
                harness.create(jid);
            }
            Behaviour::Move => {
                self.x += f32::from(has_avatar);
                harness.move_to(jid, self.x);
            }
            Behaviour::Stay => harness.move_to(jid, self.x),
            Behaviour::RefusedMove => harness.move_to(jid, FORBIDDEN_X),
            Behaviour::MalformedMove => harness.move_to(jid, 1e30),
            Behaviour::Raise => {
                self.camera_height += f32::from(has_avatar);
                return harness.send(jid, "cameraMove", json!(["0", "1", "1"]));
            }
            Behaviour::Picture => {
                self.awaited_pictures += u32::from(has_avatar);
                return harness.send(jid, "image", json!(["0", "0"]));
            }
            Behaviour::RefusedPicture => return harness.send(jid, "image", json!(["9", "0"])),
            Behaviour::Garbage => return harness.translator.on_message(jid, "{"),
        }
        self.is_waiting = true;
    }

    fn hear(&mut self, answer: Answer) {
        match answer {
            Answer::Position(position) => {
                assert!(std::mem::take(&mut self.is_waiting), "{} got a surplus position", self.jid);
                assert_eq!(position.x, self.x, "{} got another's position", self.jid);
            }
            Answer::Picture { .. } => {
                self.awaited_pictures = self.awaited_pictures.checked_sub(1).expect("a surplus picture");
            }
            Answer::Error(_) => {}
        }
    }
}

fn happen(event: Event, harness: &mut Harness, drivers: &mut [Driver]) {
    match event {
        Event::Agent(which, behaviour) => drivers[which].act(behaviour, harness),
        Event::Orders => harness.carry_orders(),
        Event::Reply => harness.carry_a_reply(),
        Event::Arrival => harness.world.finish_moves(),
        Event::Message => {
            if let Some(outgoing) = harness.translator.take_outgoing() {
                drivers.iter_mut().find(|driver| driver.jid == outgoing.to).unwrap().hear(outgoing.answer);
            }
        }
        Event::Second => harness.translator.on_second(),
        Event::CutMessage => {
            let unsent = harness.translator.take_outgoing();
            harness.translator.on_xmpp_lost(unsent);
        }
        Event::CutStream => harness.disconnect(),
        Event::NewWorld => {
            harness.disconnect();
            harness.world.avatars.clear();
        }
        Event::Welcome => harness.connect(),
    }
}

fn event() -> impl Strategy<Value = Event> {
    use self::{Behaviour::*, Event::*};
    let behaviours = vec![
        Create,
        Move,
        Move,
        Stay,
        RefusedMove,
        MalformedMove,
        Raise,
        Picture,
        Picture,
        RefusedPicture,
        Garbage,
    ];
    prop_oneof![
        8 => (0..2_usize, select(behaviours)).prop_map(|(which, behaviour)| Agent(which, behaviour)),
        24 => select(vec![Orders, Reply, Reply, Reply, Arrival, Message, Second, Welcome]),
        1 => select(vec![CutMessage, CutStream, NewWorld]),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn each_command_counts_once_and_each_answer_comes_once(events in prop::collection::vec(event(), 0..600)) {
        let mut harness = Harness::connected();
        let mut drivers = ["a@b/1", "c@b/1"].map(|jid| Driver { jid: jid.into(), ..Driver::default() });

        for event in events.into_iter().chain(CALM.into_iter().cycle().take(1200)) {
            happen(event, &mut harness, &mut drivers);
        }

        for driver in drivers {
            prop_assert_eq!((driver.is_waiting, driver.awaited_pictures), (false, 0));
            let avatar = harness.world.avatars.get(bare_jid(&driver.jid));
            let found = avatar.map(|avatar| (avatar.state.position.unwrap().x, avatar.camera_height()));
            prop_assert_eq!(found, driver.has_avatar.then_some((driver.x, driver.camera_height)));
        }
    }
}
