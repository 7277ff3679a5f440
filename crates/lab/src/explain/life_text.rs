//! One agent's life, in plain words.

use ecotone_contract::SpeciesInfo;
use ecotone_proto::v1;

use super::{
    origin,
    trail::Trail,
    words::{self, Clock, capitalised, count},
};

/// Of meals, controllers and decisions.
const MAX_SHOWN: usize = 5;
const MAX_CHILDREN_SHOWN: usize = 20;

fn last<T>(all: &[T], most: usize) -> &[T] {
    &all[all.len().saturating_sub(most)..]
}

pub(super) fn of(
    life: &v1::ExplainLifeResponse,
    trail: &Trail,
    species: &SpeciesInfo,
    tick_seconds: f64,
) -> String {
    let clock = Clock(tick_seconds);
    let paragraphs = [
        life.fork.iter().map(|fork| origin::fork_text(fork, clock)).collect(),
        outline(life, clock),
        life.verdict.iter().map(|verdict| verdict.text.clone()).collect(),
        family(life, trail, species),
        controllers(life, clock),
        meals(life, trail, clock),
        life.energy.iter().flat_map(|energy| ledger(energy, life.first_tick)).collect(),
        life.hunting
            .iter()
            .filter(|_| life.energy.is_some() && !species.prey.is_empty())
            .map(hunting)
            .collect(),
        setbacks(life, trail),
        decisions(life, trail),
    ];
    let paragraphs = paragraphs.iter().filter(|lines| !lines.is_empty());
    paragraphs.map(|lines| lines.join("\n")).collect::<Vec<_>>().join("\n\n")
}

fn outline(life: &v1::ExplainLifeResponse, clock: Clock) -> Vec<String> {
    let who = format!(
        "{} {}, a {},",
        capitalised(&life.species),
        life.agent,
        if life.female { "female" } else { "male" }
    );
    let parents = format!("to mother {} and father {}", life.mother, life.father);
    let mut start = if life.founder {
        format!("{who} was one of the founders.")
    } else if !life.partial {
        format!("{who} was born at {} {parents}.", clock.at(life.first_tick))
    } else if life.mother > 0 {
        format!("{who} was born {parents}.")
    } else {
        format!("{who} was born before this recording starts, so its parents are not known.")
    };
    if life.partial {
        start += &format!(" All counts are from {}, where the recording starts.", clock.at(life.first_tick));
    }
    let end = life.death.as_ref().map_or(format!("It is alive at {}.", clock.at(life.last_tick)), |death| {
        let how = match death.killer {
            0 => format!("died of {}", death.cause),
            killer => format!("was eaten by {} {killer}", death.killer_species),
        };
        format!("It {how} at {}, aged {:.0} s.", clock.at(death.tick), death.age_seconds)
    });
    vec![start, end]
}

fn family(life: &v1::ExplainLifeResponse, trail: &Trail, species: &SpeciesInfo) -> Vec<String> {
    let genes = species.traits.iter().filter_map(|name| Some(format!("{name} {:.2}", life.genes.get(name)?)));
    let young: Vec<_> = last(&life.children, MAX_CHILDREN_SHOWN).iter().map(u64::to_string).collect();
    let young = match trail.children.len() {
        0 if life.partial => "It had no young in this recording.".into(),
        0 if life.death.is_none() => "It has no young so far.".into(),
        0 => "It had no young.".into(),
        all if all > young.len() => format!("It had {all} young, most recently {}.", young.join(", ")),
        all => format!("It had {all} young: {}.", young.join(", ")),
    };
    vec![format!("Genes, where an average founder has 1: {}.", genes.collect::<Vec<_>>().join(", ")), young]
}

fn controllers(life: &v1::ExplainLifeResponse, clock: Clock) -> Vec<String> {
    let mut lines = Vec::new();
    for tenure in last(&life.controllers, MAX_SHOWN) {
        let memory = if tenure.memory_lost { ", without its memory" } else { "" };
        lines.push(format!(
            "From {} it was driven by {}{memory}.",
            clock.at(tenure.from_tick),
            words::controller(tenure)
        ));
        lines.extend((!tenure.fault.is_empty()).then(|| format!("That process was lost: {}.", tenure.fault)));
    }
    lines.extend(life.delays.iter().filter(|delays| delays.percepts_sent > 0).map(|delays| {
        let sent = count(delays.percepts_sent, "percept");
        let refused = match delays.too_late {
            0 => String::new(),
            actions => format!(", with {} refused as too late", count(actions, "action")),
        };
        let latency = words::latency(delays);
        let is_news = life.verdict.as_ref().is_none_or(|verdict| !verdict.text.contains(&latency));
        match delays.missed_deadlines {
            0 => format!("It missed no deadline in {sent}."),
            missed => format!(
                "It missed the deadline for {missed} of {sent}, and waited {:.1} s in all{refused}.{}",
                delays.waiting_seconds,
                if is_news { &latency } else { "" },
            ),
        }
    }));
    lines
}

