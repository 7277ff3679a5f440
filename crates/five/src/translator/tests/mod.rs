mod fake_world;
mod faults;
mod rules;

use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use self::fake_world::{FakeWorld, Reply};
use super::{Answer, Translator};

/// A translator and a world, joined by hand.
#[derive(Default)]
struct Harness {
    translator: Translator,
    world: FakeWorld,
}

impl Harness {
    fn connected() -> Self {
        let mut harness = Self::default();
        harness.connect();
        harness
    }

    fn connect(&mut self) {
        if self.translator.world.is_none() {
            self.translator.on_welcome(FakeWorld::welcome());
        }
    }

    fn disconnect(&mut self) {
        self.world.lose_stream();
        self.translator.on_world_lost();
    }

    fn send(&mut self, from: &str, name: &str, data: Value) {
        self.translator.on_message(from, &json!({ "commandName": name, "data": data }).to_string());
    }

    fn create(&mut self, from: &str) {
        self.send(from, "create", json!(["scout", "Tractor", "Gate", true]));
    }

    fn move_to(&mut self, from: &str, x: f32) {
        self.send(from, "moveTo", json!([{ "x": x, "z": 0 }]));
    }

    fn carry_orders(&mut self) {
        for order in self.translator.take_orders() {
            self.world.handle_order(order);
        }
    }

    fn carry_a_reply(&mut self) {
        match self.world.replies.pop_front() {
            Some(Reply::Receipt(receipt)) => self.translator.on_receipt(receipt),
            Some(Reply::Picture(picture)) => self.translator.on_picture(picture, UNIX_EPOCH),
            None => {}
        }
    }

    /// Carries orders and replies until only moves are under way.
    fn carry_all(&mut self) {
        while self.translator.has_orders() || !self.world.replies.is_empty() {
            self.carry_orders();
            self.carry_a_reply();
        }
    }

    /// Lets moves end, and gives each answer as a word: a position's x, `picture`, or `!` and the failed
    /// command.
    fn answers(&mut self) -> String {
        let mut words = Vec::new();
        loop {
            self.carry_all();
            self.world.finish_moves();
            self.carry_all();
            let Some(outgoing) = self.translator.take_outgoing() else { return words.join(" ") };
            words.push(match outgoing.answer {
                Answer::Position(position) => position.x.to_string(),
                Answer::Picture { .. } => "picture".into(),
                Answer::Error(failure) => format!("!{}", failure.command.unwrap_or_default()),
            });
        }
    }
}
