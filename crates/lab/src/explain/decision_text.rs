//! One decision, in plain words.

use ecotone_agentspeak::Deliberation;
use ecotone_contract::{AgentId, Flags, Message, Recipient, Refusal, Vector, WorldInfo};
use ecotone_proto::v1;

use super::{
    decision::species,
    trail::Turn,
    words::{self, Clock, capitalised, count},
};

const STATES: [(Flags, &str); 5] = [
    (Flags::JUVENILE, "young"),
    (Flags::PREGNANT, "pregnant"),
    (Flags::READY, "ready to mate"),
    (Flags::HIDDEN, "in a burrow"),
    (Flags::AIRBORNE, "in the air"),
];

pub(super) struct Scene<'a> {
    pub agent: AgentId,
    pub turn: &'a Turn,
    pub info: &'a WorldInfo,
    /// The tick that was asked about, which may be after the turn's.
    pub asked_tick: u64,
    pub deliberations: &'a [Deliberation],
}

impl Scene<'_> {
    pub fn text(&self, response: &v1::ExplainDecisionResponse) -> String {
        let (clock, message) = (Clock(self.info.tick_seconds), response.turn.clone().unwrap_or_default());
        let controller = words::controller(&message.controller.unwrap_or_default());
        let (who, when) =
            (format!("{} {}", capitalised(&response.species), self.agent), clock.at(self.turn.tick));
        let mut lines = vec![format!("{who} at {when}, driven by {controller}.")];
        if self.turn.tick < self.asked_tick {
            lines.push(format!("This is its last percept before tick {}.", self.asked_tick));
        }
        if let Some(percept) = &message.percept {
            lines.push("\nIt perceived:".into());
            lines.extend(
                self.body(percept)
                    .into_iter()
                    .chain(self.surroundings(percept))
                    .map(|line| format!("  {line}")),
            );
        }
        if !self.deliberations.is_empty() {
            lines.push(match response.deliberated_at_tick {
                tick if tick == self.turn.tick => "\nIts mind considered these plans:".into(),
                tick => format!("\nIts mind went on with the plans that it chose at tick {tick}:"),
            });
            // Terms can hold text from other agents' messages.
            let plain = |line: &str| format!("  {}", line.replace(char::is_control, " "));
            self.deliberations.iter().for_each(|one| lines.extend(one.to_string().lines().map(plain)));
        }
        lines.push(String::new());
        lines.extend(self.answer(clock));
        lines.join("\n")
    }

    /// A point on the map, which rounding to a tenth must not carry onto the far edge.
    fn place(&self, point: v1::Vector) -> String {
        let east = self.info.origin_x as f32 + self.info.width as f32;
        let north = self.info.origin_z as f32 + self.info.depth as f32;
        words::place(Vector::new(point.x.min(east - 0.1), 0.0, point.z.min(north - 0.1)))
    }

    fn body(&self, percept: &v1::Percept) -> Vec<String> {
        let (body, species) = (percept.body.clone().unwrap_or_default(), species(self.turn, self.info));
        let states = STATES.iter().filter(|(flag, _)| Flags::from_bits(body.flags).has(*flag));
        let states: String = states.map(|(_, state)| format!(", {state}")).collect();
        let needs: Vec<_> =
            species.needs.iter().zip(&body.needs).map(|(name, level)| format!("{name} {level:.2}")).collect();
        let mut lines = vec![
            format!(
                "itself     at {}, aged {:.0} s{states}",
                self.place(body.position.unwrap_or_default()),
                body.age_seconds
            ),
            format!("needs      {}", needs.join(", ")),
            format!(
                "doing      {}",
                body.action.map_or("nothing".into(), |action| words::action(action.into()))
            ),
        ];
        for outcome in self.turn.glance.outcomes.iter().flatten() {
            lines.push(format!("just ended {}: {}", outcome.kind.name(), words::outcome(outcome.status)));
        }
        lines
    }

    fn surroundings(&self, percept: &v1::Percept) -> Vec<String> {
        let here: Vector = percept.body.as_ref().and_then(|body| body.position).unwrap_or_default().into();
        let spot = |point: v1::Vector| {
            format!("{:.1} tiles away at {}", here.ground_distance(point.into()), self.place(point))
        };
        let name = |species: u32| self.info.species.get(species as usize).map_or("animal", |one| &one.name);
        let mut lines = Vec::new();
        for other in &percept.animals {
            let role =
                [(other.threat, "threat"), (other.catchable, "prey"), (other.mate, "mate"), (true, "animal")];
            let role = role.iter().find(|(holds, _)| *holds).map_or("", |(_, role)| role);
            lines.push(format!(
                "{role:<10} {} {}, {}",
                name(other.species),
                other.id,
                spot(other.position.unwrap_or_default())
            ));
        }
        lines.extend(percept.animals.is_empty().then(|| "animals    none".into()));
        let plants = percept.plants.len();
        lines.extend(
            percept.plants.first().map(|&plant| format!("plants     {plants}, the nearest {}", spot(plant))),
        );
        lines.extend(percept.water.map(|water| format!("water      {}", spot(water))));
        lines.extend(percept.burrow.map(|burrow| format!("burrow     {}", spot(burrow))));
        for mail in &percept.mail {
            let speech = speech(&(&mail.speech.clone().unwrap_or_default()).into());
            lines.push(format!("mail       from {} {}: {speech}", name(mail.species), mail.sender));
        }
        let bounces = percept.undelivered.iter().map(|news| Refusal::from(news.refusal()));
        lines.extend(bounces.map(|refusal| format!("mail       one of its own reached nobody: {refusal:?}")));
        lines
    }

    fn answer(&self, clock: Clock) -> Vec<String> {
        let (turn, waited) = (self.turn, self.turn.waited_until - self.turn.tick);
        let Some(answer) = &turn.answer else {
            return vec![format!("No answer came in the {} that it waited.", clock.span(waited))];
        };
        let mut lines = vec![format!("It chose to {}.", words::choice(turn))];
        lines.extend(answer.reason.is_empty().then(|| "Its mind gave no reason.".into()));
        for message in &answer.decision.messages {
            let to = match message.to {
                Recipient::Agent(agent) => format!("agent {agent}"),
                Recipient::Kin => "its kin".into(),
                _ => "all in earshot".into(),
            };
            lines.push(format!("It said to {to}: {}", speech(message)));
        }
        if turn.glance.client != 0 {
            let thought = answer
                .thinking_ms
                .map(|ms| format!(", of which its mind thought for {ms:.1} ms"))
                .unwrap_or_default();
            let timing = if turn.is_late() {
                format!("missed its deadline by {}", count(waited, "tick"))
            } else {
                "came in time".into()
            };
            lines.push(format!("The answer {timing}: it took {:.1} ms{thought}.", answer.latency_ms));
        }
        lines.extend(turn.action().map(|_| match turn.outcome {
            Some((tick, outcome)) => {
                format!("The outcome, by {}: {}.", clock.at(tick), words::outcome(outcome.status))
            }
            None => "The action had not ended as far as the recording was read.".into(),
        }));
        lines
    }
}

fn speech(message: &Message) -> String {
    format!("{} {:?}", message.performative.escape_debug(), message.content)
}
