//! The world's side of being watched: a thinned history of populations, and snapshots and measures when they are
//! wanted.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use actix::Addr;
use ecotone_proto::v1;
use ecotone_world::{FlockGauge, FlockReading, World, WorldError};

use super::{
    delta::Statistics,
    fan_out::{FanOut, Finish, Publish},
};

const MOST_SAMPLES: usize = 2048;
/// Snapshots take at most one part in this many of the world's time, and so do measures.
const TIME_PARTS: u32 = 10;

pub(crate) struct Publisher {
    fan_out: Addr<FanOut>,
    history: Arc<Vec<v1::Census>>,
    ticks_per_second: u64,
    ticks_per_sample: u64,
    /// `None` while nobody watches.
    interval: Option<Duration>,
    next_snapshot: Instant,
    /// A copy travels with each snapshot, so its count says whether the last is still being worked on.
    in_flight: Arc<()>,
    gauge: FlockGauge,
    flocks: Vec<v1::FlockMeasures>,
    next_measure: Instant,
}

fn census(world: &World) -> v1::Census {
    let census = world.census();
    v1::Census { tick: census.tick, plants: census.plants, animals: census.animals }
}

impl Publisher {
    pub fn new(fan_out: Addr<FanOut>, world: &World) -> Self {
        let ticks_per_second = world.info().ticks_in(1.0).max(1);
        Self {
            fan_out,
            history: Arc::new(vec![census(world)]),
            ticks_per_second,
            ticks_per_sample: ticks_per_second,
            interval: None,
            next_snapshot: Instant::now(),
            in_flight: Arc::default(),
            gauge: FlockGauge::default(),
            flocks: Vec::new(),
            next_measure: Instant::now(),
        }
    }

    pub fn after_step(&mut self, world: &World) -> Result<(), WorldError> {
        if world.tick().is_multiple_of(self.ticks_per_sample) {
            let history = Arc::make_mut(&mut self.history);
            history.push(census(world));
            if history.len() > MOST_SAMPLES {
                self.ticks_per_sample *= 2;
                history.retain(|sample| sample.tick.is_multiple_of(self.ticks_per_sample));
            }
        }
        if self.interval.is_none() {
            return Ok(());
        }
        if world.tick().is_multiple_of(self.ticks_per_second) && Instant::now() >= self.next_measure {
            self.measure(world)?;
        }
        if Instant::now() >= self.next_snapshot && Arc::strong_count(&self.in_flight) == 1 {
            self.publish(world)?;
        }
        Ok(())
    }

    /// The first viewer gets a snapshot at once, since the world may be standing still.
    pub fn watched(&mut self, interval: Option<Duration>, world: &World) -> Result<(), WorldError> {
        if std::mem::replace(&mut self.interval, interval).is_none() && interval.is_some() {
            self.measure(world)?;
            self.publish(world)?;
        }
        Ok(())
    }

    /// Ends every viewer's stream, after the last state if that can be read. One that has only just come gets it too.
    pub fn finish(mut self, world: &World) {
        if self.interval.is_some() {
            _ = self.measure(world);
        }
        _ = self.publish(world);
        self.fan_out.do_send(Finish);
    }

    fn measure(&mut self, world: &World) -> Result<(), WorldError> {
        let started = Instant::now();
        let message = |FlockReading { species, measures, stability, .. }| v1::FlockMeasures {
            tick: world.tick(),
            species: species.into(),
            airborne: measures.count as u64,
            polarisation: measures.polarisation,
            dispersion: measures.dispersion,
            clusters: measures.clusters as u64,
            mean_neighbours: measures.mean_neighbours,
            polarisation_sd: stability.polarisation,
            dispersion_sd: stability.dispersion,
            clusters_sd: stability.clusters,
        };
        self.flocks = self.gauge.read(world)?.into_iter().map(message).collect();
        self.next_measure = started + started.elapsed() * TIME_PARTS;
        Ok(())
    }

    fn publish(&mut self, world: &World) -> Result<(), WorldError> {
        let started = Instant::now();
        let statistics =
            Statistics { census: census(world), history: self.history.clone(), flocks: self.flocks.clone() };
        self.fan_out.do_send(Publish {
            snapshot: world.snapshot()?,
            statistics,
            _receipt: self.in_flight.clone(),
        });
        self.next_snapshot = started + self.interval.unwrap_or_default().max(started.elapsed() * TIME_PARTS);
        Ok(())
    }
}
