//! Streams a run's tables to disk. It holds no rows, so its memory does not grow.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use ecotone_contract::{Flags, SpeciesInfo, Vector, WorldInfo};
use ecotone_world::{FlockGauge, FlockReading, World};

use crate::{Manifest, RecordingError, table::Table};

/// The tables on disk are never much older than this.
const FLUSH_INTERVAL: Duration = Duration::from_secs(1);

/// Records one run into one folder.
pub struct Recorder {
    folder: PathBuf,
    info: WorldInfo,
    ticks_per_sample: u64,
    flushed: Instant,
    populations: Table,
    traits: Table,
    births: Table,
    deaths: Table,
    flocks: Table,
    changes: Table,
    gauge: FlockGauge,
}

impl Recorder {
    /// Makes the folder, which must be new or empty, and records `world` as it is now. Populations, traits and
    /// flocks are sampled every `sample_seconds` of simulated time.
    pub fn create(folder: &Path, world: &World, sample_seconds: f64) -> Result<Self, RecordingError> {
        if folder.is_file() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(RecordingError::Occupied(folder.into()));
        }
        fs::create_dir_all(folder).map_err(|error| RecordingError::writing(folder, error))?;
        world.scenario().save_in(folder).map_err(|error| RecordingError::writing(folder, error))?;
        Manifest::of(world).write(folder)?;

