//! Runs both sides and the translator between them, on one thread.

use std::{cell::RefCell, pin::pin, time::Duration};

use ecotone_proto::WorldAddress;
use tokio::{
    runtime,
    sync::Notify,
    time::{sleep, timeout},
};

use crate::{BridgeError, Counts, Dialect, Settings, account::Account, translator::Translator, world, xmpp};

/// How long the last answers may take to go out when the bridge stops.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// An XMPP client on one side, and a client of a world's avatars on the other.
pub struct Bridge {
    world: WorldAddress,
    account: Account,
    dialect: Dialect,
    ends_with_world: bool,
}

impl Bridge {
    /// Reads the files that the settings name, and connects to nothing yet.
    pub fn new(world: WorldAddress, settings: &Settings) -> Result<Self, BridgeError> {
        Ok(Self {
            world,
            account: Account::new(settings)?,
            dialect: settings.dialect,
            ends_with_world: false,
        })
    }

    /// The address that agents write to.
    pub fn jid(&self) -> &str {
        &self.account.jid
    }

    /// Blocks until `stop` is ready. Calls `ready` when both sides are first connected.
    pub fn run(&self, ready: impl FnOnce(), stop: impl Future<Output = ()>) -> Result<Counts, BridgeError> {
        let runtime =
            runtime::Builder::new_current_thread().enable_all().build().map_err(BridgeError::Start)?;
        let shared = SharedState::default();
        let result = runtime.block_on(async {
            let mut xmpp = pin!(xmpp::keep_connected(&self.account, self.dialect, &shared));
            tokio::select! {
                result = &mut xmpp => return result,
                result = world::keep_connected(&self.world, self.ends_with_world, &shared) => result?,
                () = run_timer(&shared, ready) => {}
                () = stop => {}
            }
            shared.update(|state| state.is_shutting_down = true);
            if shared.state.borrow().has_xmpp {
                let _ = timeout(SHUTDOWN_TIMEOUT, xmpp).await;
            }
            Ok(())
        });
        // A DNS lookup that is still running must not delay the exit.
        runtime.shutdown_background();
        result.map(|()| shared.state.into_inner().translator.counts)
    }
}

#[doc(hidden)]
impl Bridge {
    /// If true, the bridge ends when its world does, rather than wait for another.
    pub fn ending_with_its_world(self, ends_with_world: bool) -> Self {
        Self { ends_with_world, ..self }
    }
}

/// Calls `ready` once both sides are connected, and wakes the translator every second. Never returns.
async fn run_timer(shared: &SharedState, ready: impl FnOnce()) {
    let seconds = async {
        loop {
            sleep(Duration::from_secs(1)).await;
            shared.update(|state| state.translator.on_second());
        }
    };
    tokio::join!(seconds, async {
        shared.wait_until(|state| state.has_world && state.has_xmpp).await;
        ready();
    });
}

#[derive(Default)]
pub(crate) struct State {
    pub translator: Translator,
    pub has_world: bool,
    pub has_xmpp: bool,
    pub is_shutting_down: bool,
}

/// The state that the XMPP side and the world side share, with a way to wait for changes to it.
#[derive(Default)]
pub(crate) struct SharedState {
    state: RefCell<State>,
    changed: Notify,
}

impl SharedState {
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        self.changed.notify_waiters();
        change(&mut self.state.borrow_mut())
    }

    pub async fn wait_until(&self, holds: impl Fn(&State) -> bool) {
        while !holds(&self.state.borrow()) {
            self.changed.notified().await;
        }
    }
}
