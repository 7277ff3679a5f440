//! Real processes.

use std::{
    io::{BufRead, BufReader, Lines},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
    sync::LazyLock,
    time::Duration,
};

use serde_json::Value;

pub const ECOTONE: &str = env!("CARGO_BIN_EXE_ecotone");

/// Where servers record by default. What earlier test runs left there is cleared.
fn default_runs() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("runs");
        _ = std::fs::remove_dir_all(&folder);
        folder
    });
    &FOLDER
}

/// `line` is split at spaces.
pub fn ecotone(line: &str) -> Command {
    let mut command = Command::new(ECOTONE);
    command.args(line.split_whitespace()).env("ECOTONE_RUNS", default_runs());
    command
}

/// The last line of a command that succeeds.
pub fn result(line: &str) -> Value {
    Running::start(line).finish()
}

pub fn result_in(folder: &Path, line: &str) -> Value {
    Running::spawn(ecotone(line).arg("--json").current_dir(folder)).finish()
}

/// The exit status, the standard output and the standard error of a command.
pub fn outputs_in(folder: &Path, line: &str) -> (i32, String, String) {
    let output = ecotone(line).current_dir(folder).output().unwrap();
    let [out, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, log)
}

/// Asserts that a command is refused as bad input, and returns its message.
pub fn refusal_in(folder: &Path, line: &str) -> String {
    let (status, _, log) = outputs_in(folder, line);
    assert_eq!(status, 2, "{line}: {log}");
    log
}

/// The program under a limit of the shell's, such as `-f 10`.
pub fn limited(limit: &str, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit {limit}; exec \"$0\" {line}"), ECOTONE]);
    command
}

/// The status of a server, once it is as `wanted`.
pub fn status_when(address: &str, wanted: impl Fn(&Value) -> bool) -> Value {
    for _ in 0..2400 {
        let status = result(&format!("status --server {address}"));
        if wanted(&status) {
            return status;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("it never came to that");
}

/// A process that ends with the test, however that goes.
pub struct Running {
    pub child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    pub fn start(line: &str) -> Self {
        Self::spawn(ecotone(line).args(["--json", "--quiet"]))
    }

    pub fn start_in(folder: &Path, line: &str) -> Self {
        Self::spawn(ecotone(line).args(["--json", "--quiet"]).current_dir(folder))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    pub fn line(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().expect("it printed nothing more").unwrap()).unwrap()
    }

    pub fn address(&mut self) -> String {
        self.line()["listening"].as_str().unwrap().into()
    }

    pub fn last_line(&mut self) -> String {
        self.lines.by_ref().last().expect("it printed nothing more").unwrap()
    }

    pub fn finish(mut self) -> Value {
        let last = self.last_line();
        assert!(self.child.wait().unwrap().success());
        serde_json::from_str(&last).unwrap()
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal).unwrap();
    }

    #[cfg(unix)]
    pub fn interrupt(&self) {
        self.signal(rustix::process::Signal::INT);
    }

    /// The exit status and the log of one whose standard error is piped.
    pub fn ending(mut self) -> (i32, String) {
        let log = std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap();
        (self.child.wait().unwrap().code().unwrap(), log)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
