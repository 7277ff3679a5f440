//! The world's side of being watched: pictures, as often as they are wanted and can be afforded.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use actix::{Actor, Addr, ArbiterHandle};
use ecotone_proto::v1;
use ecotone_world::{World, WorldError, internal::Delivery};

use super::{
    Annals,
    fan_out::{Effort, FanOut, Finish, Publish},
    picture::{News, Picture},
};

const MAX_MESSAGES: usize = 256;
const MAX_CONTENT: usize = 80;
/// How soon to ask again whether the fan-out has taken the last picture.
const RETRY: Duration = Duration::from_millis(5);

/// Viewers that keep coming and going cannot put off the next picture for longer than this.
const MAX_REST: Duration = Duration::from_secs(10);

/// Each job takes at most one part in so many of the time.
struct TimeParts {
    pictures: u32,
    studies: u32,
}

/// For a world that is waiting for its next tick to be due.
const AT_LEISURE: TimeParts = TimeParts { pictures: 2, studies: 5 };
/// For one that is going as fast as it can, so that all the time spent on viewers is lost to it.
const PRESSED: TimeParts = TimeParts { pictures: 25, studies: 100 };

pub(crate) struct Publisher {
    pub fan_out: Addr<FanOut>,
    pub annals: Annals,
    /// `None` while nobody watches.
    interval: Option<Duration>,
    is_pressed: bool,
    /// Whether anything has changed since the last picture.
    is_stale: bool,
    /// When the last picture was taken, and what it has cost so far.
    taken: (Instant, Duration),
    effort: Arc<Effort>,
    /// A copy travels with each picture, so its count says whether the last is still being worked on.
    in_flight: Arc<()>,
    messages: VecDeque<(u64, Delivery)>,
    transport: v1::Transport,
    seeks: u64,
}

impl Publisher {
    /// Starts the fan-out on `thread`.
    pub fn new(fan_out: FanOut, thread: &ArbiterHandle, annals: Annals) -> Self {
        Self {
            effort: fan_out.effort.clone(),
            fan_out: FanOut::start_in_arbiter(thread, |_| fan_out),
            annals,
            interval: None,
            is_pressed: false,
            is_stale: true,
            taken: (Instant::now(), Duration::ZERO),
            in_flight: Arc::default(),
            messages: VecDeque::new(),
            transport: v1::Transport::default(),
            seeks: 0,
        }
    }

    pub fn is_watched(&self) -> bool {
        self.interval.is_some()
    }

    /// The world `is_pressed` if it did not have to wait for this tick's turn.
    pub fn after_step(&mut self, world: &World, is_pressed: bool) -> Result<(), WorldError> {
        (self.is_pressed, self.is_stale) = (is_pressed, true);
        self.annals.after_step(world, if self.is_watched() { self.parts() } else { PRESSED }.studies)?;
        if self.is_watched() {
            self.messages
                .extend(world.inspect().deliveries().iter().map(|delivery| (world.tick(), delivery.clone())));
            self.messages.drain(..self.messages.len().saturating_sub(MAX_MESSAGES));
        }
        self.refresh(world).map(drop)
    }

    /// The world has changed without a step.
    pub fn note_change(&mut self) {
        self.is_stale = true;
    }

    pub fn note_transport(&mut self, transport: v1::Transport) {
        // The work done for viewers while the world stood still cost it nothing.
        self.effort.take();
        (self.transport, self.is_stale, self.is_pressed) = (transport, true, false);
    }

    /// A recording has gone to another tick.
    pub fn note_seek(&mut self, world: &World) -> Result<(), WorldError> {
        self.messages.clear();
        (self.seeks, self.is_stale, self.is_pressed) = (self.seeks + 1, true, false);
        self.annals.start_afresh(world)
    }

    /// The fan-out keeps no picture while nobody watches, so the first viewer is owed one.
    pub fn watched(&mut self, interval: Option<Duration>) {
        self.is_stale |= std::mem::replace(&mut self.interval, interval).is_none();
    }

    /// Takes a picture if one is due. If one is owed and not yet due, returns when to call again.
    pub fn refresh(&mut self, world: &World) -> Result<Option<Instant>, WorldError> {
        let Some(interval) = self.interval.filter(|_| self.is_stale) else { return Ok(None) };
        self.taken.1 += self.effort.take();
        let (due, now) = (
            self.taken.0 + interval.max((self.taken.1 * self.parts().pictures).min(MAX_REST)),
            Instant::now(),
        );
        if now < due || Arc::strong_count(&self.in_flight) > 1 {
            return Ok(Some(due.max(now + RETRY)));
        }
        self.publish(world).map(|()| None)
    }

    /// Ends every viewer's stream, after the last state if that can be read. One that has only just come gets it too.
    pub fn finish(mut self, world: &World) {
        if self.is_watched() {
            _ = self.annals.study(world);
        }
        _ = self.publish(world);
        self.fan_out.do_send(Finish);
    }

    fn parts(&self) -> TimeParts {
        if self.is_pressed && !self.transport.paused { PRESSED } else { AT_LEISURE }
    }

    fn publish(&mut self, world: &World) -> Result<(), WorldError> {
        let started = Instant::now();
        let news = News {
            census: self.annals.census(world),
            history: self.annals.history.clone(),
            flocks: self.annals.flocks.clone(),
            messages: self.messages.iter().map(delivery).collect(),
            transport: self.transport,
            seeks: self.seeks,
        };
        self.fan_out
            .do_send(Publish { picture: Picture::take(world, news)?, _receipt: self.in_flight.clone() });
        (self.taken, self.is_stale) = ((started, started.elapsed()), false);
        Ok(())
    }
}

fn delivery((tick, Delivery { sender, hearer, message, .. }): &(u64, Delivery)) -> v1::Delivery {
    let content = &message.content[..message.content.floor_char_boundary(MAX_CONTENT)];
    v1::Delivery {
        tick: *tick,
        sender: sender.0,
        hearer: hearer.0,
        text: format!("{} {content}", message.performative),
    }
}
