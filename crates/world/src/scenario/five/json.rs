//! Reads JSON as FIVE does, with keys in any letter case, and says on which line a mistake is.

use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, value::RawValue};
use serde_path_to_error::Segment;

use crate::{
    error::WorldError,
    scenario::{spelling::closest, text::line_at},
};

/// Of one file. Finding a line takes another reading of it.
const MAX_TYPOS: usize = 10;

/// What one kind of file holds.
pub(super) trait Document: DeserializeOwned {
    /// Those that are worth suggesting, at any depth, as FIVE spells them.
    const KEYS: &[&str];
}

/// An unknown key is ignored. One that looks like a slip for a key that is missing also gets a warning.
pub(super) fn read<T: Document>(
    path: &Path,
    text: &str,
    warnings: &mut Vec<String>,
) -> Result<T, WorldError> {
    let value = serde_json::from_str(text)
        .map_err(|error| WorldError::Input(format!("{}: this is not valid JSON: {error}", path.display())))?;
    let value = lower_cased(value);

    let mut search =
        TypoSearch { keys: T::KEYS, way: Vec::new(), seen: FxHashSet::default(), found: Vec::new() };
    search.look_into(&value);
    let name = path.file_name().unwrap_or_default().display();
    for Typo { way, written, meant } in search.found {
        let line = line_of(text, &way).map(|line| format!(", line {line}")).unwrap_or_default();
        warnings.push(format!("{name}{line}: the key {written:?} is ignored; did you mean `{meant}`?"));
    }

    serde_path_to_error::deserialize(value).map_err(|error| {
        let way: Vec<_> = error.path().iter().filter_map(Step::of).collect();
        let line = line_of(text, &way).map(|line| format!(":{line}")).unwrap_or_default();
        let problem = error.inner().to_string().replace("expected f32", "expected a number");
        WorldError::Input(format!("{}{line}: `{}`: {problem}", path.display(), error.path()))
    })
}

/// With every key in lower case, and without the keys whose value is null.
fn lower_cased(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(lower_cased).collect(),
        Value::Object(entries) => {
            let given = entries.into_iter().filter(|(_, value)| !value.is_null());
            given.map(|(key, value)| (key.to_lowercase(), lower_cased(value))).collect()
        }
        other => other,
    }
}

/// From a value to one inside it.
#[derive(Clone, Copy)]
enum Step<'a> {
    /// In lower case.
    Key(&'a str),
    Index(usize),
}

impl<'a> Step<'a> {
    fn of(segment: &'a Segment) -> Option<Self> {
        match segment {
            Segment::Map { key } => Some(Self::Key(key)),
            Segment::Seq { index } => Some(Self::Index(*index)),
            _ => None,
        }
    }
}

/// The line of the value that `way` leads to.
fn line_of(text: &str, way: &[Step]) -> Option<usize> {
    let mut value = text;
    for &step in way {
        let inner: &RawValue = match step {
            Step::Index(index) => serde_json::from_str::<Vec<_>>(value).ok()?.into_iter().nth(index)?,
            Step::Key(key) => {
                let entries: IndexMap<String, _> = serde_json::from_str(value).ok()?;
                entries.into_iter().rfind(|(written, _)| written.to_lowercase() == key)?.1
            }
        };
        value = inner.get();
    }
    // A raw value is a slice of the text that it was read from.
    Some(line_at(text, value.as_ptr().addr() - text.as_ptr().addr()))
}

struct Typo<'a> {
    way: Vec<Step<'a>>,
    written: &'a str,
    meant: &'static str,
}

struct TypoSearch<'a> {
    keys: &'static [&'static str],
    /// To the value in hand.
    way: Vec<Step<'a>>,
    /// A key is judged only where it first stands.
    seen: FxHashSet<&'a str>,
    found: Vec<Typo<'a>>,
}

impl<'a> TypoSearch<'a> {
    fn look_into(&mut self, value: &'a Value) {
        match value {
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.way.push(Step::Index(index));
                    self.look_into(item);
                    self.way.pop();
                }
            }
            Value::Object(entries) => {
                for (key, inner) in entries {
                    self.way.push(Step::Key(key));
                    if self.keys.iter().any(|known| known.eq_ignore_ascii_case(key)) {
                        self.look_into(inner);
                    } else {
                        self.judge(key, entries);
                    }
                    self.way.pop();
                }
            }
            _ => {}
        }
    }

    fn judge(&mut self, written: &'a str, siblings: &Map<String, Value>) {
        if self.found.len() == MAX_TYPOS || !self.seen.insert(written) {
            return;
        }
        let missing = self.keys.iter().copied().filter(|known| !siblings.contains_key(&known.to_lowercase()));
        if let Some(meant) = closest(written, missing) {
            self.found.push(Typo { way: self.way.clone(), written, meant });
        }
    }
}
