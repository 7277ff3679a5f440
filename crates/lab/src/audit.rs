//! Checks that a recording has lost nothing since it was made: not the end of its log, nor rows of its tables.

use std::{cmp::Ordering, path::Path};

use ecotone_contract::WorldInfo;
use ecotone_recording::{
    Manifest, Recording, TornTail,
    internal::{LossCause, Losses},
};

use crate::{
    LabError,
    csv_table::{CsvCell, CsvTable},
};

const ADVICE: &str = "Put the table back as it was recorded, or go on in a new folder with `ecotone fork`";

/// Fails if a run that ended cleanly has lost the end of its log since. `last_tick` is where the log ends.
pub(crate) fn check_log_end(
    recording: &Recording,
    last_tick: u64,
    torn_tail: Option<&TornTail>,
) -> Result<(), LabError> {
    let Some(ticks) = recording.manifest().ticks else { return Ok(()) };
    if ticks == last_tick && torn_tail.is_none() {
        return Ok(());
    }
    let tail = torn_tail.map(|tail| format!(", and {tail}")).unwrap_or_default();
    Err(truncated_log_error(recording, &format!("the run ended cleanly at tick {ticks}"), last_tick, &tail))
}

fn truncated_log_error(recording: &Recording, evidence: &str, last_tick: u64, tail: &str) -> LabError {
    let problem = format!(
        "{evidence}, but its log leads to tick {last_tick}{tail}. If this is a copy, copy it again. `ecotone fork` with \
         `--tick {last_tick}` goes on from what is left, in a new folder"
    );
    LabError::reading(recording.folder(), problem)
}

/// What the tables say of a run, up to the last sample that must be whole in all of them.
pub(crate) struct Audit<'a> {
    recording: &'a Recording,
    ticks_per_sample: u64,
    /// Where the tables start.
    first_tick: u64,
    /// The tick of that sample.
    pub last_whole_tick: u64,
    /// The latest of any row of the populations.
    latest_tick: u64,
    species: Vec<SpeciesCounts>,
}

/// What the tables say of one species.
#[derive(Clone, Default)]
struct SpeciesCounts {
    /// The count at the first sample.
    first: u64,
    /// The count at the last whole sample.
    last: u64,
    samples: u64,
    /// The samples that found any alive.
    living_samples: u64,
    births: u64,
    deaths: u64,
    /// What births have added to the ticks that its agents lived, less what deaths have taken.
    extra_ticks: i128,
}

impl<'a> Audit<'a> {
    /// Fails unless the populations have every sample, and the births and deaths lead from the first to the last.
    pub fn of(recording: &'a Recording) -> Result<Self, LabError> {
        let manifest = recording.manifest();
        let ticks_per_sample = manifest.interval(manifest.plan.sample_seconds);
        // The tables are made safe before each checkpoint.
        let safe_tick = recording.checkpoint_by(u64::MAX) / ticks_per_sample * ticks_per_sample;
        let first_tick = first_tick(recording)?;
        let last_whole_tick = manifest.ticks.unwrap_or(safe_tick).max(first_tick);
        let species = vec![SpeciesCounts::default(); manifest.species.len()];
        let mut audit =
            Self { recording, ticks_per_sample, first_tick, last_whole_tick, latest_tick: 0, species };
        check_row_count(recording.folder(), manifest, "changes.csv")?;
        check_row_count(recording.folder(), manifest, "losses.csv")?;
        audit.read_populations()?;
        audit.read_events("births.csv", true)?;
        audit.read_events("deaths.csv", false)?;
        for (counts, species) in audit.species.iter().zip(&manifest.species) {
            audit.check_rows("populations.csv", &species.name, counts.samples, audit.samples())?;
            audit.check_balance(&species.name, counts)?;
        }
        Ok(audit)
    }

