//! The text of a plan, whose values know their lines.

use std::{fmt::Display, path::Path};

use ecotone_world::internal::{closest, escape_in_path, toml_problem};
use serde::Deserialize;
use toml::{
    Spanned, Value as Toml,
    de::{DeTable, DeValue, ValueDeserializer},
};

use crate::{LabError, sweep::Value};

pub(super) struct PlanSource<'a> {
    pub name: String,
    root: DeTable<'a>,
    /// The offset of each line feed.
    line_ends: Vec<usize>,
}

/// A key and its value.
#[derive(Clone)]
pub(in crate::sweep) struct PlanEntry {
    pub key: String,
    pub value: Value,
    /// The file and the line.
    pub location: String,
}

impl<'a> PlanSource<'a> {
    pub fn parse(path: &Path, text: &'a str) -> Result<Self, LabError> {
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let source = Self { name: path.display().to_string(), root: DeTable::new(), line_ends };
        match DeTable::parse(text) {
            Ok(root) => Ok(Self { root: root.into_inner(), ..source }),
            Err(error) => {
                let location = error.span().map_or(source.name.clone(), |span| source.location(span.start));
                Err(LabError::Input(format!("{location}: {}", toml_problem(text, &error))))
            }
        }
    }

    pub fn check_keys(&self, known: &[&str]) -> Result<(), LabError> {
        let Some(key) = self.root.keys().find(|key| !known.contains(&key.get_ref().as_ref())) else {
            return Ok(());
        };
        let location = self.location(key.span().start);
        let key = key.get_ref();
        let advice = match closest(key, known.iter().copied()) {
            Some(closest) => format!("did you mean `{closest}`?"),
            _ => {
                format!("a plan has {}, and a scenario's settings go under [set] or [vary]", known.join(", "))
            }
        };
        Err(LabError::Input(format!("{location}: unknown key `{key}`; {advice}")))
    }

    pub fn get(&self, key: &str) -> Result<Option<PlanEntry>, LabError> {
        let found = self.root.iter().find(|(written, _)| written.get_ref() == key);
        found.map(|(written, value)| self.entry(key.into(), written.span().start, value)).transpose()
    }

    /// All that is under `[section]`, by dotted keys. A table within it is gone into, unless `is_value` takes it for
    /// one value, given its name.
    pub fn entries(
        &self,
        section: &str,
        is_value: fn(&str, &DeTable) -> bool,
    ) -> Result<Vec<PlanEntry>, LabError> {
        let mut entries = Vec::new();
        match (self.root.get(section).map(Spanned::get_ref), self.get(section)) {
            (Some(DeValue::Table(table)), _) => self.gather("", table, is_value, &mut entries)?,
            (_, other) => {
                if let Some(entry) = other? {
                    return Err(entry.error(format!("must be a table, [{section}]")));
                }
            }
        }
        Ok(entries)
    }

    fn gather(
        &self,
        prefix: &str,
        table: &DeTable,
        is_value: fn(&str, &DeTable) -> bool,
        entries: &mut Vec<PlanEntry>,
    ) -> Result<(), LabError> {
        for (name, value) in table {
            let key = format!("{prefix}{}", name.get_ref());
            match value.get_ref() {
                DeValue::Table(inner) if !is_value(name.get_ref(), inner) => {
                    self.gather(&format!("{key}."), inner, is_value, entries)?;
                }
                _ => entries.push(self.entry(key, name.span().start, value)?),
            }
        }
        Ok(())
    }

    fn entry(&self, key: String, offset: usize, value: &Spanned<DeValue>) -> Result<PlanEntry, LabError> {
        let location = self.location(offset);
        let value = Toml::deserialize(ValueDeserializer::from(value.clone()));
        match value.map_err(|error| error.message().to_owned()).and_then(Value::new) {
            Ok(value) => Ok(PlanEntry { key, value, location }),
            Err(problem) => Err(LabError::Input(format!("{location}: `{key}`: {problem}"))),
        }
    }

    /// The complaint that the plan does not say `what`.
    pub fn missing(&self, what: &str) -> LabError {
        LabError::Input(format!("{}: say {what}, above any [table]", self.name))
    }

    fn location(&self, offset: usize) -> String {
        format!("{}:{}", self.name, self.line_ends.partition_point(|&end| end < offset) + 1)
    }
}

impl PlanEntry {
    pub fn error(&self, problem: impl Display) -> LabError {
        LabError::Input(format!("{}: `{}` {problem}", self.location, self.key))
    }

    pub fn whole(&self) -> Result<u64, LabError> {
        let whole = self.value.0.as_integer().and_then(|number| number.try_into().ok());
        whole.ok_or_else(|| self.is_not("a whole number from 0 up"))
    }

    pub fn positive(&self) -> Result<f64, LabError> {
        self.value.number().filter(|&number| number > 0.0).ok_or_else(|| self.is_not("a number above 0"))
    }

    pub fn text(&self) -> Result<&str, LabError> {
        match self.value.0.as_str() {
            Some("") => Err(self.error("is empty")),
            text => text.ok_or_else(|| self.is_not("text in quotation marks")),
        }
    }

    pub fn path(&self) -> Result<&str, LabError> {
        let path = self.text()?;
        match escape_in_path(path) {
            Some(problem) => Err(self.error(problem)),
            None => Ok(path),
        }
    }

    /// Its items, if it is a list.
    pub fn list(&self) -> Option<Vec<Self>> {
        let item = |item: &Toml| Self {
            key: self.key.clone(),
            value: Value(item.clone()),
            location: self.location.clone(),
        };
        self.value.0.as_array().map(|items| items.iter().map(item).collect())
    }

    fn is_not(&self, expected: &str) -> LabError {
        self.error(format!("has {}, which is not {expected}", self.value.0))
    }
}
