//! The command line. The comments are its help.

mod bench;
mod experiments;
mod five;
mod recordings;
mod values;

use std::{ffi::OsString, net::SocketAddr, num::NonZeroUsize, path::PathBuf, time::Duration};

use clap::{Args, Parser, Subcommand};
use ecotone_agentspeak::Limits;
use ecotone_flock::Backend;
use ecotone_proto::WorldAddress;
use ecotone_world_server::Role;

use self::values::{address, deadline, duration, not_negative, pace, positive, threads};
pub use self::{
    bench::{Bench, BenchCameras, BenchFlock, BenchPaths, BenchRemote, BenchViewers, BenchWorld},
    experiments::{Merge, Report, Rerun, Sweep, SweepJob},
    five::{Five, Xmpp},
    recordings::{Diff, Explain, Fork, Onward, Replay},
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
    Resume(Onward),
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
}

#[derive(Args, Clone)]
pub struct Changes {
    /// The seed, in place of the scenario's
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    pub seed: Option<u64>,
    /// Change one setting, such as species.fox.count=40; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

#[derive(Args, Clone)]
pub struct Machine {
    /// Threads to compute on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads)]
    pub threads: Option<NonZeroUsize>,
    /// What computes the flock: auto, cpu or gpu
    #[arg(long, default_value = "auto")]
    pub backend: Backend,
}

#[derive(Args, Clone)]
pub struct Simulation {
    /// A built-in scenario's name, a file, or a FIVE map's folder
    #[arg(default_value = "meadow")]
    pub scenario: String,
    #[command(flatten)]
    pub changes: Changes,
    /// Stop after this many ticks
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    pub ticks: Option<u64>,
    /// Stop after this many simulated seconds. With neither limit, `run` stops after 1000 and a server never does
    #[arg(long, value_name = "S", value_parser = not_negative)]
    pub seconds: Option<f64>,
    #[command(flatten)]
    pub machine: Machine,
    /// Record into this folder, which must be new or empty
    #[arg(long, value_name = "RUN")]
    pub out: Option<PathBuf>,
    /// Simulated seconds between recorded samples of populations, traits and flocks
    #[arg(long, value_name = "S", default_value_t = 10.0, value_parser = positive)]
    pub sample_seconds: f64,
    /// Simulated seconds between recorded checkpoints. Fewer make explanations quicker and recordings larger
    #[arg(long, value_name = "S", default_value_t = 30.0, value_parser = positive)]
    pub checkpoint_seconds: f64,
    #[command(flatten)]
    pub scrutiny: Scrutiny,
}

/// How a server records without `--out`.
#[derive(Args, Clone)]
pub struct Keeping {
    /// Without --out, record into a new folder in this one
    #[arg(long, value_name = "DIR", env = "ECOTONE_RUNS", default_value = "runs")]
    pub runs: PathBuf,
    /// Without --out, drop the oldest of the log and the checkpoints beyond this many megabytes
    #[arg(long, value_name = "MB", default_value_t = 1000, conflicts_with = "out")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    pub keep_mb: u64,
    /// Record nothing. The run can then be neither explained nor resumed
    #[arg(long, conflicts_with_all = ["out", "keep_mb"])]
    pub no_record: bool,
}

#[derive(Args, Clone)]
pub struct Scrutiny {
    #[command(flatten)]
    pub reasons: Reasons,
    /// Give each decision of these agents an OpenTelemetry span
    #[arg(long, value_name = "ID,ID", value_delimiter = ',')]
    pub trace_agents: Vec<u64>,
}

#[derive(Args, Clone)]
pub struct Reasons {
    /// Log each choice of plan that these agents' AgentSpeak minds make in this process
    #[arg(long, value_name = "ID,ID", value_delimiter = ',')]
    pub why: Vec<u64>,
}

#[derive(Args)]
pub struct Asl {
    /// One for each agent, which is named after it
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// The seed of `.random`
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Stop after this many simulated seconds
    #[arg(long, value_name = "S", value_parser = not_negative)]
    pub seconds: Option<f64>,
    /// Drop an intention that takes this many steps without waiting
    #[arg(long, value_name = "N", default_value_t = Limits::ALONE.steps)]
    pub max_steps: u64,
    /// Explain each choice of plan on standard error
    #[arg(long)]
    pub why: bool,
}

#[derive(Args)]
pub struct Timing {
    /// How long a tick waits for agents' answers, in milliseconds, or `none` for ever
    #[arg(long, value_name = "MS|none", default_value = "100", value_parser = deadline)]
    pub deadline: Limit<Duration>,
    /// Take an agent process for dead when it is silent for this many seconds after a deadline
    #[arg(long, value_name = "S", default_value = "5", value_parser = duration)]
    pub patience: Duration,
    /// Simulated seconds to each real one, or `max`
    #[arg(long, value_name = "FACTOR|max", default_value = "1", value_parser = pace)]
    pub pace: Limit<f64>,
    /// Start paused, until an operator steps or plays the world from the viewer
    #[arg(long)]
    pub paused: bool,
}

/// A value that a word can switch off. Clap would take a bare `Option` to mean an absent flag.
#[derive(Clone, Copy)]
pub struct Limit<T>(pub Option<T>);

#[derive(Parser)]
pub struct Demo {
    #[command(flatten)]
    pub simulation: Simulation,
    #[command(flatten)]
    pub keeping: Keeping,
    #[command(flatten)]
    pub timing: Timing,
    /// Where to serve the page [default: 127.0.0.1:7421, or any free port if that is taken]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub listen: Option<SocketAddr>,
    /// Let anybody beyond loopback watch. Only a browser on this machine can control the world
    #[arg(long)]
    pub insecure: bool,
    /// Start the bridge to FIVE's SPADE agents too. It needs an XMPP server
    #[arg(long, help_heading = "FIVE")]
    pub five: bool,
    #[command(flatten)]
    pub xmpp: Xmpp,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    pub simulation: Simulation,
    #[command(flatten)]
    pub keeping: Keeping,
    /// Where to listen; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = SERVER_ADDRESS, value_parser = address)]
    pub listen: SocketAddr,
    #[command(flatten)]
    pub serving: Serving,
}

#[derive(Args)]
pub struct Serving {
    #[command(flatten)]
    pub timing: Timing,
    /// Wait for this many agent processes before the first tick
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub wait_for: usize,
    /// Serve Prometheus metrics and gRPC health checks here, with no token and no TLS
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub metrics: Option<SocketAddr>,
    /// Let in only those who show a token of this file, which `ecotone token` makes
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    pub tokens: Option<PathBuf>,
    /// Speak TLS, with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "tls_key", help_heading = "Access")]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert", help_heading = "Access")]
    pub tls_key: Option<PathBuf>,
    /// Listen beyond loopback with no tokens, so that anybody there can drive, watch and change the world
    #[arg(long, conflicts_with = "tokens", help_heading = "Access")]
    pub insecure: bool,
    #[command(flatten)]
    pub tether: Tether,
}

#[derive(Args)]
pub struct NewToken {
    /// Whose it is, for the status
    pub name: String,
    /// What it may do: agent (drive agents), viewer (watch) or operator (anything)
    #[arg(long, default_value = "agent")]
    pub role: Role,
    /// The species that it may drive [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub species: Vec<String>,
    /// The most agents that all its processes together may drive
    #[arg(long, value_name = "N")]
    pub most_agents: Option<u32>,
    /// The file to add it to, which is made if need be
    #[arg(long, default_value = "tokens.toml")]
    pub file: PathBuf,
}

#[derive(Args)]
pub struct Link {
    /// The world server's address; https://HOST:PORT means TLS with the system's certificate authorities
    #[arg(long, value_name = "ADDR", env = "ECOTONE_SERVER", default_value = SERVER_ADDRESS)]
    server: String,
    /// The secret to show. Other users of this machine can read a command line, but not the variable
    #[arg(
        long,
        value_name = "SECRET",
        env = "ECOTONE_TOKEN",
        hide_env_values = true,
        allow_hyphen_values = true
    )]
    token: Option<String>,
    /// Use TLS, and trust the certificates in this PEM file
    #[arg(long, value_name = "FILE", env = "ECOTONE_CA")]
    ca: Option<OsString>,
}

