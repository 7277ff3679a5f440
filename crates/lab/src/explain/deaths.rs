//! The deaths of a run, to choose from.

use std::collections::{BTreeMap, VecDeque};

use ecotone_contract::SpeciesId;
use ecotone_proto::v1;
use ecotone_recording::{Recording, internal::Entry};
use ecotone_world::Cause;

use super::{
    origin,
    words::{Clock, count},
};
use crate::{LabError, audit::Audit, table::Table};

const USUAL: usize = 20;
const MOST: usize = 10_000;

/// Lists the latest deaths whose lives the log still holds.
pub fn deaths(
    recording: &Recording,
    request: &v1::ListDeathsRequest,
) -> Result<v1::ListDeathsResponse, LabError> {
    let manifest = recording.manifest();
    for species in [&request.species, &request.killer_species] {
        check("species", species, manifest.species.iter().map(|one| one.name.as_str()).collect())?;
    }
    check("cause", &request.cause, Cause::ALL.iter().map(|cause| cause.name()).collect())?;
    let most = if request.most == 0 { USUAL } else { MOST.min(request.most as usize) };

    let (mut latest, mut totals) = (VecDeque::new(), BTreeMap::<String, BTreeMap<String, u64>>::new());
    let is_asked = |wanted: &str, text: &str| wanted.is_empty() || wanted == text;
    let note = |death: v1::Demise| {
        if death.tick <= recording.first_tick()
            || !is_asked(&request.species, &death.species)
            || !is_asked(&request.cause, &death.cause)
            || !is_asked(&request.killer_species, &death.killer_species)
        {
            return;
        }
        *totals.entry(death.species.clone()).or_default().entry(death.cause.clone()).or_default() += 1;
        if latest.len() == most {
            latest.pop_front();
        }
        latest.push_back(death);
    };
    match Audit::of(recording) {
        Ok(audit) => read_table(&audit.table("deaths.csv"), note)?,
        Err(error) => {
            tracing::warn!("{error}. The deaths are read from the log instead");
            read_log(recording, note)?;
        }
    }

    let (clock, total) = (Clock(manifest.tick_seconds), totals.values().flat_map(BTreeMap::values).sum());
    let noun = format!("{} death", request.species);
    let cause =
        if request.cause.is_empty() { String::new() } else { format!(" with the cause `{}`", request.cause) };
    let killer = if request.killer_species.is_empty() {
        String::new()
    } else {
        format!(" by {}", request.killer_species)
    };
    let since_tick = recording.first_tick();
    let fork = origin::fork(recording);
    let mut lines = Vec::from_iter(fork.iter().map(|fork| origin::fork_text(fork, clock) + "\n"));
    lines.push(format!("{}{cause}{killer} since {}.", count(total, noun.trim()), clock.at(since_tick)));
    for (species, causes) in totals {
        let causes: Vec<_> = causes.iter().map(|(cause, number)| format!("{number} {cause}")).collect();
        lines.push(format!("  {species}: {}", causes.join(", ")));
    }
    if total > 0 {
        lines.push(format!("\nThe last {}:", latest.len()));
        lines.push(format!("  {:>8}  {:<10}  {:>8}  {:>8}  cause", "agent", "species", "tick", "age"));
        for death @ v1::Demise { agent, species, tick, age_seconds, .. } in &latest {
            lines.push(format!(
                "  {agent:>8}  {species:<10}  {tick:>8}  {age_seconds:>6.0} s  {}",
                manner(death)
            ));
        }
    }
    Ok(v1::ListDeathsResponse { text: lines.join("\n"), deaths: latest.into(), total, since_tick, fork })
}

fn read_table(table: &Table, mut note: impl FnMut(v1::Demise)) -> Result<(), LabError> {
    let columns = ["tick", "agent", "species", "cause", "killer", "killer_species", "age_seconds"];
    table.scan(columns, |[tick, agent, species, cause, killer, killer_species, age]| {
        note(v1::Demise {
            agent: agent.whole()?,
            species: species.text.into(),
            tick: tick.whole()?,
            cause: cause.text.into(),
            killer: if killer.text.is_empty() { 0 } else { killer.whole()? },
            killer_species: killer_species.text.into(),
            age_seconds: age.measure()? as f32,
        });
        Ok(())
    })
}

/// Far slower than the table.
fn read_log(recording: &Recording, mut note: impl FnMut(v1::Demise)) -> Result<(), LabError> {
    let name = |species: SpeciesId| {
        recording.manifest().species.get(usize::from(species)).map(|one| one.name.clone()).unwrap_or_default()
    };
    let mut log = recording.log(0)?;
    while let Some(page) = log.next_page()? {
        let Some(Entry::Step { deaths, .. }) = page.entries.last() else { continue };
        for death in deaths {
            note(v1::Demise {
                agent: death.agent.0,
                species: name(death.species),
                tick: page.tick + 1,
                cause: death.cause.name().into(),
                killer: death.killer.map_or(0, |(agent, _)| agent.0),
                killer_species: death.killer.map(|(_, species)| name(species)).unwrap_or_default(),
                age_seconds: death.age_seconds,
            });
        }
    }
    Ok(())
}

fn manner(death: &v1::Demise) -> String {
    match death.killer {
        0 => death.cause.clone(),
        killer => format!("eaten by {} {killer}", death.killer_species),
    }
}

fn check(what: &str, name: &str, known: Vec<&str>) -> Result<(), LabError> {
    if name.is_empty() || known.contains(&name) {
        return Ok(());
    }
    Err(LabError::NotFound(format!("there is no {what} {name:?}; there are {}", known.join(", "))))
}
