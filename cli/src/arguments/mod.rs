//! The command line. The comments are its help.

mod bench;
mod clients;
mod examples;
mod experiments;
mod files;
mod five;
mod recordings;
mod values;
mod worlds;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

pub use self::{
    bench::{Bench, BenchCameras, BenchFlock, BenchPaths, BenchRemote, BenchViewers, BenchWorld},
    clients::{Agents, Link, Set, Tether, View},
    experiments::{Merge, Report, Rerun, Sweep, SweepJob},
    files::{Asl, Check, New, NewToken},
    five::{Five, Xmpp},
    recordings::{Diff, Explain, Fork, Onward, Replay, Resume},
    worlds::{Changes, Demo, Keeping, Limit, Machine, Reasons, Scrutiny, Serve, Serving, Simulation, Timing},
};

pub const SERVER_ADDRESS: &str = "127.0.0.1:7420";
pub const PAGE_ADDRESS: &str = "127.0.0.1:7421";

/// Simulates many autonomous agents in one 3D world. With no command, it starts the demo.
#[derive(Parser)]
#[command(name = "ecotone", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print results as JSON Lines
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,
    /// Log only warnings, and show no progress
    #[arg(short, long, global = true, help_heading = "Output", conflicts_with = "verbose")]
    pub quiet: bool,
    /// Log details
    #[arg(short, long, global = true, help_heading = "Output")]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a world, an agent process and the viewer, and print the page's address
    Demo(Demo),
    /// Run a scenario in one process with no ports, as fast as possible
    #[command(mut_arg("backend", |backend| backend.default_value("cpu")))]
    Run(Simulation),
    /// Serve a world to agent processes and viewers
    Serve(Serve),
    /// Drive the agents of a world that is being served
    Agents(Agents),
    /// Serve the 3D page of a world that is being served, or of a recording
    View(View),
    /// Let SPADE agents that were written for FIVE drive avatars in a world that is being served
    Five(Five),
    /// List the agent processes of a world that is being served, and say whom it is waiting for
    Status(Link),
    /// Add a token to a file for `serve --tokens`, and print its secret
    Token(NewToken),
    /// Change how things fly in a world that is being served
    Set(Set),
    /// Print a commented scenario file or a shipped AgentSpeak mind, to start from
    New(New),
    /// Validate a scenario, an .asl file or a FIVE map, and say what it holds
    Check(Check),
    /// Run AgentSpeak agents with no world, until none has anything left to do
    Asl(Asl),
    /// List a run's deaths, tell an agent's life, or show one of its decisions
    Explain(Explain),
    /// Simulate a recorded run again with no minds, and verify it
    Replay(Replay),
    /// Go on with a recorded run, after a stop or a crash
    Resume(Resume),
    /// Branch off a recorded run with another mind, setting or seed
    Fork(Fork),
    /// Say where two recorded runs first differ, and compare how they end
    Diff(Diff),
    /// Run a scenario with many values and seeds, and write their tables
    Sweep(Sweep),
    /// Do the one run of a sweep that standard input describes
    #[command(hide = true)]
    SweepJob(SweepJob),
    /// Gather the shards of a sweep, write its tables, and list the runs that are missing
    Merge(Merge),
    /// Do one run of a sweep again, as a full recording
    Rerun(Rerun),
    /// Draw a recorded run or a sweep on one HTML page
    Report(Report),
    /// Measure speed
    #[command(subcommand)]
    Bench(Bench),
    /// Print a script that has your shell complete commands and flags
    Completions {
        /// Which shell
        shell: Shell,
    },
}

/// With its help complete.
pub fn program() -> clap::Command {
    examples::add_to(Cli::command())
}