        let info = world.info();
        let mut birth_columns = vec!["agent", "species", "mother", "father", "sex", "x", "z"];
        let inherited = info.species.iter().map(|species| &species.traits).max_by_key(|traits| traits.len());
        birth_columns.extend(inherited.into_iter().flatten().map(String::as_str));
        let flock_columns = [
            "species",
            "airborne",
            "polarisation",
            "dispersion",
            "clusters",
            "mean_neighbours",
            "polarisation_sd",
            "dispersion_sd",
            "clusters_sd",
        ];
        let death_columns =
            ["agent", "species", "cause", "killer", "killer_species", "age_seconds", "x", "z"];
        let mut recorder = Self {
            folder: folder.into(),
            ticks_per_sample: info.ticks_in(sample_seconds).max(1),
            flushed: Instant::now(),
            populations: Table::create(
                folder,
                "populations.csv",
                &["species", "count", "females", "juveniles"],
            )?,
            traits: Table::create(folder, "traits.csv", &["species", "trait", "mean", "sd", "min", "max"])?,
            births: Table::create(folder, "births.csv", &birth_columns)?,
            deaths: Table::create(folder, "deaths.csv", &death_columns)?,
            flocks: Table::create(folder, "flocks.csv", &flock_columns)?,
            changes: Table::create(folder, "changes.csv", &["change"])?,
            gauge: FlockGauge::default(),
            info,
        };
        recorder.sample(world)?;
        recorder.flush()?;
        Ok(recorder)
    }

    /// Records what the last step brought. Call it after every step.
    pub fn record(&mut self, world: &World) -> Result<(), RecordingError> {
        let when = self.when(world);
        let name = |species: u8| &self.info.species[usize::from(species)].name;
        let place = |position: Vector| [position.x, position.z].map(|length| rounded(length.into(), 2));
        for birth in world.births() {
            let (ids, sex) = ((birth.mother.0, birth.father.0), if birth.female { "female" } else { "male" });
            let traits: Vec<_> = birth.traits.iter().map(|&value| rounded(value.into(), 4)).collect();
            self.births.row((
                when,
                birth.agent.0,
                name(birth.species),
                ids,
                sex,
                place(birth.position),
                traits,
            ))?;
        }
        for death in world.deaths() {
            let killer = death.killer.map(|(agent, species)| (agent.0, name(species))).unzip();
            let (cause, age) = (death.cause.name(), rounded(death.age_seconds.into(), 1));
            self.deaths.row((
                when,
                death.agent.0,
                name(death.species),
                cause,
                killer,
                age,
                place(death.position),
            ))?;
        }
        world.changes().iter().try_for_each(|change| self.changes.row((when, change)))?;
        if world.tick().is_multiple_of(self.ticks_per_sample) {
            self.sample(world)?;
        }
        if self.flushed.elapsed() > FLUSH_INTERVAL { self.flush() } else { Ok(()) }
    }

    /// Takes a last sample, and marks the recording as whole.
    pub fn finish(&mut self, world: &World) -> Result<(), RecordingError> {
        if !world.tick().is_multiple_of(self.ticks_per_sample) {
            self.sample(world)?;
        }
        self.flush()?;
        let mut manifest = Manifest::of(world);
        (manifest.ticks, manifest.state_hash) = (Some(world.tick()), Some(world.state_hash()?.to_string()));
        manifest.write(&self.folder)
    }

    fn when(&self, world: &World) -> (u64, f64) {
        (world.tick(), rounded(world.tick() as f64 * self.info.tick_seconds, 6))
    }

    fn sample(&mut self, world: &World) -> Result<(), RecordingError> {
        let when = self.when(world);
        self.populations.row((when, "plant", world.census().plants, "", ""))?;
        for species in &self.info.species {
            let Survey { count, females, juveniles, spreads } = Survey::of(world, species);
            self.populations.row((when, &species.name, count, females, juveniles))?;
            for (name, spread) in species.traits.iter().zip(spreads).filter(|_| count > 0) {
                let mean = spread.sum / count as f64;
                let deviation = (spread.squares / count as f64 - mean * mean).max(0.0).sqrt();
                let figures = [mean, deviation, spread.least, spread.most].map(|figure| rounded(figure, 4));
                self.traits.row((when, &species.name, name, figures))?;
            }
        }
        for FlockReading { species, measures, stability, .. } in self.gauge.read(world)? {
            let [polarisation, dispersion, neighbours] =
                [measures.polarisation, measures.dispersion, measures.mean_neighbours]
                    .map(|figure| rounded(figure, 4));
            let spreads = [stability.polarisation, stability.dispersion, stability.clusters]
                .map(|figure| rounded(figure, 4));
            let name = &self.info.species[usize::from(species)].name;
            self.flocks.row((
                when,
                name,
                measures.count,
                polarisation,
                dispersion,
                measures.clusters,
                neighbours,
                spreads,
            ))?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), RecordingError> {
        self.flushed = Instant::now();
        [
            &mut self.populations,
            &mut self.traits,
            &mut self.births,
            &mut self.deaths,
            &mut self.flocks,
            &mut self.changes,
        ]
        .into_iter()
        .try_for_each(Table::flush)
    }
}

fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

/// One species at one tick.
struct Survey {
    count: u64,
    females: u64,
    juveniles: u64,
    /// For each trait.
    spreads: Vec<Spread>,
}

#[derive(Clone, Copy)]
struct Spread {
    sum: f64,
    squares: f64,
    least: f64,
    most: f64,
}

impl Survey {
    fn of(world: &World, species: &SpeciesInfo) -> Self {
        let empty = Spread { sum: 0.0, squares: 0.0, least: f64::MAX, most: f64::MIN };
        let mut survey =
            Self { count: 0, females: 0, juveniles: 0, spreads: vec![empty; species.traits.len()] };
        for specimen in world.specimens(species.id) {
            survey.count += 1;
            survey.females += u64::from(specimen.flags.has(Flags::FEMALE));
            survey.juveniles += u64::from(specimen.flags.has(Flags::JUVENILE));
            for (spread, value) in
                survey.spreads.iter_mut().zip(specimen.traits().iter().copied().map(f64::from))
            {
                let Spread { sum, squares, least, most } = *spread;
                *spread = Spread {
                    sum: sum + value,
                    squares: squares + value * value,
                    least: least.min(value),
                    most: most.max(value),
                };
            }
        }
        survey
    }
}