fn meals(life: &v1::ExplainLifeResponse, trail: &Trail, clock: Clock) -> Vec<String> {
    let heading = match trail.meals.len() {
        _ if life.energy.is_none() && life.meals.is_empty() => return Vec::new(),
        0 if life.partial => "It did not eat in this recording.".into(),
        0 => "It never ate.".into(),
        all if all > MAX_SHOWN => format!("It had {all} meals. The last {MAX_SHOWN}:"),
        all => format!("It had {}:", count(all, "meal")),
    };
    let line = |meal: &v1::Meal| {
        let food = if meal.prey == 0 { "a plant".into() } else { format!("{} {}", meal.food, meal.prey) };
        format!("  {}: {food}, worth {:.1}", clock.at(meal.tick), meal.energy)
    };
    [heading].into_iter().chain(last(&life.meals, MAX_SHOWN).iter().map(line)).collect()
}

fn ledger(energy: &v1::EnergyLedger, first_tick: u64) -> Vec<String> {
    let rows = [
        (' ', energy.opening, format!("at tick {first_tick}")),
        ('+', energy.eaten, "eaten".into()),
        ('-', energy.burned, "burned".into()),
        ('-', energy.given_to_young, "given to young".into()),
        ('=', energy.closing, format!("at tick {}", energy.closing_tick)),
    ];
    let rows = rows.into_iter().map(|(sign, amount, what)| format!("  {sign} {amount:>10.3}  {what}"));
    [format!("Energy, of which its reserve holds {}:", energy.capacity)].into_iter().chain(rows).collect()
}

fn hunting(hunting: &v1::Hunting) -> String {
    let v1::Hunting { sightings, prey_seen, hunts, kills, misses, escapes } = *hunting;
    if sightings + hunts == 0 {
        return "It saw no prey.".into();
    }
    let seen =
        format!("It saw prey in {} ({})", count(sightings, "percept"), count(prey_seen, "different animal"));
    let rest = match hunts.saturating_sub(kills + misses + escapes) {
        0 => String::new(),
        rest => format!(", {rest} refused or cut short"),
    };
    match hunts {
        0 => format!("{seen}, and did not hunt."),
        _ => format!(
            "{seen}, and chose {}: {kills} caught, {misses} missed, {escapes} got away{rest}.",
            count(hunts, "hunt")
        ),
    }
}

fn setbacks(life: &v1::ExplainLifeResponse, trail: &Trail) -> Vec<String> {
    let line = |setback: &v1::Setback| {
        let mut statuses = trail.turns.iter().filter_map(|turn| Some(turn.outcome?.1.status));
        let how = statuses.find(|status| status.name() == setback.outcome).map_or("", words::outcome);
        format!("  {:>5} × {}: {how} (last at tick {})", setback.count, setback.action, setback.last_tick)
    };
    let heading = (!life.setbacks.is_empty()).then(|| "Actions that failed or were refused:".into());
    heading.into_iter().chain(life.setbacks.iter().map(line)).collect()
}

fn decisions(life: &v1::ExplainLifeResponse, trail: &Trail) -> Vec<String> {
    let said = if life.messages_sent > 0 {
        format!(", and sent {}", count(life.messages_sent, "message"))
    } else {
        String::new()
    };
    let mut lines = vec![format!("It made {}{said}.", count(life.decisions, "decision"))];
    if !trail.turns.is_empty() {
        lines[0] += " Its last percepts led to:";
    }
    for turn in last(&trail.turns, MAX_SHOWN) {
        let outcome = turn.outcome.map(|(_, outcome)| format!("; {}", words::outcome(outcome.status)));
        lines.push(format!("  tick {}: {}{}", turn.tick, words::choice(turn), outcome.unwrap_or_default()));
    }
    lines
}
