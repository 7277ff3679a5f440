//! Carries out a client's orders, and gives each exactly one receipt.

use ecotone_proto::v1::{self, ReceiptStatus, ShootMode, order::Kind};
use ecotone_world::internal::Order;
use rustc_hash::FxHashMap;

use super::{
    driver::Driver,
    shots::{Request, Stills, Timer},
    wire,
};
use crate::{ClientId, LiveWorld, services::Run};

const MAX_PERIOD: f32 = 1e6;

/// All that one client's orders can touch.
pub(super) struct Desk<'a> {
    pub driver: &'a mut Driver,
    pub world: &'a mut LiveWorld,
    pub holders: &'a mut FxHashMap<String, ClientId>,
    pub stills: &'a mut Stills,
    pub run: &'a Run,
}

impl Desk<'_> {
    pub fn carry_out(&mut self, v1::Order { id, avatar: name, kind }: v1::Order) {
        self.driver.status.decisions += 1;
        if let Some(how) = self.attempt(id, &name, kind).transpose() {
            self.driver.write_receipt(id, &name, how, self.world);
        }
    }

    /// `Ok(None)` is a move that has begun.
    fn attempt(&mut self, id: u32, name: &str, kind: Option<Kind>) -> Result<Option<ReceiptStatus>, String> {
        match kind.ok_or("the order is of no kind that this server knows")? {
            Kind::Create(create) if self.world.avatars().get(name).is_none() => self.create(name, create)?,
            Kind::Create(_) => return self.take_over(name).map(|()| Some(ReceiptStatus::Existed)),
            _ if !self.driver.holds.contains_key(name) => {
                return Err("this stream has no avatar of that name; create it first".into());
            }
            Kind::MoveTo(target) => {
                self.interrupt(name, Order::MoveTo(target.into()))?;
                self.driver.holds.entry(name.into()).or_default().open_move = Some(id);
                return Ok(None);
            }
            Kind::Stop(_) => self.interrupt(name, Order::Stop)?,
            Kind::Colour(v1::Colour { r, g, b, a }) => self.alter(name, Order::Colour([r, g, b, a]))?,
            Kind::Show(text) => self.alter(name, Order::Show(text))?,
            Kind::Adjust(change) => self.world.order(name, Order::Adjust(wire::adjustment(change)))?,
            Kind::Shoot(shoot) => self.shoot(id, name, shoot)?,
            Kind::Look(_) => {}
            Kind::Remove(_) => {
                self.driver.end_move(name, ReceiptStatus::Replaced, self.world);
                self.alter(name, Order::Remove)?;
                self.driver.holds.remove(name);
                self.holders.remove(name);
            }
        }
        Ok(Some(ReceiptStatus::Done))
    }

    fn create(&mut self, name: &str, create: v1::Create) -> Result<(), String> {
        let owner = &self.driver.status.token;
        if let Some(most) = self.driver.token.as_ref().and_then(|token| token.most_agents)
            && self.world.avatars().owners().values().filter(|&other| other == owner).count() >= most as usize
        {
            return Err(format!("the token allows {most} avatars, and has that many"));
        }
        self.alter(name, Order::Create(wire::creation(create, owner)?))?;
        self.hold(name);
        Ok(())
    }

    fn take_over(&mut self, name: &str) -> Result<(), String> {
        let (owner, token) = (self.world.avatars().owners().get(name), &self.driver.status.token);
        // A run may be resumed with tokens, or without them.
        if owner.is_some_and(|owner| owner != token && !owner.is_empty() && !token.is_empty()) {
            return Err("another token made the avatar of that name".into());
        } else if self.holders.get(name).is_some_and(|&holder| holder != self.driver.status.id) {
            return Err("another stream has the avatar of that name".into());
        }
        self.interrupt(name, Order::Stop)?;
        self.hold(name);
        Ok(())
    }

    fn hold(&mut self, name: &str) {
        self.holders.insert(name.into(), self.driver.status.id);
        self.driver.holds.entry(name.into()).or_default();
    }

    /// For an order that ends a move.
    fn interrupt(&mut self, name: &str, order: Order) -> Result<(), String> {
        self.world.order(name, order)?;
        self.driver.end_move(name, ReceiptStatus::Replaced, self.world);
        Ok(())
    }

    /// For an order that changes what cameras see.
    fn alter(&mut self, name: &str, order: Order) -> Result<(), String> {
        self.world.order(name, order).map(|()| self.stills.forget_avatars())
    }

    fn shoot(&mut self, order_id: u32, name: &str, shoot: v1::Shoot) -> Result<(), String> {
        let v1::Shoot { camera, mode, period_seconds, depth, ids } = shoot;
        self.world.avatars().get(name).map(|avatar| avatar.camera(camera)).transpose()?;
        let (request, tick) = (Request { order_id, camera, depth, ids, skipped: 0 }, self.world.tick());
        let timers = &mut self.driver.holds.entry(name.into()).or_default().timers;
        match ShootMode::try_from(mode).map_err(|_| format!("there is no shoot mode {mode}"))? {
            ShootMode::Stop => _ = timers.remove(&camera),
            ShootMode::Periodic if period_seconds > 0.0 && period_seconds <= MAX_PERIOD => {
                let ticks = f64::from(period_seconds) / self.run.world.tick_seconds;
                timers.insert(camera, Timer::new(request, tick, ticks));
            }
            ShootMode::Periodic => {
                return Err(format!("a period must be above 0 and up to {MAX_PERIOD} seconds"));
            }
            ShootMode::Unspecified => {
                let job = request.job(name, self.world, self.stills, &self.run.moment(tick));
                if !job.map_err(|error| error.to_string())?.is_some_and(|job| self.driver.outbox.shoot(job)) {
                    return Err(
                        "too many of this client's pictures are on their way; read those first".into()
                    );
                }
            }
        }
        Ok(())
    }
}
