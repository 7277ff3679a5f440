//! The value of one setting, in the one form that all ways of writing it have.

use std::{fmt, path::Path};

use ecotone_world::Scenario;
use serde::{Deserialize, Serialize};
use toml::Value as Toml;

/// What a mind's name starts with if it is in Python.
pub(super) const PYTHON: &str = "python:";
/// Every whole number below this is exact as an f64.
const EXACT: f64 = 9e15;

/// A whole number is an integer however it was written, since a scenario takes one for a decimal too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Value(pub Toml);

impl Value {
    pub fn new(written: Toml) -> Result<Self, String> {
        plain(written, |number| number).map(Self)
    }

    /// From a value that a scenario has written. Most are f32, whose f64 has a tail of digits.
    pub fn of_setting(resolved: Toml) -> Option<Self> {
        let shortest = |number: f64| {
            let single = Some(number as f32).filter(|&single| f64::from(single) == number);
            single.and_then(|single| single.to_string().parse().ok()).unwrap_or(number)
        };
        plain(resolved, shortest).ok().map(Self)
    }

    pub fn number(&self) -> Option<f64> {
        self.0.as_float().or(self.0.as_integer().map(|whole| whole as f64))
    }

    /// As `KEY=VALUE`, which `--set` takes.
    pub fn change(&self, key: &str) -> String {
        format!("{key}={}", self.0)
    }

    /// The species and the name of the mind, if this gives one a Python mind.
    pub fn python_mind<'a>(&'a self, key: &'a str) -> Option<(&'a str, &'a str)> {
        let species = key.strip_prefix("species.")?.strip_suffix(".mind")?;
        Some((species, self.0.as_str()?.strip_prefix(PYTHON)?))
    }

    pub fn names_files(&self, key: &str) -> bool {
        let mut found = false;
        each_path(key, &mut self.0.clone(), &mut |_| found = true);
        found
    }

    /// The same value, with each file that it names looked for from `folder`.
    pub fn within(&self, key: &str, folder: &Path) -> Self {
        let mut moved = self.0.clone();
        each_path(key, &mut moved, &mut |path| {
            *path = folder.join(path.replace('\\', "/")).to_string_lossy().into();
        });
        Self(moved)
    }
}

/// Text is shown bare, and all else as TOML.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Toml::String(text) => formatter.write_str(text),
            other => other.fmt(formatter),
        }
    }
}

fn plain(value: Toml, adjust: fn(f64) -> f64) -> Result<Toml, String> {
    Ok(match value {
        Toml::Float(number) if !number.is_finite() => return Err(format!("no setting can be {number}")),
        Toml::Float(number) if number.fract() == 0.0 && number.abs() < EXACT => Toml::Integer(number as i64),
        Toml::Float(number) => Toml::Float(adjust(number)),
        Toml::Datetime(date) => return Err(format!("no setting is a date or a time, as {date} is")),
        Toml::Array(items) => {
            Toml::Array(items.into_iter().map(|item| plain(item, adjust)).collect::<Result<_, _>>()?)
        }
        Toml::Table(table) => {
            let entries = table.into_iter().map(|(key, item)| Ok((key, plain(item, adjust)?)));
            Toml::Table(entries.collect::<Result<_, String>>()?)
        }
        other => other,
    })
}

fn each_path(key: &str, value: &mut Toml, visit: &mut impl FnMut(&mut String)) {
    match value {
        Toml::String(text) if Scenario::names_file(key, text) => visit(text),
        Toml::Table(table) => {
            for (name, item) in table.iter_mut() {
                each_path(&format!("{key}.{name}"), item, visit);
            }
        }
        _ => {}
    }
}
