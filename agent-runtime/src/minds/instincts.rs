//! The settings of the built-in minds, from a species' `instincts` table. `docs/scenarios.md` explains each.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instincts {
    pub flight_distance: f32,
    pub desperation: f32,
    pub appetite: f32,
    pub sips_at: f32,
    pub treks_at: f32,
    pub look_seconds: f32,
    pub straight: f32,
    pub idleness: f32,
    pub lands_at: f32,
    pub roaming: f32,
    pub roost_spacing: f32,
}

impl Instincts {
    /// Refuses any other key, unless the mind `has_use_for` it.
    pub fn read(table: &BTreeMap<String, f32>, has_use_for: impl Fn(&str) -> bool) -> Result<Self, String> {
        let mut known = Vec::new();
        let mut read = |name: &'static str, default: f32, most: f32| {
            known.push(name);
            let value = table.get(name).copied().unwrap_or(default);
            (0.0..=most)
                .contains(&value)
                .then_some(value)
                .ok_or(format!("`instincts.{name}` is {value}, but must be from 0 to {most}"))
        };
        let instincts = Self {
            flight_distance: read("flight_distance", 5.0, 100.0)?,
            desperation: read("desperation", 0.85, 1.0)?,
            appetite: read("appetite", 0.22, 1.0)?,
            sips_at: read("sips_at", 0.25, 1.0)?,
            treks_at: read("treks_at", 0.45, 1.0)?,
            look_seconds: read("look_seconds", 1.0, 60.0)?,
            straight: read("straight", 0.6, 1.0)?,
            idleness: read("idleness", 0.2, 1.0)?,
            lands_at: read("lands_at", 0.6, 1.0)?,
            roaming: read("roaming", 60.0, 1e4)?,
            roost_spacing: read("roost_spacing", 150.0, 1e5)?,
        };
        match table.keys().find(|name| !known.contains(&name.as_str()) && !has_use_for(name)) {
            Some(unknown) => {
                Err(format!("unknown key `instincts.{unknown}`; the keys here are {}", known.join(", ")))
            }
            None => Ok(instincts),
        }
    }
}
