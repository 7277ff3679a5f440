//! `run.json`: what a folder is a recording of.

use std::{fs, path::Path};

use ecotone_world::World;
use serde::{Deserialize, Serialize};

use crate::RecordingError;

const FILE: &str = "run.json";
/// The version of the folder's layout and tables.
const FORMAT: u32 = 1;

/// What a folder is a recording of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    format: u32,
    /// The version of Ecotone that made it.
    pub version: String,
    /// The name of the scenario.
    pub scenario: String,
    /// The seed.
    pub seed: u64,
    /// The simulated seconds in one tick.
    pub tick_seconds: f64,
    /// What computed the flock's step, if anything flew.
    pub adapter: Option<String>,
    /// The animals, in the scenario's order.
    pub species: Vec<SpeciesEntry>,
    /// The last tick. Absent while the run goes on, and if it was killed.
    pub ticks: Option<u64>,
    /// The hash of the last state, in hexadecimal. Absent when `ticks` is.
    pub state_hash: Option<String>,
}

/// One species of a recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpeciesEntry {
    /// Its name in the tables.
    pub name: String,
    /// The coat of its males, as `#RRGGBB`.
    pub colour: String,
}

impl Manifest {
    pub(crate) fn of(world: &World) -> Self {
        let info = world.info();
        let species = info.species.into_iter();
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            scenario: info.name,
            seed: info.seed,
            tick_seconds: info.tick_seconds,
            adapter: world.adapter(),
            species: species
                .map(|one| SpeciesEntry { name: one.name, colour: format!("#{:06X}", one.looks.male_colour) })
                .collect(),
            ticks: None,
            state_hash: None,
        }
    }

    /// Reads the manifest of the recording in `folder`.
    pub fn read(folder: &Path) -> Result<Self, RecordingError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = folder.join(FILE);
        let refuse = |cause: String| RecordingError::reading(&path, cause);
        let text = fs::read_to_string(&path)
            .map_err(|error| refuse(format!("{error}; is this a folder that --out made?")))?;
        let text = text.trim_start_matches('\u{feff}');
        let Versioned { format } = serde_json::from_str(text).map_err(|error| refuse(error.to_string()))?;
        if format != FORMAT {
            return Err(refuse(format!("it is in format {format}, and this Ecotone reads format {FORMAT}")));
        }
        serde_json::from_str(text).map_err(|error| refuse(error.to_string()))
    }

    /// Replaces the file in one move, so that a crash leaves the old one or the new.
    pub(crate) fn write(&self, folder: &Path) -> Result<(), RecordingError> {
        let (path, draft) = (folder.join(FILE), folder.join("run.json.new"));
        let text =
            serde_json::to_string_pretty(self).map_err(|error| RecordingError::writing(&path, error))?;
        fs::write(&draft, text + "\n")
            .and_then(|()| fs::rename(&draft, &path))
            .map_err(|error| RecordingError::writing(&path, error))
    }
}
