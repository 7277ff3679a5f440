//! What a death is put down to. These are rules of thumb, so each verdict gives its evidence. `docs/explain.md`
//! states them.

use ecotone_contract::{ActionKind, SpeciesInfo, Status};
use ecotone_proto::v1;
use ecotone_recording::internal::PerceptSummary;
use ecotone_world::Cause;

use super::{
    trail::{Trail, Turn, delays},
    words::{self, Clock, count, tally},
};

/// A mind that took fewer than one chance in so many has passed them up.
const CHANCES_PER_TRY: usize = 4;
/// With fewer chances than this, a delay is blamed before the logic is, and scarcity before bad luck.
const MIN_CHANCES: usize = 3;
/// Few chances mean scarcity only if they came in under one percept in so many. A hunter that rests after a miss is
/// shown no prey, however much there is.
const RARE_SIGHTINGS: usize = 20;
/// An agent that spent more than one part in so many waiting for answers was held up.
const WAITING_SHARE: f64 = 3.0;
/// A mind that asks to be woken less often than this is not looking.
const MAX_NAP_SECONDS: f64 = 10.0;
/// A sudden death is judged on so long before it.
const LAST_MOMENTS_SECONDS: f64 = 3.0;
/// Prey that saw its hunter in so many of those percepts had time to act.
const MIN_WARNINGS: usize = 2;
/// The intent of an agent with no action.
const NOTHING: ActionKind = ActionKind::Unknown;

const NEEDY: f32 = 0.5;

/// Hunger or thirst.
struct Need {
    adjective: &'static str,
    thing: &'static str,
    level: fn(&PerceptSummary) -> f32,
    is_in_sight: fn(&PerceptSummary) -> bool,
    remedies: &'static [ActionKind],
}

const HUNGER: Need = Need {
    adjective: "hungry",
    thing: "food",
    level: |glance| glance.needs.levels[0],
    is_in_sight: |glance| glance.needs.sees_resource[0],
    remedies: &[ActionKind::Hunt, ActionKind::Graze],
};
const THIRST: Need = Need {
    adjective: "thirsty",
    thing: "water",
    level: |glance| glance.needs.levels[1],
    is_in_sight: |glance| glance.needs.sees_resource[1],
    remedies: &[ActionKind::Drink],
};

/// The last stretch of a life.
struct Stretch<'a> {
    trail: &'a Trail,
    /// From the one that was open at its start.
    turns: &'a [Turn],
    since: u64,
    clock: Clock,
}

fn verdict(blame: &str, text: String) -> v1::Verdict {
    v1::Verdict { blame: blame.into(), text }
}

/// Where the stretch starts on which a sudden death is judged.
pub(super) fn last_moments(died: u64, first_tick: u64, tick_seconds: f64) -> u64 {
    died.saturating_sub((LAST_MOMENTS_SECONDS / tick_seconds) as u64).max(first_tick)
}

/// `None` while it lives. `warnings` are the ticks in its last moments at which it saw its killer.
pub(super) fn of(
    trail: &Trail,
    first_tick: u64,
    warnings: &[u64],
    species: &SpeciesInfo,
    tick_seconds: f64,
) -> Option<v1::Verdict> {
    let (died, death) = trail.death.as_ref()?;
    let stretch = |since: u64| {
        let first = trail.turns.partition_point(|turn| turn.waited_until < since);
        Stretch { trail, turns: &trail.turns[first..], since, clock: Clock(tick_seconds) }
    };
    let content_until = |need: &Need| {
        trail
            .turns
            .iter()
            .rfind(|turn| (need.level)(&turn.glance) < NEEDY)
            .map_or(first_tick, |turn| turn.tick)
    };
    Some(match death.cause {
        _ if species.need("hunger").is_none() => {
            verdict("none", "A boid lives and dies by its flock's rule.".into())
        }
        Cause::Age => verdict("none", "Nothing is to blame: it lived out its lifespan.".into()),
        Cause::Hunger => {
            let last_meal = trail.meals.last().map_or(first_tick, |&(tick, _)| tick);
            stretch(content_until(&HUNGER).max(last_meal)).privation(&HUNGER)
        }
        Cause::Thirst => stretch(content_until(&THIRST)).privation(&THIRST),
        _ => stretch(last_moments(*died, first_tick, tick_seconds)).mishap(warnings),
    })
}

/// What the agent was to be doing after a turn, if it was answered.
fn intent(turn: &Turn) -> Option<ActionKind> {
    turn.answer
        .as_ref()
        .map(|_| turn.action().map(|action| action.kind).or(turn.glance.doing).unwrap_or(NOTHING))
}

