//! The flags of sweeps.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::Args;
use ecotone_lab::internal::{Shard, TableFormat};

use super::values::{fingerprint, threads};

#[derive(Args)]
pub struct SweepArgs {
    /// A TOML file that names a scenario, a length, seeds and what varies
    pub plan: PathBuf,
    /// The folder for the results. If it has some already, only the others are run
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    pub out: Option<PathBuf>,
    /// Check every set, and estimate time and disk. It writes nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Do only part I of N, with I from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    pub shard: Shard,
    /// Cores to use [default: all that this process is allowed]
    #[arg(long, value_name = "N", value_parser = threads)]
    pub threads: Option<NonZeroUsize>,
    /// Runs at a time, which share the cores. Lower it if memory is short [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads)]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub tables: TableArgs,
    /// Print the jobs for another program to do, and read their replies
    #[arg(long, hide = true, requires = "json", conflicts_with = "dry_run")]
    pub delegate: bool,
    /// A Python mind that the other program has
    #[arg(long, hide = true, requires = "delegate", value_name = "NAME=FINGERPRINT", value_parser = fingerprint)]
    pub python_mind: Vec<(String, String)>,
}

#[derive(Args)]
pub struct TableArgs {
    /// Of the time series: csv or parquet. There is a runs.csv either way [default: as before, or csv]
    #[arg(long)]
    pub format: Option<TableFormat>,
}

#[derive(Args)]
pub struct SweepJobArgs {
    /// The folder of the scenario that the job on standard input starts from
    pub scenario: PathBuf,
    #[arg(long, value_name = "N", value_parser = threads)]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct MergeArgs {
    /// Folders of one sweep. With one alone, its tables are written again
    #[arg(value_name = "DIR", required = true)]
    pub folders: Vec<PathBuf>,
    /// Where to gather the results [default: in the first]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub tables: TableArgs,
}

#[derive(Args)]
pub struct RerunArgs {
    /// The folder of a sweep
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// From a row of its runs.csv
    pub run_id: String,
    /// Record into this folder, which must be new or empty [default: DIR/recordings/RUN_ID]
    #[arg(long, value_name = "RUN")]
    pub out: Option<PathBuf>,
    /// Threads to compute on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads)]
    pub threads: Option<NonZeroUsize>,
    /// Serve the run to the Python minds of another program, and end when standard input does
    #[arg(long, hide = true, requires = "json")]
    pub delegate: bool,
}

#[derive(Args)]
pub struct ReportArgs {
    /// The folder of a recorded run or of a sweep
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The file to write [default: report.html in that folder]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// For a sweep, the settings to draw against [default: the first four that vary]
    #[arg(long, value_name = "KEY,KEY", value_delimiter = ',')]
    pub by: Vec<String>,
}
