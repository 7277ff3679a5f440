//! The world's side of being watched: a thinned history of populations, and snapshots when they are wanted.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use actix::Addr;
use ecotone_proto::v1;
use ecotone_world::World;

use super::fan_out::{FanOut, Publish};

const MOST_SAMPLES: usize = 2048;
/// After a snapshot, the world runs for at least this many times as long as the snapshot took.
const WORK_PER_SNAPSHOT: u32 = 9;

pub(crate) struct Publisher {
    fan_out: Addr<FanOut>,
    history: Arc<Vec<v1::Census>>,
    ticks_per_sample: u64,
    /// `None` while nobody watches.
    interval: Option<Duration>,
    not_before: Instant,
    /// A copy travels with each snapshot, so its count says whether the last is still being worked on.
    in_flight: Arc<()>,
}

fn census(world: &World) -> v1::Census {
    let census = world.census();
    v1::Census { tick: census.tick, plants: census.plants, animals: census.animals }
}

impl Publisher {
    pub fn new(fan_out: Addr<FanOut>, world: &World) -> Self {
        Self {
            fan_out,
            history: Arc::new(vec![census(world)]),
            ticks_per_sample: ((1.0 / world.info().tick_seconds).round() as u64).max(1),
            interval: None,
            not_before: Instant::now(),
            in_flight: Arc::default(),
        }
    }

    pub fn after_step(&mut self, world: &World) {
        if world.tick().is_multiple_of(self.ticks_per_sample) {
            let history = Arc::make_mut(&mut self.history);
            history.push(census(world));
            if history.len() > MOST_SAMPLES {
                self.ticks_per_sample *= 2;
                history.retain(|sample| sample.tick.is_multiple_of(self.ticks_per_sample));
            }
        }
        if self.interval.is_some()
            && Instant::now() >= self.not_before
            && Arc::strong_count(&self.in_flight) == 1
        {
            self.publish(world, false);
        }
    }

    /// The first viewer gets a snapshot at once, since the world may be standing still.
    pub fn watched(&mut self, interval: Option<Duration>, world: &World) {
        if std::mem::replace(&mut self.interval, interval).is_none() && interval.is_some() {
            self.publish(world, false);
        }
    }

    pub fn finish(&mut self, world: &World) {
        self.publish(world, true);
    }

    fn publish(&mut self, world: &World, last: bool) {
        let started = Instant::now();
        let (census, history) = (census(world), self.history.clone());
        self.fan_out.do_send(Publish {
            snapshot: world.snapshot(),
            census,
            history,
            last,
            _receipt: self.in_flight.clone(),
        });
        self.not_before =
            started + self.interval.unwrap_or_default().max(started.elapsed() * (WORK_PER_SNAPSHOT + 1));
    }
}
