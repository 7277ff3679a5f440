//! Does each run in a process of its own, so that a crash costs one run, and memory goes back when a run ends.
//!
//! The process is `ecotone sweep-job`. It reads a [`Job`] as a line of JSON, writes a [`JobReply`] likewise, and stops
//! early if its standard input ends.

use std::{
    io,
    path::Path,
    process::{ExitStatus, Stdio},
};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
    runtime,
    task::JoinSet,
};

use super::Parallelism;
use crate::{
    LabError,
    interrupt::Interrupt,
    sweep::{Job, JobReply, RunIndex, Sweep},
};

/// How much of the end of a child's log is kept. What explains a crash is there.
const LOG_TAIL_BYTES: usize = 600;
/// The exit status of a child that cannot do this sweep's jobs at all.
const BAD_INPUT_STATUS: i32 = 2;

/// Does `runs` and stores their replies. `program` is the `ecotone` executable.
///
/// `on_reply` is shown each reply, with the end of its process's log. An interrupt gives up the runs under way.
pub fn run_in_processes(
    sweep: &Sweep,
    runs: &[RunIndex],
    program: &Path,
    parallelism: Parallelism,
    interrupt: &Interrupt,
    mut on_reply: impl FnMut(&JobReply, &str),
) -> Result<(), LabError> {
    let mut waiting = runs.iter().map(|&run| sweep.job(run));
    let runtime = runtime::Builder::new_current_thread().enable_all().build().map_err(LabError::failed)?;
    runtime.block_on(async {
        let mut running = JoinSet::new();
        loop {
            for job in waiting.by_ref().take(parallelism.runs_at_once - running.len()) {
                let command = job_command(program, &sweep.scenario_of(&job), parallelism.threads_per_run);
                running.spawn(run_child(command, job));
            }
            let ended = tokio::select! {
                biased;
                () = interrupt.clone().wait() => None,
                ended = running.join_next() => ended,
            };
            let Some(ended) = ended else { return Ok(()) };
            if let Some((reply, log)) = ended.map_err(LabError::failed)?? {
                on_reply(&reply, &log);
                sweep.store(reply)?;
            }
        }
    })
}

fn job_command(program: &Path, scenario: &Path, threads: usize) -> Command {
    let mut command = Command::new(program);
    command.args(["sweep-job", "--json", "--quiet", &format!("--threads={threads}"), "--"]);
    command.arg(scenario).env("RUST_BACKTRACE", "0").kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Returns the run's reply and the end of its log. There is no reply if somebody has stopped the run.
/// An error means that no other run would fare better.
async fn run_child(mut command: Command, job: Job) -> Result<Option<(JobReply, String)>, LabError> {
    let mut child = command
        .spawn()
        .map_err(|error| LabError::Failed(format!("cannot start a process for a run: {error}")))?;
    let (Some(mut stdin), Some(mut stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(LabError::failed("cannot talk to the process of a run"));
    };
    let request = serde_json::to_string(&job).map_err(LabError::failed)? + "\n";
    // If the child has ended already, its status says why.
    _ = stdin.write_all(request.as_bytes()).await;
    let mut response = Vec::new();
    let (_, log, status) =
        tokio::try_join!(stdout.read_to_end(&mut response), log_tail(stderr), child.wait())
            .map_err(LabError::failed)?;
    match serde_json::from_slice(&response) {
        Ok(reply) => Ok(Some((reply, log))),
        Err(_) if status.code() == Some(BAD_INPUT_STATUS) => Err(LabError::Input(log)),
        Err(_) => Ok(describe_crash(status, &log).map(|crash| (JobReply::new(&job.run_id, Err(crash)), log))),
    }
}

async fn log_tail(mut log: impl AsyncRead + Unpin) -> io::Result<String> {
    let mut tail = Vec::new();
    while log.read_buf(&mut tail).await? > 0 {
        tail.drain(..tail.len().saturating_sub(LOG_TAIL_BYTES));
    }
    Ok(String::from_utf8_lossy(&tail).trim().trim_start_matches("error: ").into())
}

/// `None` if the process was asked to stop.
fn describe_crash(status: ExitStatus, log: &str) -> Option<String> {
    #[cfg(unix)]
    {
        use std::os::unix::process::ExitStatusExt;

        use rustix::process::Signal;
        match status.signal().and_then(Signal::from_named_raw) {
            Some(Signal::INT | Signal::TERM | Signal::HUP) => return None,
            Some(Signal::KILL) => return Some("its process was killed, perhaps for lack of memory".into()),
            _ => {}
        }
    }
    Some(format!("its process crashed ({status}) {log}"))
}
