//! The `ecotone` binary, run as its users run it.

mod agentspeak;
mod crashes;
mod explaining;
#[cfg(target_os = "linux")]
mod limits;
mod machines;
mod mistakes;
mod process;
mod recordings;
mod repository;
mod running;
mod serving;
mod sweeps;
mod torus;
mod viewing;
