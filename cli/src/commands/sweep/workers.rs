//! Does each run in a process of its own, so that a crash costs one run, and memory goes back when a run ends.

use std::{
    path::Path,
    process::{ExitStatus, Stdio},
};

use anyhow::{Result, anyhow};
use ecotone_lab::{Job, Reply, Run, Sweep};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
    runtime,
    task::JoinSet,
};

use super::{Progress, Share};
use crate::{
    failure::{BAD_INPUT, BadInput},
    interrupt::Interrupt,
};

/// Of a child's log. What explains a crash is at its end.
const LOG_BYTES_KEPT: usize = 600;

/// When it is interrupted, the runs that are under way are given up.
pub fn do_all(
    sweep: &Sweep,
    runs: &[Run],
    share: Share,
    progress: &mut Progress,
    interrupt: Interrupt,
) -> Result<()> {
    let (program, mut waiting) = (std::env::current_exe()?, runs.iter().map(|&run| sweep.job(run)));
    runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut under_way = JoinSet::new();
        loop {
            for job in waiting.by_ref().take(share.runs_at_once - under_way.len()) {
                under_way.spawn(attend(command(&program, &sweep.scenario_of(&job), share), job));
            }
            let ended = tokio::select! {
                biased;
                () = interrupt.clone().wait() => None,
                ended = under_way.join_next() => ended,
            };
            let Some(ended) = ended else { return Ok(()) };
            let Some((reply, log)) = ended?? else { continue };
            progress.mention(&reply, &log);
            progress.store(reply)?;
        }
    })
}

fn command(program: &Path, scenario: &Path, share: Share) -> Command {
    let mut command = Command::new(program);
    command.args(["sweep-job", "--json", "--quiet", &format!("--threads={}", share.threads_per_run), "--"]);
    command.arg(scenario).env("RUST_BACKTRACE", "0").kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Returns the run's reply and the end of its log. There is no reply if somebody has stopped the run.
/// An error means that no other run would fare better.
async fn attend(mut command: Command, job: Job) -> Result<Option<(Reply, String)>> {
    let mut child = command.spawn().map_err(|error| anyhow!("cannot start a process for a run: {error}"))?;
    let (Some(mut tether), Some(mut answer), Some(log)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(anyhow!("cannot talk to the process of a run"));
    };
    // If it has ended already, its status says why.
    _ = tether.write_all(format!("{}\n", serde_json::to_string(&job)?).as_bytes()).await;
    let mut line = Vec::new();
    let (_, log, status) = tokio::try_join!(answer.read_to_end(&mut line), last_words(log), child.wait())?;
    match serde_json::from_slice(&line) {
        Ok(reply) => Ok(Some((reply, log))),
        Err(_) if status.code() == Some(BAD_INPUT.into()) => Err(BadInput(log).into()),
        Err(_) => Ok(crash(status, &log).map(|crash| (Reply::new(&job.run_id, Err(crash)), log))),
    }
}

async fn last_words(mut log: impl AsyncRead + Unpin) -> std::io::Result<String> {
    let mut kept = Vec::new();
    while log.read_buf(&mut kept).await? > 0 {
        kept.drain(..kept.len().saturating_sub(LOG_BYTES_KEPT));
    }
    Ok(String::from_utf8_lossy(&kept).trim().trim_start_matches("error: ").into())
}

/// What has gone wrong, unless the process was asked to stop.
fn crash(status: ExitStatus, log: &str) -> Option<String> {
    #[cfg(unix)]
    {
        use rustix::process::Signal;
        match std::os::unix::process::ExitStatusExt::signal(&status).and_then(Signal::from_named_raw) {
            Some(Signal::INT | Signal::TERM | Signal::HUP) => return None,
            Some(Signal::KILL) => return Some("its process was killed, perhaps for lack of memory".into()),
            _ => {}
        }
    }
    Some(format!("its process crashed ({status}) {log}"))
}
