//! Agents that wait for each position, as FIVE's do, while either side comes and goes at any moment.

use proptest::{prelude::*, sample::select};
use serde_json::json;

use super::{
    Bench,
    toy_world::{FORBIDDEN_X, GATE},
};
use crate::translator::{Answer, bare};

#[derive(Clone, Copy, Debug)]
enum Deed {
    Create,
    Move,
    Stay,
    RefusedMove,
    MalformedMove,
    Raise,
    Snap,
    RefusedSnap,
    Babble,
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Agent(usize, Deed),
    Orders,
    Reply,
    Arrival,
    Letter,
    Second,
    CutLetter,
    CutStream,
    NewWorld,
    Welcome,
}

const CALM: [Event; 6] =
    [Event::Welcome, Event::Orders, Event::Reply, Event::Arrival, Event::Letter, Event::Second];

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
    fn act(&mut self, deed: Deed, bench: &mut Bench) {
        if self.is_waiting {
            return;
        }
        let (jid, has_avatar) = (self.jid.as_str(), u8::from(self.has_avatar));
        match deed {
            Deed::Create => {
                (self.x, self.has_avatar) = (if self.has_avatar { self.x } else { GATE.x }, true);
                bench.create(jid);
            }
            Deed::Move => {
                self.x += f32::from(has_avatar);
                bench.move_to(jid, self.x);
            }
            Deed::Stay => bench.move_to(jid, self.x),
            Deed::RefusedMove => bench.move_to(jid, FORBIDDEN_X),
            Deed::MalformedMove => bench.move_to(jid, 1e30),
            Deed::Raise => {
                self.camera_height += f32::from(has_avatar);
                return bench.send(jid, "cameraMove", json!(["0", "1", "1"]));
            }
            Deed::Snap => {
                self.awaited_pictures += u32::from(has_avatar);
                return bench.send(jid, "image", json!(["0", "0"]));
            }
            Deed::RefusedSnap => return bench.send(jid, "image", json!(["9", "0"])),
            Deed::Babble => return bench.translator.on_message(jid, "{"),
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

fn happen(event: Event, bench: &mut Bench, drivers: &mut [Driver]) {
    match event {
        Event::Agent(which, deed) => drivers[which].act(deed, bench),
        Event::Orders => bench.carry_orders(),
        Event::Reply => bench.carry_a_reply(),
        Event::Arrival => bench.world.finish_moves(),
        Event::Letter => {
            if let Some(letter) = bench.translator.take_letter() {
                drivers.iter_mut().find(|driver| driver.jid == letter.to).unwrap().hear(letter.answer);
            }
        }
        Event::Second => bench.translator.on_second(),
        Event::CutLetter => {
            let unsent = bench.translator.take_letter();
            bench.translator.on_xmpp_lost(unsent);
        }
        Event::CutStream => bench.disconnect(),
        Event::NewWorld => {
            bench.disconnect();
            bench.world.avatars.clear();
        }
        Event::Welcome => bench.connect(),
    }
}

fn event() -> impl Strategy<Value = Event> {
    use self::{Deed::*, Event::*};
    let deeds =
        vec![Create, Move, Move, Stay, RefusedMove, MalformedMove, Raise, Snap, Snap, RefusedSnap, Babble];
    prop_oneof![
        8 => (0..2_usize, select(deeds)).prop_map(|(which, deed)| Agent(which, deed)),
        24 => select(vec![Orders, Reply, Reply, Reply, Arrival, Letter, Second, Welcome]),
        1 => select(vec![CutLetter, CutStream, NewWorld]),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn each_command_counts_once_and_each_answer_comes_once(events in prop::collection::vec(event(), 0..600)) {
        let mut bench = Bench::connected();
        let mut drivers = ["a@b/1", "c@b/1"].map(|jid| Driver { jid: jid.into(), ..Driver::default() });

        for event in events.into_iter().chain(CALM.into_iter().cycle().take(1200)) {
            happen(event, &mut bench, &mut drivers);
        }

        for driver in drivers {
            prop_assert_eq!((driver.is_waiting, driver.awaited_pictures), (false, 0));
            let toy = bench.world.avatars.get(bare(&driver.jid));
            let found = toy.map(|toy| (toy.state.position.unwrap().x, toy.camera_height()));
            prop_assert_eq!(found, driver.has_avatar.then_some((driver.x, driver.camera_height)));
        }
    }
}
