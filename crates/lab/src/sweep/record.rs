//! `runs/RUN_ID.json`: how one run has ended, with a checksum.

use std::{fs, io, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    JobReply,
    files::{Unreadable, write_whole},
    job::RunResult,
};
use crate::LabError;

const FORMAT: u32 = 2;
/// The same, but with no checksum.
const FIRST_FORMAT: u32 = 1;
const CHECKSUM: &str = "checksum";

#[derive(Serialize, Deserialize)]
pub(super) struct RunRecord {
    /// As [`Design::setup`](super::Design::setup).
    pub setup: String,
    /// With these, a run that the plan no longer has can still be told apart.
    pub scenario: String,
    pub values: Map<String, Json>,
    #[serde(flatten)]
    pub reply: JobReply,
}

/// What reading the file of a run has found.
pub(super) enum RecordState {
    Nothing,
    /// Why it cannot be trusted. The run can be done again.
    Damaged(&'static str),
    Valid(Box<RunRecord>),
}

impl RunRecord {
    pub fn write(&self, path: &Path) -> Result<(), LabError> {
        let mut fields = Map::from_iter([("format".into(), FORMAT.into())]);
        if let Json::Object(own) =
            serde_json::to_value(self).map_err(|error| LabError::writing(path, error))?
        {
            fields.extend(own);
        }
        fields.insert(CHECKSUM.into(), checksum(&fields).into());
        write_whole(path, format!("{}\n", Json::Object(fields)).as_bytes())
    }

    /// A record in the first format has no checksum, and passes unless it `needs_checksum`.
    pub fn read(path: &Path, needs_checksum: bool) -> Result<RecordState, LabError> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(RecordState::Nothing),
            other => other.map_err(|error| LabError::reading(path, error))?,
        };
        let malformed = RecordState::Damaged("it is cut short or malformed");
        let Ok(mut fields) = serde_json::from_slice::<Map<String, Json>>(&bytes) else {
            return Ok(malformed);
        };
        let Some(Ok(format)) = fields.get("format").map(u32::deserialize) else { return Ok(malformed) };
        if ![FIRST_FORMAT, FORMAT].contains(&format) {
            return Err(LabError::reading(path, Unreadable::Format { found: format, newest: FORMAT }));
        }
        match fields.shift_remove(CHECKSUM) {
            Some(written) if written != checksum(&fields) => {
                return Ok(RecordState::Damaged("it has been changed since it was written"));
            }
            None if needs_checksum || format == FORMAT => {
                return Ok(RecordState::Damaged("its checksum is gone"));
            }
            _ => {}
        }
        let Ok(record) = Self::deserialize(Json::Object(fields)) else { return Ok(malformed) };
        Ok(match &record.reply.result {
            _ if path.file_stem().is_none_or(|stem| *stem != *record.reply.run_id) => {
                RecordState::Damaged("it is another run's")
            }
            RunResult::Outcome(outcome) if !outcome.is_valid() => {
                RecordState::Damaged("its outcome does not add up")
            }
            _ => RecordState::Valid(Box::new(record)),
        })
    }
}

impl RecordState {
    pub fn valid(self) -> Option<RunRecord> {
        if let Self::Valid(record) = self { Some(*record) } else { None }
    }
}

/// A hash of the content, so that neither spacing nor the order of keys counts.
fn checksum(fields: &Map<String, Json>) -> String {
    let mut content = Json::Object(fields.clone());
    content.sort_all_objects();
    format!("{:016x}", xxh3_64(content.to_string().as_bytes()))
}
