//! The clients that drive avatars. Like a session, this never waits and is handed the time.
//!
//! Orders take effect as they are read, in any part of a tick. Nothing else in a tick looks at an avatar before the
//! step, so that changes no history.

mod darkroom;
mod driver;
mod orders;
mod outbox;
mod shots;
mod turn;
mod wire;

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use ecotone_proto::{
    PROTOCOL_VERSION, check_version,
    v1::{self, drive_request::Message},
};
use ecotone_recording::internal::Entry;
use ecotone_world::WorldError;
use rustc_hash::FxHashMap;
use tonic::Status;

pub(crate) use self::{darkroom::Darkroom, outbox::DriveOutbox, shots::Job};
use self::{driver::Driver, orders::Desk, shots::Stills};
use crate::{
    ClientId, LiveWorld, Token,
    services::Run,
    session::{MAX_CLIENTS, Waiting, check_key, printable_name},
};

/// The protocol's limits.
const MAX_ORDERS: usize = 4096;
const MAX_SPAWNERS: usize = 10_000;

/// A client that has been let in, and has said hello.
pub(crate) struct Newcomer {
    pub hello: v1::AvatarHello,
    pub token: Option<Arc<Token>>,
    pub address: String,
    pub outbox: DriveOutbox,
}

pub(crate) struct Drivers {
    run: Run,
    /// How long a tick waits for a lockstep client.
    pub deadline: Option<Duration>,
    drivers: BTreeMap<ClientId, Driver>,
    /// Of each avatar that a stream has.
    holders: FxHashMap<String, ClientId>,
    stills: Stills,
}

impl Drivers {
    pub fn new(run: Run, deadline: Option<Duration>) -> Self {
        let (drivers, holders, stills) = Default::default();
        Self { run, deadline, drivers, holders, stills }
    }

    pub fn count(&self) -> usize {
        self.drivers.len()
    }

    pub fn join(&mut self, id: ClientId, newcomer: Newcomer, world: &LiveWorld) -> Result<ClientId, Status> {
        let Newcomer { hello, token, .. } = &newcomer;
        check_version(hello.protocol_version)?;
        check_key(&hello.key)?;
        if token.as_ref().is_some_and(|token| token.species.is_some()) {
            return Err(Status::permission_denied("the token is for some species only, and not for avatars"));
        }
        let name = printable_name(&hello.name);
        let mut driver = Driver::new(id, name, newcomer);
        if let Some((&twin, _)) = self.drivers.iter().find(|(_, other)| other.is_twin_of(&driver)) {
            self.dismiss(twin, Some(Status::aborted("a newer stream has the same key")));
        }
        if self.drivers.len() >= MAX_CLIENTS {
            return Err(Status::resource_exhausted(format!("{MAX_CLIENTS} clients drive avatars already")));
        }
        tracing::info!("client {id} ({:?}) joined at tick {}, for avatars", driver.status.name, world.tick());
        let spawner =
            |(name, place): (&str, _)| v1::Spawner { name: name.into(), position: wire::point(place) };
        driver.outbox.say(v1::drive_response::Message::Welcome(v1::AvatarWelcome {
            protocol_version: PROTOCOL_VERSION,
            moment: Some(self.run.moment(world.tick())),
            world: Some(self.run.world.clone()),
            types: world.avatars().types().into_iter().map(wire::avatar_type).collect(),
            spawners: world.avatars().spawners().take(MAX_SPAWNERS).map(spawner).collect(),
        }));
        self.drivers.insert(id, driver);
        Ok(id)
    }

