//! The scenario that a plan varies.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use ecotone_world::Scenario;
use toml::{Table, Value as Toml};

use super::source::Entry;
use crate::{
    LabError,
    sweep::{Value, design::Species},
};

/// A plan's scenario, with what the plan has under `[set]`.
pub(in crate::sweep) struct Base {
    pub scenario: Scenario,
    pub settings: Settings,
    /// The Python minds under `[set]`, by species.
    pub minds: BTreeMap<String, String>,
    name_or_path: String,
    changes: Vec<String>,
    /// The plan's, in full. The files that it names are looked for from there.
    folder: PathBuf,
    plan: String,
}

/// Every setting of a scenario, defaults included.
pub(in crate::sweep) struct Settings(Toml);

impl Base {
    pub fn load(named: Option<Entry>, fixed: &[Entry], folder: &Path, plan: &str) -> Result<Self, LabError> {
        let name = named.as_ref().map_or(Ok("meadow"), Entry::path)?;
        let name_or_path = match Scenario::built_in().any(|known| known == name) {
            true => name.into(),
            false => folder.join(name.replace('\\', "/")).to_string_lossy().into_owned(),
        };
        if let (Some(named), Err(error)) = (&named, Scenario::text(&name_or_path)) {
            return Err(LabError::Input(format!("{}: {error}", named.place)));
        }
        let folder =
            std::path::absolute(folder.join(".")).map_err(|error| LabError::reading(folder, error))?;
        let (mut minds, mut changes, mut places) = (BTreeMap::new(), Vec::new(), Vec::new());
        for entry @ Entry { key, value, place } in fixed {
            match value.python_mind(key) {
                Some((species, mind)) => _ = minds.insert(species.into(), mind.into()),
                None if key == "seed" => return Err(entry.refusal("is given by the plan's `seeds`")),
                None => {
                    changes.push(value.within(key, &folder).change(key));
                    places.push(place);
                }
            }
        }
        let scenario = Scenario::load(&name_or_path, &changes).map_err(|error| {
            let error = error.to_string();
            let mut blamed = changes.iter().zip(places).filter_map(|(change, place)| {
                Some(format!("{place}: {}", error.strip_prefix(&format!("--set {change}: "))?))
            });
            LabError::Input(blamed.next().unwrap_or(error.clone()))
        })?;
        scenario.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        let settings = Settings::of(&scenario)?;
        Ok(Self { scenario, settings, minds, name_or_path, changes, folder, plan: plan.into() })
    }

    /// As [`Base::with`] takes it.
    pub fn change(&self, key: &str, value: &Value) -> String {
        value.within(key, &self.folder).change(key)
    }

    /// With more changes, which may name files.
    pub fn with(&self, changes: &[String]) -> Result<Scenario, LabError> {
        Scenario::load(&self.name_or_path, &[&self.changes, changes].concat()).map_err(|error| {
            LabError::Input(format!("{}: {}", self.plan, error.to_string().trim_start_matches("--set ")))
        })
    }

    /// Whether `key` takes only whole numbers. `example` is a value for it, since the scenario may have none.
    pub fn is_whole(&self, key: &str, example: &Value) -> bool {
        let given = || Settings::of(&self.with(&[example.change(key)]).ok()?).ok()?.get(key).cloned();
        self.settings.get(key).cloned().or_else(given).is_some_and(|value| value.is_integer())
    }
}

impl Settings {
    pub fn of(scenario: &Scenario) -> Result<Self, LabError> {
        let table = scenario.resolved()?.parse::<Table>();
        table.map(|table| Self(table.into())).map_err(|error| LabError::Input(error.to_string()))
    }

    /// In the type that the setting has.
    pub fn get(&self, key: &str) -> Option<&Toml> {
        key.split('.').try_fold(&self.0, |table, name| table.get(name))
    }

    pub fn value(&self, key: &str) -> Option<Value> {
        Value::of_setting(self.get(key)?.clone())
    }

    /// `key` in the letter case that the scenario has it in.
    pub fn spelling(&self, key: &str) -> String {
        let (mut table, mut names) = (self.0.as_table(), Vec::new());
        for written in key.split('.') {
            let (lower, known) = (written.to_lowercase(), move || table.into_iter().flat_map(Table::keys));
            let exact = known().find(|name| *name == written);
            let name =
                exact.or_else(|| known().find(|name| name.to_lowercase() == lower)).cloned().unwrap_or(lower);
            table = table.and_then(|table| table.get(&name)?.as_table());
            names.push(name);
        }
        names.join(".")
    }

    pub fn species(&self) -> Vec<Species> {
        let all = self.get("species").and_then(Toml::as_table).into_iter().flat_map(Table::keys);
        let colour = |name: &str| self.get(&format!("species.{name}.looks.male")).and_then(Toml::as_str);
        all.map(|name| Species { name: name.clone(), colour: colour(name).unwrap_or_default().into() })
            .collect()
    }
}
