//! The last words of a run.

use std::time::Duration;

use ecotone_world::{Cause, FlockGauge, FlockReading, World};
use ecotone_world_server::Finished;
use serde_json::{Map, Value, json};

use crate::output::{Output, grouped, table};

/// Each species' name and count, plants first.
pub fn populations(world: &World) -> Vec<(String, u64)> {
    let (census, names) = (world.census(), world.info().species.into_iter().map(|species| species.name));
    std::iter::once(("plant".into(), census.plants)).chain(names.zip(census.animals)).collect()
}

pub fn object<T: Into<Value>>(entries: impl IntoIterator<Item = (String, T)>) -> Map<String, Value> {
    entries.into_iter().map(|(key, value)| (key, value.into())).collect()
}

fn dead(world: &World, species: u8) -> impl Iterator<Item = (String, u64)> {
    Cause::ALL.iter().map(move |&cause| (cause.name().to_owned(), world.dead(species, cause)))
}

/// What a world has come to.
pub fn outcome(world: &World) -> anyhow::Result<Value> {
    let species = world.info().species;
    Ok(json!({
        "state_hash": world.state_hash()?.to_string(),
        "populations": object(populations(world)),
        "births": object(species.iter().map(|one| (one.name.clone(), world.born(one.id)))),
        "deaths": object(species.iter().map(|one| (one.name.clone(), object(dead(world, one.id))))),
    }))
}

/// `run` is the folder of its recording.
pub fn print(
    finished: &Finished,
    run: Option<String>,
    elapsed: Duration,
    output: Output,
) -> anyhow::Result<()> {
    let Finished { ref world, remote_decisions, missed_deadlines, .. } = *finished;
    let (info, outcome) = (world.info(), outcome(world)?);
    let flocks = FlockGauge::default().read(world)?;
    let name = |flock: &FlockReading| info.species[usize::from(flock.species)].name.clone();
    // Rounded, since 3 × 0.1 is not 0.3 in binary.
    let seconds = (world.tick() as f64 * info.tick_seconds * 1e6).round() / 1e6;
    let json = json!({
        "scenario": info.name,
        "seed": info.seed,
        "ticks": world.tick(),
        "simulated_seconds": seconds,
        "state_hash": outcome["state_hash"],
        "populations": outcome["populations"],
        "births": outcome["births"],
        "deaths": outcome["deaths"],
        "flocks": object(flocks.iter().map(|flock| (name(flock), flock_json(flock)))),
        "decisions": world.decisions(),
        "remote_decisions": remote_decisions,
        "missed_deadlines": missed_deadlines,
        "adapter": world.adapter(),
        "run": run,
        "elapsed_seconds": elapsed.as_secs_f64(),
    });

    let headings = ["", "alive", "born"].into_iter().chain(Cause::ALL.iter().map(|cause| cause.name()));
    let mut rows = vec![headings.map(String::from).collect::<Vec<_>>()];
    rows.extend(populations(world).into_iter().map(|(name, count)| vec![name, grouped(count)]));
    for (row, species) in rows[2..].iter_mut().zip(&info.species) {
        row.push(grouped(world.born(species.id)));
        row.extend(dead(world, species.id).map(|(_, count)| grouped(count)));
    }
    let (ticks, real_seconds) = (grouped(world.tick()), elapsed.as_secs_f64());
    let mut text = format!(
        "{}, seed {}: {seconds} s simulated in {ticks} ticks, in {real_seconds:.1} s\n\n",
        info.name, info.seed
    );
    text += &table(&rows);
    if !flocks.is_empty() {
        let headings =
            ["", "airborne", "polarisation", "dispersion", "clusters", "neighbours"].map(String::from);
        let rows = flocks.iter().map(|flock| [vec![name(flock)], flock_cells(flock)].concat());
        text += &format!("\n{}", table(&[headings.into()].into_iter().chain(rows).collect::<Vec<_>>()));
    }
    text += &format!("\n{} decisions", grouped(world.decisions()));
    if remote_decisions + missed_deadlines > 0 {
        text += &format!(
            ", {} of them remote; {} missed deadlines",
            grouped(remote_decisions),
            grouped(missed_deadlines)
        );
    }
    text += &run.map(|run| format!("\nrecorded in {run}")).unwrap_or_default();
    output.say(&json, &format!("{text}\nstate hash {}", outcome["state_hash"].as_str().unwrap_or_default()))
}

fn flock_json(FlockReading { measures, .. }: &FlockReading) -> Value {
    json!({
        "airborne": measures.count,
        "polarisation": measures.polarisation,
        "dispersion": measures.dispersion,
        "clusters": measures.clusters,
        "mean_neighbours": measures.mean_neighbours,
    })
}

fn flock_cells(FlockReading { measures, .. }: &FlockReading) -> Vec<String> {
    vec![
        grouped(measures.count as u64),
        format!("{:.3}", measures.polarisation),
        format!("{:.1}", measures.dispersion),
        grouped(measures.clusters as u64),
        format!("{:.1}", measures.mean_neighbours),
    ]
}
