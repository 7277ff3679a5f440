//! Turns Ctrl-C, SIGTERM and the end of standard input into an [`Interrupt`].

use std::{io, thread};

use ecotone_lab::internal::Interrupt;
use tokio::runtime;

/// The status of a process that a second Ctrl-C has ended, as shells report it.
const INTERRUPTED: i32 = 130;

/// From now on the first signal asks for a clean stop, and a second ends the process.
pub fn catch() -> io::Result<Interrupt> {
    let runtime = runtime::Builder::new_current_thread().enable_io().build()?;
    let mut signals = runtime.block_on(async { Signals::new() })?;
    let interrupt = Interrupt::default();
    let shared = interrupt.clone();
    thread::spawn(move || {
        runtime.block_on(signals.next());
        shared.raise();
        runtime.block_on(signals.next());
        std::process::exit(INTERRUPTED);
    });
    Ok(interrupt)
}

/// As [`catch`]. A process that `is_tethered` to its parent also stops when its standard input ends.
pub fn catch_tethered(is_tethered: bool) -> io::Result<Interrupt> {
    let interrupt = catch()?;
    if is_tethered {
        raise_at_end_of_input(&interrupt);
    }
    Ok(interrupt)
}

pub fn raise_at_end_of_input(interrupt: &Interrupt) {
    let interrupt = interrupt.clone();
    thread::spawn(move || {
        // An error ends the input too.
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        interrupt.raise();
    });
}

/// From now on a limit on the size of files fails the write, as a full disk does, and does not end the process.
pub fn survive_file_size_limit() -> io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let runtime = runtime::Builder::new_current_thread().enable_io().build()?;
        let _entered = runtime.enter();
        // Tokio's handler stays when its listener goes.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
    }
    Ok(())
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

/// A process in a group of its own hears no Ctrl-C, and its parent sends it Ctrl-Break instead.
#[cfg(windows)]
struct Signals {
    interrupt: tokio::signal::windows::CtrlC,
    from_parent: tokio::signal::windows::CtrlBreak,
    window_closed: tokio::signal::windows::CtrlClose,
}

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        Ok(Self { interrupt: ctrl_c()?, from_parent: ctrl_break()?, window_closed: ctrl_close()? })
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.from_parent.recv() => {}
            _ = self.window_closed.recv() => {}
        }
    }
}
