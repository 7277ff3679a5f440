//! The `ecotone` command. It parses and wires; the work is done by the other crates.

mod arguments;
mod commands;
mod failure;
mod interrupt;
mod output;
mod setup;
mod summary;

use std::process::ExitCode;

use clap::{FromArgMatches, Parser};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::{
    arguments::{Bench, Cli, Command},
    commands::{
        agents, asl, bench, bench_cameras, bench_remote, bench_viewers, bridge, compare, completions, demo,
        explain, operate, report, revive, run, scenarios, serve, sweep, token, view,
    },
    output::Output,
};

fn main() -> ExitCode {
    let cli = Cli::from_arg_matches(&arguments::program().get_matches()).unwrap_or_else(|error| error.exit());
    let level = match (cli.quiet, cli.verbose) {
        (true, _) => Level::WARN,
        (_, true) => Level::DEBUG,
        _ => Level::INFO,
    };
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).without_time().with_target(false);
    tracing_subscriber::registry().with(log).with(Targets::new().with_target("ecotone", level)).init();

    if let Err(error) = interrupt::survive_file_size_limit() {
        return failure::report(&error.into());
    }

    let output = Output { json: cli.json, quiet: cli.quiet };
    let result = match cli.command.unwrap_or_else(|| Command::Demo(Parser::parse_from(["demo"]))) {
        Command::Demo(arguments) => demo::demo(arguments, output),
        Command::Run(arguments) => run::run(&arguments, output),
        Command::Serve(arguments) => serve::serve(&arguments, output),
        Command::Agents(arguments) => agents::agents(arguments, output),
        Command::View(arguments) => view::view(&arguments, output),
        Command::Five(arguments) => bridge::bridge(arguments, output),
        Command::Set(arguments) => operate::set(arguments, output),
        Command::Status(link) => operate::status(&link, output),
        Command::Token(arguments) => token::token(&arguments, output),
        Command::New(arguments) => scenarios::new(&arguments, output),
        Command::Asl(arguments) => asl::asl(&arguments, output),
        Command::Check(arguments) if asl::is_source(&arguments.path) => asl::check(&arguments.path, output),
        Command::Check(arguments) => scenarios::check(&arguments, output),
        Command::Explain(arguments) => explain::explain(&arguments, output),
        Command::Replay(arguments) => compare::replay(&arguments, output),
        Command::Resume(arguments) => revive::resume(&arguments, output),
        Command::Fork(arguments) => revive::fork(&arguments, output),
        Command::Diff(arguments) => compare::diff(&arguments, output),
        Command::Sweep(arguments) => sweep::sweep(&arguments, output),
        Command::SweepJob(arguments) => sweep::job(&arguments, output),
        Command::Merge(arguments) => sweep::merge(&arguments, output),
        Command::Rerun(arguments) => sweep::rerun(&arguments, output),
        Command::Report(arguments) => report::report(&arguments, output),
        Command::Completions { shell } => completions::completions(shell, output),
        Command::Bench(Bench::Flock(arguments)) => bench::flock(&arguments, output),
        Command::Bench(Bench::Ecosystem(arguments)) => bench::ecosystem(&arguments, output),
        Command::Bench(Bench::Murmuration(arguments)) => bench::murmuration(&arguments, output),
        Command::Bench(Bench::Remote(arguments)) => bench_remote::remote(&arguments, output),
        Command::Bench(Bench::Cameras(arguments)) => bench_cameras::cameras(&arguments, output),
        Command::Bench(Bench::Viewers(arguments)) => bench_viewers::viewers(&arguments, output),
        Command::Bench(Bench::Paths(arguments)) => bench::paths(&arguments, output),
    };
    result.map_or_else(|error| failure::report(&error), |()| ExitCode::SUCCESS)
}
