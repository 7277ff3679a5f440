//! Runs both sides and the translator between them, on one thread.

use std::{cell::RefCell, pin::pin, time::Duration};

use ecotone_proto::WorldAddress;
use tokio::{
    runtime,
    sync::Notify,
    time::{sleep, timeout},
};

use crate::{BridgeError, Counts, Dialect, Settings, settings::Account, translator::Translator, world, xmpp};

/// How long the last answers may take to go out.
const MAX_LEAVE: Duration = Duration::from_secs(1);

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

    /// If true, it ends when its world does, rather than wait for another.
    #[doc(hidden)]
    pub fn ending_with_its_world(self, ends_with_world: bool) -> Self {
        Self { ends_with_world, ..self }
    }

    /// The address that agents write to.
    pub fn jid(&self) -> &str {
        &self.account.jid
    }

    /// Blocks until `stop` is ready. It calls `ready` when both sides are first connected.
    pub fn run(&self, ready: impl FnOnce(), stop: impl Future<Output = ()>) -> Result<Counts, BridgeError> {
        let runtime =
            runtime::Builder::new_current_thread().enable_all().build().map_err(BridgeError::Start)?;
        let hub = Hub::default();
        let result = runtime.block_on(async {
            let mut xmpp = pin!(xmpp::keep_connected(&self.account, self.dialect, &hub));
            tokio::select! {
                result = &mut xmpp => return result,
                result = world::keep_connected(&self.world, self.ends_with_world, &hub) => result?,
                () = keep_time(&hub, ready) => {}
                () = stop => {}
            }
            hub.change(|state| state.is_leaving = true);
            if hub.state.borrow().has_xmpp {
                _ = timeout(MAX_LEAVE, xmpp).await;
            }
            Ok(())
        });
        // A name that is still being looked up must not hold up the end.
        runtime.shutdown_background();
        result.map(|()| hub.state.into_inner().translator.counts)
    }
}

async fn keep_time(hub: &Hub, ready: impl FnOnce()) {
    let seconds = async {
        loop {
            sleep(Duration::from_secs(1)).await;
            hub.change(|state| state.translator.on_second());
        }
    };
    tokio::join!(seconds, async {
        hub.until(|state| state.has_world && state.has_xmpp).await;
        ready();
    });
}

#[derive(Default)]
pub(crate) struct State {
    pub translator: Translator,
    pub has_world: bool,
    pub has_xmpp: bool,
    pub is_leaving: bool,
}

/// What the two sides share.
#[derive(Default)]
pub(crate) struct Hub {
    state: RefCell<State>,
    changed: Notify,
}

impl Hub {
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        self.changed.notify_waiters();
        change(&mut self.state.borrow_mut())
    }

    pub async fn until(&self, holds: impl Fn(&State) -> bool) {
        while !holds(&self.state.borrow()) {
            self.changed.notified().await;
        }
    }
}