/// The commonest choices among `turns`, each with the last reason given for it.
fn choices(turns: &[&Turn]) -> String {
    let common =
        tally(turns.iter().filter_map(|turn| intent(turn)).map(ActionKind::name)).into_iter().take(3);
    let phrase = |(kind, times): (&str, u64)| {
        let last = turns.iter().rfind(|turn| intent(turn).map(ActionKind::name) == Some(kind));
        let reason = last.and_then(|turn| turn.answer.as_ref()).map_or("", |answer| &answer.reason);
        let reason = if reason.is_empty() { String::new() } else { format!(" (last because {reason:?})") };
        format!(
            "{} {}{reason}",
            if kind == NOTHING.name() { "do nothing" } else { kind },
            words::times(times)
        )
    };
    common.map(phrase).collect::<Vec<_>>().join(", ")
}

impl Stretch<'_> {
    fn ticks(&self) -> u64 {
        self.trail.last_tick.saturating_sub(self.since).max(1)
    }

    fn privation(&self, need: &Need) -> v1::Verdict {
        let Need { adjective, thing, .. } = need;
        let needy =
            self.turns.iter().filter(|turn| (need.level)(&turn.glance) >= NEEDY && turn.answer.is_some());
        let needy: Vec<_> = needy.collect();
        let chances: Vec<_> = needy.iter().copied().filter(|turn| (need.is_in_sight)(&turn.glance)).collect();
        let is_try = |turn: &&Turn| intent(turn).is_some_and(|kind| need.remedies.contains(&kind));
        let (taken, passed): (Vec<_>, Vec<_>) = chances.iter().copied().partition(is_try);
        let tries: Vec<_> =
            self.turns.iter().filter(|turn| is_try(turn) && turn.action().is_some()).collect();
        let endings = || tries.iter().filter_map(|turn| turn.outcome).map(|(_, outcome)| outcome.status);
        let mostly =
            |ways: &[Status]| 2 * endings().filter(|status| ways.contains(status)).count() > tries.len();
        let ends =
            tally(endings().map(words::outcome)).into_iter().map(|(how, times)| format!("{times} × {how}"));
        let attempts = format!(
            "It set out for {thing} {}: {}.",
            words::times(tries.len()),
            ends.collect::<Vec<_>>().join("; ")
        );
        let sightings = format!(
            "In its last {}, {} had {thing} in sight while it was {adjective}, and its mind went for it in {}.",
            self.clock.span(self.ticks()),
            count(chances.len(), "percept"),
            if taken.is_empty() { "none".into() } else { taken.len().to_string() },
        );

        let has_passed_up = taken.len() * CHANCES_PER_TRY < chances.len();
        let hold_up = self.hold_up(mostly(&[Status::TooLate]));
        let nap_seconds = self.ticks() as f64 * self.clock.0 / self.turns.len().max(1) as f64;
        match hold_up {
            _ if has_passed_up && (chances.len() >= MIN_CHANCES || hold_up.is_none()) => {
                self.logic(format!("{sightings} Instead it chose to {}.", choices(&passed)))
            }
            Some(held) if tries.is_empty() => held,
            Some(held) => verdict(&held.blame, format!("{} {attempts}", held.text)),
            None if mostly(&[Status::Illegal, Status::Invalid, Status::NoWater, Status::Replaced]) => {
                self.logic(attempts)
            }
            None if nap_seconds > MAX_NAP_SECONDS => {
                self.logic(format!("It asked to look about only every {nap_seconds:.0} s or so. {sightings}"))
            }
            None if needy.len() < MIN_CHANCES && tries.is_empty() => {
                let percepts = count(needy.len(), "percept");
                verdict(
                    "unknown",
                    format!(
                        "There is too little to go on: this recording has {percepts} in which it was {adjective}."
                    ),
                )
            }
            None if !tries.is_empty() || !taken.is_empty() => {
                let attempts = if tries.is_empty() { "" } else { &attempts };
                let is_scarce = chances.len() < MIN_CHANCES && chances.len() * RARE_SIGHTINGS < needy.len();
                let (blame, finding) = if is_scarce {
                    let (blind, all) = (needy.len() - chances.len(), count(needy.len(), "percept"));
                    ("scarcity", format!("It found too little {thing}: {blind} of {all} showed none."))
                } else {
                    ("chance", "Its mind tried, and was unlucky.".into())
                };
                let text = format!("{finding} {sightings} {attempts}");
                verdict(blame, text.trim_end().to_owned() + &self.punctuality())
            }
            None if needy
                .iter()
                .all(|turn| matches!(intent(turn), Some(NOTHING | ActionKind::Rest | ActionKind::Hide))) =>
            {
                self.logic(format!(
                    "It saw no {thing}, and never went to look: it chose to {}.",
                    choices(&needy)
                ))
            }
            None => {
                let span = self.clock.span(self.ticks());
                let text = format!(
                    "It found no {thing}: none was in sight while it was {adjective} in its last {span}."
                );
                let search = format!(" It chose to {}.", choices(&needy));
                verdict("scarcity", text + &search + &self.punctuality())
            }
        }
    }

    fn mishap(&self, warnings: &[u64]) -> v1::Verdict {
        self.hold_up(false).unwrap_or_else(|| {
            let warned: Vec<_> = self.turns.iter().filter(|turn| warnings.contains(&turn.tick) && turn.answer.is_some()).collect();
            let has_fled = self.turns.iter().any(|turn| matches!(intent(turn), Some(ActionKind::Flee | ActionKind::Hide)));
            if warned.len() >= MIN_WARNINGS && !has_fled {
                let (span, percepts) = (self.clock.span(self.ticks()), count(warned.len(), "percept"));
                return self.logic(format!(
                    "In its last {span}, {percepts} showed its killer, and it neither fled nor hid. It chose to {}.",
                    choices(&warned)
                ));
            }
            let last = self.trail.turns.iter().rfind(|turn| turn.answer.is_some());
            let last = last.map(|turn| {
                format!(
                    " Its last decision, at {}, was to {}.",
                    self.clock.at(turn.tick),
                    words::choice(turn)
                )
            });
            verdict(
                "chance",
                format!(
                    "Nothing points to a fault, and it was not kept waiting for its mind.{}",
                    last.unwrap_or_default()
                ),
            )
        })
    }

    fn logic(&self, evidence: String) -> v1::Verdict {
        verdict("logic", format!("Its mind's logic is to blame. {evidence}{}", self.punctuality()))
    }

    /// A sentence on whether a remote mind's answers came in time.
    fn punctuality(&self) -> String {
        match delays(self.turns, self.clock.0) {
            v1::Delays { percepts_sent: 0, .. } => String::new(),
            v1::Delays { missed_deadlines: 0, .. } => " Every answer came in time.".into(),
            late => {
                format!(" {} of {} came late.", late.missed_deadlines, count(late.percepts_sent, "answer"))
            }
        }
    }

    /// If it spent much of the stretch waiting, or its attempts `were_refused` as too late.
    fn hold_up(&self, were_refused: bool) -> Option<v1::Verdict> {
        let waited: u64 = self
            .turns
            .iter()
            .map(|turn| turn.waited_until - turn.tick.max(self.since).min(turn.waited_until))
            .sum();
        if !were_refused && waited as f64 * WAITING_SHARE <= self.ticks() as f64 {
            return None;
        }
        let tenure = &self.trail.tenures[self.turns.iter().rfind(|turn| turn.is_late())?.tenure];
        // The last answers may never have come, and then only earlier ones say how long the mind takes.
        let (late, life) = (delays(self.turns, self.clock.0), delays(&self.trail.turns, self.clock.0));
        let timed = if late.mean_latency_ms > 0.0 { &late } else { &life };
        let allowed = tenure.process.deadline_ms.map_or(timed.mean_latency_ms / 2.0, f64::from);
        let (blame, culprit) = if timed.mean_latency_ms == 0.0 {
            ("network", "Its answers stopped coming, so the link was cut or the process was stuck")
        } else if timed.mean_thinking_ms.is_some_and(|thinking| thinking > allowed) {
            ("slow_mind", "Its mind was too slow")
        } else {
            ("network", "The network is to blame")
        };
        let deadline =
            tenure.process.deadline_ms.map(|ms| format!(" The deadline is {ms} ms.")).unwrap_or_default();
        let unsure = (timed.mean_latency_ms > 0.0 && timed.mean_thinking_ms.is_none())
            .then_some(" The process never said how long it thinks, so it may be that which is slow.");
        let fault = tenure.fault.as_ref().map(|(why, _)| format!(" The process was lost: {why}."));
        Some(verdict(
            blame,
            format!(
                "{culprit}. For {} of its last {} it was waiting for the agent process {:?}, which missed the deadline for {} of {}.{}{deadline}{}{}",
                self.clock.span(waited),
                self.clock.span(self.ticks()),
                tenure.process.name,
                late.missed_deadlines,
                count(late.percepts_sent, "percept"),
                words::latency(timed),
                unsure.unwrap_or_default(),
                fault.unwrap_or_default(),
            ),
        ))
    }
}
