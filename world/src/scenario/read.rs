//! Turns TOML text and `KEY=VALUE` changes into settings, and says where any mistake is.

use std::ops::Range;

use toml::{
    Table, Value,
    de::{DeTable, DeValue},
};

use super::{FORMAT, Settings, catalogue, coherence};
use crate::WorldError;

/// A mistake in a change is put down to `flag` and the change. A text that no user wrote has an empty `origin`.
pub(super) fn settings(
    text: &str,
    origin: &str,
    flag: &str,
    changes: &[String],
) -> Result<Settings, WorldError> {
    let source = Source { text, origin };
    let mut table: Table = text.parse().map_err(|error: toml::de::Error| {
        source.error(error.span(), &format!("this is not valid TOML: {}", error.message()))
    })?;
    // Before anything else, since another format's keys would be reported as mistakes.
    check_format(&table).map_err(|problem| source.error_at("format", &problem))?;
    let mut settings = typed(&table).map_err(|(key, problem)| source.error_at(&key, &problem))?;
    for change in changes {
        let blame = |problem: String| WorldError::Input(format!("{flag}{change}: {problem}"));
        apply(&mut table, change).and_then(|()| check_format(&table)).map_err(blame)?;
        settings = typed(&table).map_err(|(_, problem)| blame(problem))?;
    }
    coherence::check(&settings).map_err(|fault| {
        let problem = format!("`{}` {}", fault.key, fault.problem);
        match changes.iter().rfind(|change| change.starts_with(&fault.key)) {
            Some(change) => WorldError::Input(format!("{flag}{change}: {problem}")),
            None if origin.is_empty() => WorldError::Input(format!("with these changes, {problem}")),
            None => source.error_at(&fault.key, &problem),
        }
    })?;
    Ok(settings)
}

fn check_format(table: &Table) -> Result<(), String> {
    match table.get("format").and_then(Value::as_integer) {
        Some(format) if format != i64::from(FORMAT) => {
            Err(format!("this is format {format}; Ecotone reads format {FORMAT}"))
        }
        _ => Ok(()),
    }
}

/// The settings, or the key at fault and a sentence about it.
fn typed(table: &Table) -> Result<Settings, (String, String)> {
    let mut table = table.clone();
    catalogue::complete(&mut table);
    serde_path_to_error::deserialize(Value::Table(table)).map_err(|error| {
        let key = error.path().to_string();
        let problem = in_plain_words(&key, error.inner().message());
        (key, problem)
    })
}

fn in_plain_words(key: &str, message: &str) -> String {
    if message.starts_with("unknown field") {
        // Serde quotes the unknown name and then each known one.
        let known: Vec<_> =
            message.rsplit_once(", expected").map_or("", |(_, list)| list).split('`').collect();
        let known: Vec<_> = known.into_iter().skip(1).step_by(2).collect();
        let written = key.rsplit('.').next().unwrap_or(key).to_lowercase();
        let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&written, name);
        return match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(closest) if likeness(closest) >= 0.6 => {
                format!("unknown key `{key}`; did you mean `{closest}`?")
            }
            _ => format!("unknown key `{key}`; the keys here are {}", known.join(", ")),
        };
    }
    let wordings = [
        ("expected u32", "expected a whole number from 0 up"),
        ("expected i32", "expected a whole number"),
        ("expected u64", "expected a whole number from 0 up"),
        ("expected f32", "expected a number"),
        ("expected f64", "expected a number"),
        ("expected a sequence", "expected a list in square brackets"),
        ("unknown variant", "unknown value"),
    ];
    let plain = wordings.iter().fold(message.trim().to_owned(), |text, (from, to)| text.replace(from, to));
    format!("`{key}`: {plain}")
}

fn apply(root: &mut Table, change: &str) -> Result<(), String> {
    let (key, written) =
        change.split_once('=').ok_or("write it as KEY=VALUE, such as species.fox.count=40")?;
    let names: Vec<_> = key.trim().split('.').collect();
    // A typo here would otherwise make a new species of nobody.
    if let ["species", name, _, ..] = names[..] {
        let species = root.get("species").and_then(Value::as_table);
        if !species.is_some_and(|species| species.contains_key(name)) {
            let known: Vec<_> = species.into_iter().flat_map(Table::keys).map(String::as_str).collect();
            return Err(format!("`{name}` is not one of the species ({})", known.join(", ")));
        }
    }
    let (last, tables) = names.split_last().ok_or("the key is empty")?;
    let mut table = root;
    for name in tables {
        let entry = table.entry(*name).or_insert_with(|| Value::Table(Table::new()));
        table =
            entry.as_table_mut().ok_or_else(|| format!("`{name}` is a value, and has no keys inside it"))?;
    }
    // Shells eat quotes, so whatever is not TOML is a string.
    let value = written.trim().parse().unwrap_or_else(|_| Value::String(written.trim().to_owned()));
    table.insert((*last).to_owned(), value);
    Ok(())
}

struct Source<'a> {
    text: &'a str,
    origin: &'a str,
}

impl Source<'_> {
    fn error_at(&self, key: &str, problem: &str) -> WorldError {
        self.error(self.find(key), problem)
    }

    fn error(&self, span: Option<Range<usize>>, problem: &str) -> WorldError {
        let before = span.and_then(|span| self.text.as_bytes().get(..span.start));
        let line =
            before.map(|before| format!(":{}", before.iter().filter(|&&byte| byte == b'\n').count() + 1));
        WorldError::Input(format!("{}{}: {}", self.origin, line.unwrap_or_default(), problem.trim()))
    }

    /// Where the file writes `key`, or else the nearest table that would hold it.
    fn find(&self, key: &str) -> Option<Range<usize>> {
        let root = DeTable::parse(self.text).ok()?;
        let (mut table, mut found) = (root.get_ref(), None);
        for name in key.split(['.', '[']) {
            let Some((written, value)) = table.iter().find(|(written, _)| written.get_ref() == name) else {
                break;
            };
            found = Some(written.span());
            let DeValue::Table(inner) = value.get_ref() else { break };
            table = inner;
        }
        found
    }
}