    /// Fails unless the traits and the flocks have every sample too.
    pub fn check_measures(&self, world: &WorldInfo) -> Result<(), LabError> {
        let traits = self.count_rows("traits.csv")?;
        for ((species, counts), rows) in world.species.iter().zip(&self.species).zip(traits) {
            self.check_rows(
                "traits.csv",
                &species.name,
                rows,
                counts.living_samples * species.traits.len() as u64,
            )?;
        }
        let flocks = self.count_rows("flocks.csv")?;
        if self.recording.manifest().adapter.is_some() && flocks.iter().all(|&rows| rows == 0) {
            return Err(self.table_error("flocks.csv", "it has no rows"));
        }
        for (species, rows) in world.species.iter().zip(flocks).filter(|&(_, rows)| rows > 0) {
            self.check_rows("flocks.csv", &species.name, rows, self.samples())?;
        }
        Ok(())
    }

    /// For a run that was killed, and whose log leads to `last_tick`. A crash cannot leave the tables a whole segment
    /// ahead of that.
    pub fn check_no_segment_is_missing(&self, last_tick: u64) -> Result<(), LabError> {
        let manifest = self.recording.manifest();
        let segment = manifest.interval(manifest.plan.checkpoint_seconds);
        if self.latest_tick <= self.recording.checkpoint_by(u64::MAX).saturating_add(segment) {
            return Ok(());
        }
        Err(truncated_log_error(
            self.recording,
            &format!("its tables reach tick {}", self.latest_tick),
            last_tick,
            "",
        ))
    }

    /// The losses of each species up to `last_tick`, which is at or after the last whole sample.
    pub fn losses(&self, last_tick: u64) -> Result<Vec<Losses>, LabError> {
        let manifest = self.recording.manifest();
        let mut all = read_losses(self.recording.folder(), manifest, last_tick)?;
        let whole = i128::from(self.last_whole_tick - self.first_tick);
        let rest = i128::from(last_tick.saturating_sub(self.last_whole_tick));
        for (losses, counts) in all.iter_mut().zip(&self.species) {
            let ticks =
                i128::from(counts.first) * whole + counts.extra_ticks + i128::from(counts.last) * rest;
            losses.lived_ticks = ticks.try_into().unwrap_or_default();
        }
        Ok(all)
    }

    /// Whether the tables must have a sample at this tick, which is after their first.
    pub fn has_sample_at(&self, tick: u64) -> bool {
        tick == self.last_whole_tick
            || (tick < self.last_whole_tick && tick.is_multiple_of(self.ticks_per_sample))
    }

    pub fn table(&self, file: &str) -> CsvTable {
        CsvTable {
            path: self.recording.folder().join(file),
            unfinished: self.recording.manifest().ticks.is_none(),
        }
    }

    pub fn table_error(&self, file: &str, problem: &str) -> LabError {
        LabError::reading(&self.recording.folder().join(file), format!("{problem}. {ADVICE}"))
    }

    fn samples(&self) -> u64 {
        let first = self.first_tick;
        let last = self.last_whole_tick;
        let is_extra = last > first && !last.is_multiple_of(self.ticks_per_sample);
        (last / self.ticks_per_sample - first / self.ticks_per_sample).saturating_add(1 + u64::from(is_extra))
    }

    fn read_populations(&mut self) -> Result<(), LabError> {
        let manifest = self.recording.manifest();
        self.table("populations.csv").scan(["tick", "species", "count"], |[tick, species, count]| {
            let tick = tick.integer()?;
            self.latest_tick = self.latest_tick.max(tick);
            if tick > self.last_whole_tick || species.text == "plant" {
                return Ok(());
            }
            let counts = &mut self.species[species_index(manifest, species)?];
            let count = count.integer()?;
            if count > u32::MAX.into() {
                return Err("`count` is more than a world can hold".into());
            }
            counts.samples += 1;
            counts.living_samples += u64::from(count > 0);
            if tick == self.first_tick {
                counts.first = count;
            }
            if tick == self.last_whole_tick {
                counts.last = count;
            }
            Ok(())
        })
    }

    fn read_events(&mut self, file: &str, are_births: bool) -> Result<(), LabError> {
        let manifest = self.recording.manifest();
        self.table(file).scan(["tick", "species"], |[tick, species]| {
            let Some(ticks_left) = self.last_whole_tick.checked_sub(tick.integer()?) else { return Ok(()) };
            let counts = &mut self.species[species_index(manifest, species)?];
            if are_births {
                counts.births += 1;
                counts.extra_ticks += i128::from(ticks_left);
            } else {
                counts.deaths += 1;
                counts.extra_ticks -= i128::from(ticks_left);
            }
            Ok(())
        })
    }

