//! The XMPP bridge between FIVE's SPADE agents and an Ecotone world.
//!
//! `translator` decides everything, and knows no sockets and no clocks. `xmpp` and `world` each keep one side
//! connected, and carry its messages to and from the translator.

mod account;
mod backoff;
mod bridge;
mod command;
mod error;
mod settings;
mod translator;
mod world;
mod xmpp;

pub use crate::{
    bridge::Bridge,
    error::BridgeError,
    settings::{CONFIG_FILE, Dialect, Settings},
    translator::Counts,
};

/// A proptest configuration under which every run tries the same cases.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
