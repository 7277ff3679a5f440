//! The settings of the sky and of boids. `docs/scenarios.md` explains each key.

use ecotone_flock::{FlockError, Kind, Obstacle, Search, Vicsek, Wind};

use super::constraints::{Any, Checked, Nested, OrderedPair, SettingsTable, fault, settings};

settings! {
    struct SkySettings {
        height: f32 = 30.0 => 5.0..=1e4,
        step_seconds: f32 = 0.2 => 0.001..=1.0,
        stability_seconds: f32 = 60.0 => 0.0..=1e4,
        search: Search = Search::Grid => Any,
        simd: bool = true => Any,
        /// This and the next three concern boids alone.
        rule: BoidRule = BoidRule::Reynolds => Any,
        dimensions: u32 = 3 => 2.0..=3.0,
        wraps: bool = false => Any,
        vicsek: Vicsek = Vicsek::default() => Nested,
        wind: Wind = Wind::default() => Nested,
        obstacles: Vec<Obstacle> = Vec::new() => Nested,
    }

    struct BoidSettings {
        goal: Option<[f32; 3]> = None => Any,
        leaders: u32 = 0 => Any,
        leader_influence: f32 = 10.0 => 0.0..=1e3,
        fatigue: [f32; 2] = [0.0, 0.5] => OrderedPair(0.0..=1.0),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BoidRule {
    Reynolds,
    Vicsek,
    Flockers,
}

/// The flock crate checks its own tables.
macro_rules! validated {
    ($($table:ty),*) => {$(
        impl SettingsTable for $table {
            fn check(&self, path: &str) -> Checked {
                match self.validate() {
                    Ok(()) => Ok(()),
                    Err(FlockError::OutOfRange { key, value, min, max }) => {
                        fault(format!("{path}.{key}"), format!("is {value}, but must be from {min} to {max}"))
                    }
                    Err(error) => fault(path, format!("is not usable: {error}")),
                }
            }
        }
    )*};
}
validated!(Kind, Vicsek, Wind, Obstacle);
