//! The verdict on a death from hunger or thirst.

use ecotone_contract::{
    ActionKind, Status,
    internal::{NeedInfo, Schema},
};

use super::{
    Blame, LifeEvidence, TurnEvidence, Verdict,
    window::{Window, describe_choices},
    wording::{self, count, tally, times},
};

/// A mind that took fewer than one chance in this many has passed them up.
const CHANCES_PER_TRY: usize = 4;
/// With fewer chances than this, a delay is blamed before the logic is, and scarcity before bad luck.
const MIN_CHANCES: usize = 3;
/// Few chances mean scarcity only if they came in under one percept in this many. A hunter that rests after a miss is
/// shown no prey, however much there is.
const RARE_SIGHTINGS: usize = 20;
/// A mind that asks to be woken less often than this is not looking.
const MAX_SLEEP_SECONDS: f64 = 10.0;
/// The ends of an attempt that are the mind's own doing.
const MISTAKES: [Status; 4] = [Status::Illegal, Status::Invalid, Status::NoWater, Status::Replaced];

/// One of [`Schema::logged_needs`].
pub(super) struct LoggedNeed<'a> {
    info: &'a NeedInfo,
    /// Where its readings are among a turn's.
    index: usize,
}

impl<'a> LoggedNeed<'a> {
    pub fn find(schema: &'a Schema, name: &str) -> Option<Self> {
        let index = schema.logged_needs.iter().position(|need| need.name == name)?;
        Some(Self { info: &schema.logged_needs[index], index })
    }

    /// The last tick at which the need was not urgent, or else the first of the life.
    pub fn last_tick_before_urgent(&self, life: &LifeEvidence) -> u64 {
        life.turns.iter().rfind(|turn| !self.is_urgent(turn)).map_or(life.first_tick, |turn| turn.tick)
    }

    fn is_urgent(&self, turn: &TurnEvidence) -> bool {
        turn.needs.levels[self.index] >= self.info.urgent_from
    }

    fn sees_resource(&self, turn: &TurnEvidence) -> bool {
        turn.needs.sees_resource[self.index]
    }

    fn goes_for_resource(&self, turn: &TurnEvidence) -> bool {
        turn.intent().is_some_and(|kind| self.info.remedies.iter().any(|remedy| remedy == kind.name()))
    }
}

/// The first rule that applies gives the verdict.
pub(super) fn judge(window: &Window, need: &LoggedNeed) -> Verdict {
    let NeedInfo { adjective, resource, .. } = need.info;
    let search = ResourceSearch::of(window, need);
    let delay = window.mind.blame_delay(window.since, search.attempts_mostly_ended(&[Status::TooLate]));

    let has_passed_up = search.taken * CHANCES_PER_TRY < search.chances();
    if has_passed_up && (search.chances() >= MIN_CHANCES || delay.is_none()) {
        let instead = describe_choices(&search.passed);
        return window.blame_logic(&format!("{} Instead it chose to {instead}.", search.describe_chances()));
    }
    if let Some(delay) = delay {
        return delay.adding(search.describe_attempts());
    }
    if search.attempts_mostly_ended(&MISTAKES)
        && let Some(attempts) = search.describe_attempts()
    {
        return window.blame_logic(&attempts);
    }
    let sleep_seconds = window.ticks() as f64 * window.life.tick_seconds / window.turns.len().max(1) as f64;
    if sleep_seconds > MAX_SLEEP_SECONDS {
        let chances = search.describe_chances();
        return window.blame_logic(&format!(
            "It asked to look about only every {sleep_seconds:.0} s or so. {chances}"
        ));
    }
    if search.urgent.len() < MIN_CHANCES && search.attempts.is_empty() {
        let percepts = count(search.urgent.len(), "percept");
        let text = format!(
            "There is too little to go on: this recording has {percepts} in which it was {adjective}."
        );
        return Verdict::new(Blame::Unknown, text);
    }
    if !search.attempts.is_empty() || search.taken > 0 {
        return search.judge_failed_attempts();
    }

    let choices = describe_choices(&search.urgent);
    let stays_put =
        |turn: &&TurnEvidence| matches!(turn.intent(), None | Some(ActionKind::Rest | ActionKind::Hide));
    if search.urgent.iter().all(stays_put) {
        return window
            .blame_logic(&format!("It saw no {resource}, and never went to look: it chose to {choices}."));
    }
    let text = format!(
        "It found no {resource}: none was in sight while it was {adjective} in its last {}. It chose to {choices}.",
        window.length()
    );
    Verdict::new(Blame::Scarcity, text).adding(window.mind.punctuality(window.since))
}