    /// Carries out a message. Returns whether the client is still there.
    pub fn hear(&mut self, id: ClientId, message: Option<Message>, world: &mut LiveWorld) -> bool {
        let Some(driver) = self.drivers.get_mut(&id) else { return false };
        let fault = match message {
            Some(Message::Hello(_)) => Some(Status::invalid_argument("it sent a second AvatarHello")),
            Some(Message::Orders(orders)) if orders.orders.len() > MAX_ORDERS => {
                Some(Status::resource_exhausted(format!("a message holds at most {MAX_ORDERS} orders")))
            }
            Some(Message::Orders(v1::Orders { orders, end_turn, wake_after_seconds })) => {
                let (holders, stills, run) = (&mut self.holders, &mut self.stills, &self.run);
                let mut desk = Desk { driver, world, holders, stills, run };
                orders.into_iter().for_each(|order| desk.carry_out(order));
                driver.send_receipts(&run.moment(world.tick()), false);
                if end_turn {
                    let ticks = f64::from(wake_after_seconds) / run.world.tick_seconds;
                    driver.turn.end((ticks > 0.0).then(|| world.tick().saturating_add(ticks.round() as u64)));
                }
                driver.outbox.fault()
            }
            // A kind that a later version has added.
            None => None,
        };
        fault.map(|fault| self.dismiss(id, Some(fault))).is_none()
    }

    /// Ends a client's stream, with `fault` if there is one. Its avatars stay.
    pub fn dismiss(&mut self, id: ClientId, fault: Option<Status>) {
        let Some(Driver { status, outbox, holds, .. }) = self.drivers.remove(&id) else { return };
        holds.keys().for_each(|name| _ = self.holders.remove(name));
        match fault {
            Some(fault) => {
                tracing::warn!("client {id} ({:?}) was dropped: {}", status.name, fault.message());
                outbox.fail(fault);
            }
            None => tracing::info!("client {id} ({:?}) left", status.name),
        }
    }

    /// `Ok` once no lockstep client has the turn, or the deadline has passed.
    pub fn poll(&mut self, world: &mut LiveWorld, now: Instant) -> Result<(), Waiting> {
        let mut waiting = Ok(());
        for (&id, driver) in &mut self.drivers {
            match driver.turn.poll(self.deadline, now) {
                Ok(false) => {}
                Ok(true) => {
                    world.missed_deadlines += 1;
                    driver.status.missed_deadlines += 1;
                    world.note(|| Entry::Missed(id));
                }
                Err(until) => waiting = waiting.and(Err(until)),
            }
        }
        waiting
    }

    /// Reports the moves that have ended, takes the periodic pictures, and gives out turns.
    pub fn after_step(&mut self, world: &LiveWorld) -> Result<(), WorldError> {
        self.stills = Stills::default();
        for (name, arrival) in world.avatars().arrivals() {
            if let Some(driver) = self.holders.get(&**name).and_then(|id| self.drivers.get_mut(id)) {
                driver.end_move(name, wire::status(*arrival), world);
            }
        }
        let mut faults = Vec::new();
        for (&id, driver) in &mut self.drivers {
            let moment = self.run.moment(world.tick());
            let has_shot = driver.shoot_periodic(world, &mut self.stills, &moment)?;
            let is_its_turn = driver.turn.offer(world.tick(), has_shot || !driver.receipts.is_empty());
            driver.send_receipts(&moment, is_its_turn);
            faults.extend(driver.outbox.fault().map(|fault| (id, fault)));
        }
        faults.into_iter().for_each(|(id, fault)| self.dismiss(id, Some(fault)));
        Ok(())
    }

    /// Adds its clients to those of the agents.
    pub fn add_to(&self, status: &mut v1::StatusResponse, now: Instant) {
        for Driver { status: own, turn, holds, .. } in self.drivers.values() {
            let (state, avatars) = (turn.state().into(), holds.len() as u32);
            status.clients.push(v1::ClientStatus { state, avatars, ..own.clone() });
            status.waited_seconds = status.waited_seconds.max(turn.waited(now).as_secs_f64());
        }
        status.clients.sort_by_key(|client| client.id);
    }

    /// Tells every client why the world does not go on.
    pub fn hang_up(self, status: &Status) {
        self.drivers.into_values().for_each(|driver| driver.outbox.fail(status.clone()));
    }
}