    /// The rows of each species, up to the last whole sample.
    fn count_rows(&self, file: &str) -> Result<Vec<u64>, LabError> {
        let mut rows = vec![0; self.species.len()];
        self.table(file).scan(["tick", "species"], |[tick, species]| {
            rows[species_index(self.recording.manifest(), species)?] +=
                u64::from(tick.integer()? <= self.last_whole_tick);
            Ok(())
        })?;
        Ok(rows)
    }

    fn check_rows(&self, file: &str, species: &str, rows: u64, due: u64) -> Result<(), LabError> {
        if rows == due {
            return Ok(());
        }
        let last = self.last_whole_tick;
        Err(self.table_error(
            file,
            &format!("it has {rows} rows for `{species}` up to tick {last}, and {due} were recorded"),
        ))
    }

    fn check_balance(&self, species: &str, counts: &SpeciesCounts) -> Result<(), LabError> {
        let SpeciesCounts { first, last, births, deaths, .. } = *counts;
        let file = match (first + births).cmp(&(last + deaths)) {
            Ordering::Equal => return Ok(()),
            Ordering::Greater => "deaths.csv",
            Ordering::Less => "births.csv",
        };
        let problem = format!(
            "rows are missing: `{species}` goes from {first} to {last} by tick {}, which its {births} rows in \
             births.csv and {deaths} in deaths.csv do not account for",
            self.last_whole_tick
        );
        Err(self.table_error(file, &problem))
    }
}

/// Where the tables should start. A program can begin to record a world that has run for a while, and then they start
/// with the log, though the run is no fork.
fn first_tick(recording: &Recording) -> Result<u64, LabError> {
    let stated = recording.manifest().first_tick();
    if recording.first_tick() == stated {
        return Ok(stated);
    }
    let mut earliest = u64::MAX;
    CsvTable { path: recording.folder().join("populations.csv"), unfinished: true }.scan(
        ["tick"],
        |[tick]| {
            earliest = earliest.min(tick.integer()?);
            Ok(())
        },
    )?;
    Ok(if earliest == recording.first_tick() { earliest } else { stated })
}

/// Fails if a table has fewer rows than the run ended with.
fn check_row_count(folder: &Path, manifest: &Manifest, file: &str) -> Result<(), LabError> {
    let Some(&recorded) = manifest.row_counts.get(file).filter(|&&rows| rows > 0) else { return Ok(()) };
    let table = CsvTable { path: folder.join(file), unfinished: false };
    let mut rows = 0;
    table.scan(["tick"], |_| {
        rows += 1;
        Ok(())
    })?;
    if rows >= recorded {
        return Ok(());
    }
    Err(LabError::reading(&table.path, format!("it has {rows} rows, and {recorded} were recorded. {ADVICE}")))
}

/// What `losses.csv` holds for each species up to `last_tick`. That leaves out the ticks that were lived.
pub(crate) fn read_losses(
    folder: &Path,
    manifest: &Manifest,
    last_tick: u64,
) -> Result<Vec<Losses>, LabError> {
    check_row_count(folder, manifest, "losses.csv")?;
    let mut all = vec![Losses::default(); manifest.species.len()];
    let table = CsvTable { path: folder.join("losses.csv"), unfinished: manifest.ticks.is_none() };
    // Recordings of Ecotone 0.1 have none.
    if !table.path.exists() {
        return Ok(all);
    }
    let columns = ["tick", "species", "cause", "agent_seconds", "failed_decisions"];
    table.scan(columns, |[tick, species, cause, seconds, failed]| {
        let cause = LossCause::named(cause.text).ok_or_else(|| cause.is_not("late, failed or replaced"))?;
        let ticks = (seconds.number()? / manifest.tick_seconds).round() as u64;
        if tick.integer()? <= last_tick {
            all[species_index(manifest, species)?].add(cause, ticks, failed.integer()?);
        }
        Ok(())
    })?;
    Ok(all)
}

fn species_index(manifest: &Manifest, species: CsvCell) -> Result<usize, String> {
    let index = manifest.species.iter().position(|known| known.name == species.text);
    index.ok_or_else(|| species.is_not("a species in run.json"))
}