/// How an animal looked for what it needed. A chance is an urgent turn that had the resource in sight.
struct ResourceSearch<'a> {
    window: &'a Window<'a>,
    need: &'a NeedInfo,
    /// The answered turns in which the need was urgent.
    urgent: Vec<&'a TurnEvidence<'a>>,
    /// In how many chances the mind went for the resource.
    taken: usize,
    /// The other chances.
    passed: Vec<&'a TurnEvidence<'a>>,
    /// The turns that started an action to meet the need.
    attempts: Vec<&'a TurnEvidence<'a>>,
}

impl<'a> ResourceSearch<'a> {
    fn of(window: &'a Window<'a>, need: &LoggedNeed<'a>) -> Self {
        let answered = || window.turns.iter().filter(|turn| turn.answer.is_some());
        let urgent: Vec<_> = answered().filter(|turn| need.is_urgent(turn)).collect();
        let chances = urgent.iter().copied().filter(|turn| need.sees_resource(turn));
        let (taken, passed): (Vec<_>, Vec<_>) = chances.partition(|turn| need.goes_for_resource(turn));
        let attempts =
            answered().filter(|turn| turn.action().is_some() && need.goes_for_resource(turn)).collect();
        Self { window, need: need.info, urgent, taken: taken.len(), passed, attempts }
    }

    fn chances(&self) -> usize {
        self.taken + self.passed.len()
    }

    fn outcomes(&self) -> impl Iterator<Item = Status> {
        self.attempts.iter().filter_map(|turn| turn.outcome)
    }

    fn attempts_mostly_ended(&self, ways: &[Status]) -> bool {
        2 * self.outcomes().filter(|status| ways.contains(status)).count() > self.attempts.len()
    }

    /// For a mind that tried, in time and in the right way.
    fn judge_failed_attempts(&self) -> Verdict {
        let chances = self.chances();
        let is_scarce = chances < MIN_CHANCES && chances * RARE_SIGHTINGS < self.urgent.len();
        let finding = if is_scarce {
            let text = format!(
                "It found too little {}: {} of {} showed none.",
                self.need.resource,
                self.urgent.len() - chances,
                count(self.urgent.len(), "percept")
            );
            Verdict::new(Blame::Scarcity, text)
        } else {
            Verdict::new(Blame::Chance, "Its mind tried, and was unlucky.")
        };
        finding
            .adding(Some(self.describe_chances()))
            .adding(self.describe_attempts())
            .adding(self.window.mind.punctuality(self.window.since))
    }

    fn describe_chances(&self) -> String {
        let NeedInfo { adjective, resource, .. } = self.need;
        format!(
            "In its last {}, {} had {resource} in sight while it was {adjective}, and its mind went for it in {}.",
            self.window.length(),
            count(self.chances(), "percept"),
            if self.taken == 0 { "none".into() } else { self.taken.to_string() },
        )
    }

    fn describe_attempts(&self) -> Option<String> {
        if self.attempts.is_empty() {
            return None;
        }
        let endings = tally(self.outcomes().map(wording::outcome));
        let endings: Vec<_> = endings.iter().map(|(ending, count)| format!("{count} × {ending}")).collect();
        Some(format!(
            "It set out for {} {}: {}.",
            self.need.resource,
            times(self.attempts.len()),
            endings.join("; ")
        ))
    }
}
