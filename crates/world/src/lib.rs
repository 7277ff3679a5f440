//! The Ecotone simulation: terrain, routes, ecology and avatars.
//!
//! A [`World`] is a pure function of its [`Scenario`] and the decisions that it is given. It has no sockets and
//! no clock, and runs its passes on the ambient rayon pool without depending on the pool's size.
//!
//! Items that these pages do not show are for Ecotone's other crates, and may change in any release.

mod animal;
mod attention;
mod clock;
mod conduct;
mod consult;
mod contests;
mod crowd;
mod dice;
mod difference;
mod error;
mod five;
mod fleet;
mod founders;
mod genes;
mod herd;
mod leg;
mod life;
mod limits;
mod locator;
mod memory;
mod observe;
mod perceive;
mod plants;
mod post;
mod prefetch;
mod records;
mod regions;
mod route;
mod saved;
mod scenario;
mod site;
mod sky;
mod species;
mod spelling;
mod startle;
mod survey;
mod terrain;
mod text;
mod torus;
mod watching;
mod world;

pub use crate::{
    attention::Control,
    consult::{Handle, Question},
    error::WorldError,
    observe::{Census, Specimen, StateHash},
    records::{Birth, Cause, Death, Ledger, Meal, Statement},
    scenario::Scenario,
    sky::{FlockGauge, FlockReading},
    terrain::Terrain,
    world::World,
};
// For Ecotone's own server, recorder and command line.
#[doc(hidden)]
pub use crate::{
    difference::Difference,
    fleet::{Adjustment, Arrival, Avatar, AvatarType, Camera, Creation, Order},
    post::Delivery,
    route::PathBenchmark,
    saved::SavedWorld,
    spelling::closest,
    survey::{Enclosure, Territory},
    text::{escape_in_path, read as read_text, toml_problem},
    watching::{Portrait, Vitals},
};

/// Rises whenever some scenario, seed and decisions come to give another history. A recording is simulated again only
/// under the rules that made it.
pub const RULES_VERSION: u32 = 1;

/// The same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
