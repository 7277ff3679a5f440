//! Requests to stop: Ctrl-C, SIGTERM, or the end of a tether.

use std::{io, thread};

use tokio::{runtime, sync::watch};

/// The status of a process that a second Ctrl-C has ended, as shells report it.
const INTERRUPTED: i32 = 130;

/// By default it hears no signal.
#[derive(Clone, Default)]
pub struct Interrupt(watch::Sender<bool>);

impl Interrupt {
    /// From now on the first signal asks for a clean stop, and a second ends the process.
    pub fn catch() -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_io().build()?;
        let mut signals = runtime.block_on(async { Signals::new() })?;
        let interrupt = Self::default();
        let raised = interrupt.clone();
        thread::spawn(move || {
            runtime.block_on(signals.next());
            raised.raise();
            runtime.block_on(signals.next());
            std::process::exit(INTERRUPTED);
        });
        Ok(interrupt)
    }

    /// If `tethered`, also stops when standard input ends.
    pub fn tethered(self, tethered: bool) -> Self {
        if tethered {
            let interrupt = self.clone();
            thread::spawn(move || {
                _ = io::copy(&mut io::stdin(), &mut io::sink());
                interrupt.raise();
            });
        }
        self
    }

    pub fn raise(&self) {
        self.0.send_replace(true);
    }

    pub fn is_raised(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn wait(self) {
        _ = self.0.subscribe().wait_for(|&raised| raised).await;
    }
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        // Once this is caught, a limit on the size of files fails the write, as a full disk does.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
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

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
