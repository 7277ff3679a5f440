//! The `ecotone` binary, run as its users run it.

mod agentspeak;
mod machines;
mod mistakes;
mod process;
mod running;
mod serving;
