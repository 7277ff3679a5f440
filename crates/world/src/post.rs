//! Carries messages. Like outcomes, mail that waits for a percept is not in the state hash.

use std::sync::Arc;

use ecotone_contract::{AgentId, Mail, Message, Recipient, Refusal, SpeciesId, Undelivered, Vector};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{World, animal::Animal, conduct::Place, life::BEAT_SECONDS};

/// Of one step's deliveries, only so many are kept for viewers.
const MOST_SHOWN: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Post {
    /// Of the agents that have [`Attention::has_mail`](crate::attention::Attention).
    pub inboxes: FxHashMap<AgentId, Inbox>,
    /// What has been said since the last step.
    pub letters: Vec<Letter>,
    /// How many each has sent in this second.
    pub sent: FxHashMap<AgentId, usize>,
    delivered: Vec<Delivery>,
}

/// A message that reached one animal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Delivery {
    /// Who said it.
    pub sender: AgentId,
    /// Who heard it.
    pub hearer: AgentId,
    /// What it was.
    pub message: Arc<Message>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inbox {
    pub mail: Vec<Mail>,
    pub undelivered: Vec<Undelivered>,
}

/// The messages of one decision.
#[derive(Debug)]
pub(crate) struct Letter {
    sender: AgentId,
    species: usize,
    place: Vector,
    messages: Vec<Message>,
}

impl Letter {
    #[inline]
    pub fn of(sender: &Animal, species: usize, tick: u32, messages: Vec<Message>) -> Option<Self> {
        (!messages.is_empty()).then(|| Self {
            sender: sender.id,
            species,
            place: sender.leg.at(tick),
            messages,
        })
    }
}

#[doc(hidden)]
impl World {
    /// The first 256 of the last step.
    pub fn deliveries(&self) -> &[Delivery] {
        &self.stage.post.delivered
    }

    /// In the order of the senders' ids, and then in the order said.
    pub(crate) fn deliver_mail(&mut self) {
        self.stage.post.delivered.clear();
        let mut letters = std::mem::take(&mut self.stage.post.letters);
        letters.sort_by_key(|letter| letter.sender);
        for mut letter in letters {
            for message in
                std::mem::take(&mut letter.messages).into_iter().take(Message::MOST_READ).map(Arc::new)
            {
                if let Err(refusal) = self.carry(&letter, &message) {
                    self.bounce(letter.sender, &message, refusal);
                }
            }
        }
        if self.stage.clock.strikes(BEAT_SECONDS) {
            self.stage.post.sent.clear();
        }
    }

    fn carry(&mut self, letter: &Letter, message: &Arc<Message>) -> Result<(), Refusal> {
        let sent = self.stage.post.sent.entry(letter.sender).or_default();
        *sent += 1;
        if message.is_too_large() {
            return Err(Refusal::TooLarge);
        } else if *sent > Message::MOST_PER_SECOND {
            return Err(Refusal::TooMany);
        }
        let hearers = match message.to {
            Recipient::Agent(id) => vec![self.place_of(id).ok_or(Refusal::Gone)?],
            to => self.hearers(letter, to == Recipient::Kin),
        };
        let mut result = Err(if hearers.is_empty() { Refusal::Unheard } else { Refusal::Full });
        for hearer in hearers {
            let mail = &mut self.open_inbox(hearer, true).mail;
            if mail.len() < Message::MOST_WAITING {
                mail.push(Mail::new(letter.sender, letter.species as SpeciesId, message.clone()));
                result = Ok(());
                let (sender, hearer) = (letter.sender, self.animal(hearer).id);
                let delivered = &mut self.stage.post.delivered;
                if delivered.len() < MOST_SHOWN {
                    delivered.push(Delivery { sender, hearer, message: message.clone() });
                }
            }
        }
        result
    }

    /// Boids neither call nor hear calls, since where they are is not known without reading the flock back.
    fn hearers(&self, letter: &Letter, only_kin: bool) -> Vec<Place> {
        let (own, mut hearers) = (&self.stage.species[letter.species], Vec::new());
        let listening = self.stage.species.iter().filter(|other| !own.is_boid() && !other.is_boid());
        for species in listening.map(|other| other.id).filter(|&other| !only_kin || other == own.id) {
            self.stage.crowds[species].each_within(
                letter.place,
                own.senses.earshot,
                self.stage.clock.tick,
                |found, other| {
                    hearers.extend(
                        (other.alive && other.id != letter.sender)
                            .then_some(Place { species, index: found.index }),
                    );
                },
            );
        }
        hearers
    }

    fn bounce(&mut self, sender: AgentId, message: &Message, refusal: Refusal) {
        let Some(place) = self.place_of(sender) else { return };
        // A sender that woke for each call that nobody heard would call again at every tick.
        let undelivered = &mut self.open_inbox(place, matches!(message.to, Recipient::Agent(_))).undelivered;
        if undelivered.len() < Message::MOST_WAITING {
            let fits = message.conversation.len() <= Message::LONGEST_LABEL;
            let conversation = if fits { message.conversation.clone() } else { String::new() };
            undelivered.push(Undelivered::new(message.to, conversation, refusal));
        }
    }

    fn open_inbox(&mut self, Place { species, index }: Place, wakes: bool) -> &mut Inbox {
        let agent = &mut self.herds[species].agents[index];
        let id = agent.animal.id;
        agent.attention.has_mail = true;
        if wakes {
            agent.attention.wake_by(0);
            self.herds[species].reschedule(index);
        }
        self.stage.post.inboxes.entry(id).or_default()
    }
}