impl Link {
    pub fn address(&self) -> WorldAddress {
        let address = WorldAddress::new(&self.server).token(self.token.as_deref().unwrap_or_default());
        self.ca.iter().filter(|file| !file.is_empty()).fold(address, WorldAddress::trusting)
    }
}

#[derive(Args)]
pub struct Tether {
    /// End when standard input does. A child cannot outlive its parent this way.
    #[arg(long, hide = true)]
    pub tethered: bool,
}

#[derive(Args)]
pub struct Agents {
    #[command(flatten)]
    pub link: Link,
    #[command(flatten)]
    pub tether: Tether,
    /// The species to drive [default: all]. Processes that name the same one share it
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub species: Vec<String>,
    /// Reserve so many of each species, in place of a share. One that dies is replaced
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub count: Option<u32>,
    /// Decide at every Nth tick; 0 is whenever something happens to the agent
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub every_ticks: u32,
    /// Try for so many seconds to get a lost server back
    #[arg(long, value_name = "S", default_value = "10", value_parser = duration)]
    pub reconnect: Duration,
    /// The mind to give them: a built-in one's name or an AgentSpeak file [default: the scenario's]
    #[arg(long, value_name = "NAME|FILE.asl")]
    pub mind: Option<String>,
    #[command(flatten)]
    pub reasons: Reasons,
    /// Threads to think on
    #[arg(long, value_name = "N", default_value = "1", value_parser = threads)]
    pub threads: NonZeroUsize,
    /// Names this process in the status. Started again under the same name, it gets its agents back
    #[arg(long)]
    pub name: Option<String>,
}

#[derive(Args)]
pub struct View {
    /// A recording to play, in place of a server to watch
    pub run: Option<PathBuf>,
    #[command(flatten)]
    pub link: Link,
    #[command(flatten)]
    pub tether: Tether,
    /// Where to serve the page; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = PAGE_ADDRESS, value_parser = address)]
    pub listen: SocketAddr,
    /// Let anybody beyond loopback watch, though not control, without opening /?token=SECRET
    #[arg(long)]
    pub insecure: bool,
}

#[derive(Args)]
pub struct Set {
    /// Such as species.bird.flock.cohesion_weight=2 or sky.wind.gust_speed=3. All are made, or none
    #[arg(value_name = "KEY=VALUE", required = true)]
    pub changes: Vec<String>,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Args)]
pub struct New {
    /// The built-in scenario or mind, or the file, to start from
    #[arg(default_value = "meadow")]
    pub scenario: String,
    /// Print every setting, defaults included, and no comments
    #[arg(long)]
    pub resolved: bool,
}

#[derive(Args)]
pub struct Check {
    /// A file, a FIVE map's folder, or a built-in scenario's name
    pub path: String,
    #[command(flatten)]
    pub changes: Changes,
}
