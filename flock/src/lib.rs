//! The boid step of Ecotone. It knows nothing of the world.

mod benchmark;
mod boid;
mod error;
mod flock;
mod kind;
mod random;
mod rules;
mod scenery;
mod settings;
mod space;
mod vector;

pub use benchmark::{Benchmark, benchmark};
pub use boid::{Activity, Boid};
pub use error::FlockError;
pub use flock::Flock;
pub use kind::Kind;
pub use scenery::{Ground, Obstacle, Wind};
pub use settings::{Backend, Rule, Search, Settings, Vicsek};
pub use space::Space;
