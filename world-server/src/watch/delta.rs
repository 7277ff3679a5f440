//! The difference between two states of a world, as frames.

use std::{f32::consts::TAU, sync::Arc};

use ecotone_proto::v1;
use prost::Message;

use super::{
    Focus, avatars,
    picture::{ATTRIBUTES, Figure, Picture},
};

/// So many animals and so many plants stay within a 4 MiB message.
const ENTRIES_PER_PART: usize = 32_768;
const MAX_BITES: usize = 8192;
/// News that is longer than this gets a part of its own.
const SHORT_NEWS_BYTES: usize = 256 << 10;

/// What one viewer has been sent.
#[derive(Default)]
pub(super) struct Sight {
    picture: Arc<Picture>,
    /// Places in the picture's figures.
    chosen: Vec<u32>,
    attributes: [bool; 5],
}

impl Sight {
    /// The parts of the frame that takes a viewer from what it was `shown` to `picture`, or of a keyframe.
    pub fn advance(
        shown: Option<&Self>,
        picture: Arc<Picture>,
        focus: &Focus,
        moment: &v1::Moment,
    ) -> (Self, Vec<v1::Frame>) {
        let shown = shown.filter(|shown| shown.picture.news.seeks == picture.news.seeks);
        let ((chosen, in_focus), nothing) = (focus.choose(&picture, shown), Self::default());
        let (before, now) =
            (shown.unwrap_or(&nothing), Self { picture, chosen, attributes: focus.attributes });

        let (mut news, mut frames) = (now.news(shown, focus, in_focus), Vec::new());
        {
            let mut animals = paired(before.figures(), now.figures(), |figure| figure.id).peekable();
            let plants = paired(before.picture.plants.iter(), now.picture.plants.iter(), |&tile| tile.into());
            let mut plants = plants.filter(|(old, new)| old != new).peekable();
            let is_short = news.encoded_len() <= SHORT_NEWS_BYTES;
            while frames.last().is_none_or(|last: &v1::Frame| last.more) {
                let was_done = animals.peek().is_none() && plants.peek().is_none();
                let mut part = Part::default();
                animals.by_ref().take(ENTRIES_PER_PART).for_each(|pair| part.add(pair, before, &now));
                plants.by_ref().take(ENTRIES_PER_PART).for_each(|pair| part.add_plant(pair));
                let is_last = was_done || is_short && animals.peek().is_none() && plants.peek().is_none();
                let rest = if is_last { std::mem::take(&mut news) } else { v1::Frame::default() };
                let keyframe = shown.is_none() && frames.is_empty();
                frames.push(part.onto(v1::Frame {
                    moment: Some(moment.clone()),
                    keyframe,
                    more: !is_last,
                    ..rest
                }));
            }
        }
        (now, frames)
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.chosen.iter().map(|&place| &self.picture.figures[place as usize])
    }

    /// All that is in the last part only.
    fn news(&self, shown: Option<&Self>, focus: &Focus, in_focus: Vec<u64>) -> v1::Frame {
        let (Picture { bites, avatars, news, .. }, before) =
            (&*self.picture, shown.map(|shown| &*shown.picture));
        let last_sample = before.and_then(|before| before.news.history.last()).map(|sample| sample.tick);
        let unseen = &news.history[news.history.partition_point(|one| Some(one.tick) <= last_sample)..];
        let is_heard =
            |message: &&v1::Delivery| focus.messages && before.is_some_and(|old| message.tick > old.tick());
        let (mut tiles, mut left) = (Gaps::default(), Vec::new());
        for bite in bites.iter().filter(|bite| focus.holds(bite.position)).take(MAX_BITES) {
            tiles.push(bite.tile.into());
            left.push(bite.left);
        }
        v1::Frame {
            census: Some(news.census.clone()),
            history: unseen.iter().map(|sample| v1::Census::clone(sample)).collect(),
            flocks: news.flocks.clone(),
            grazing: Some(v1::Grazing { tile_gaps: tiles.into(), left }),
            avatars: Some(avatars::changes(before.map_or(&[], |before| &before.avatars), avatars)),
            messages: news.messages.iter().filter(is_heard).cloned().collect(),
            transport: Some(news.transport),
            in_focus,
            ..Default::default()
        }
    }
}

/// The lists of one part.
#[derive(Default)]
struct Part {
    removed: Gaps,
    arrived: Gaps,
    arrivals: v1::Arrivals,
    moves: Moves,
    flags: Values,
    attributes: [Values; 5],
    sprouted: Gaps,
    eaten: Gaps,
}

type Values = (Gaps, Vec<u32>);

impl Part {
    #[inline]
    fn add(&mut self, (old, new): (Option<&Figure>, Option<&Figure>), before: &Sight, now: &Sight) {
        let note = |(ids, values): &mut Values, id, value| {
            ids.push(id);
            values.push(value);
        };
        let Some(&Figure { id, species, flags, position, heading: [east, north], attributes }) = new else {
            return old.into_iter().for_each(|old| self.removed.push(old.id));
        };
        if let Some(old) = old {
            if old.position != position {
                self.moves.push(id, old.position, position);
            }
            if old.flags != flags {
                note(&mut self.flags, id, flags);
            }
        } else {
            self.arrived.push(id);
            let v1::Arrivals { species: all_species, flags: all_flags, x, y, z, headings, .. } =
                &mut self.arrivals;
            all_species.push(species.into());
            all_flags.push(flags);
            headings.push((east.atan2(north) / TAU * 128.0 + 128.5) as u32 % 128);
            [x, y, z].into_iter().zip(position).for_each(|(column, units)| column.push(units));
        }
        for which in (0..ATTRIBUTES.len()).filter(|&which| now.attributes[which]) {
            if !before.attributes[which] || old.is_none_or(|old| old.attributes[which] != attributes[which]) {
                note(&mut self.attributes[which], id, attributes[which]);
            }
        }
    }

    fn add_plant(&mut self, (old, new): (Option<&u32>, Option<&u32>)) {
        old.inspect(|&&tile| self.eaten.push(tile.into()));
        new.inspect(|&&tile| self.sprouted.push(tile.into()));
    }

    fn onto(self, frame: v1::Frame) -> v1::Frame {
        let changed =
            ATTRIBUTES.into_iter().zip(self.attributes).filter(|(_, (_, values))| !values.is_empty());
        let changes = |(attribute, (ids, values)): (v1::Attribute, Values)| v1::AttributeChanges {
            attribute: attribute.into(),
            id_gaps: ids.into(),
            values,
        };
        v1::Frame {
            removed_gaps: self.removed.into(),
            arrivals: Some(v1::Arrivals { id_gaps: self.arrived.into(), ..self.arrivals }),
            moves: Some(self.moves.into()),
            flag_changes: Some(v1::FlagChanges { id_gaps: self.flags.0.into(), flags: self.flags.1 }),
            attribute_changes: changed.map(changes).collect(),
            sprouted_gaps: self.sprouted.into(),
            eaten_gaps: self.eaten.into(),
            ..frame
        }
    }
}

/// Walks two ascending lists together.
#[inline]
pub(super) fn paired<'a, T: 'a>(
    old: impl Iterator<Item = &'a T>,
    new: impl Iterator<Item = &'a T>,
    key: impl Fn(&T) -> u64,
) -> impl Iterator<Item = (Option<&'a T>, Option<&'a T>)> {
    let (mut old, mut new) = (old.peekable(), new.peekable());
    std::iter::from_fn(move || match (old.peek().map(|item| key(item)), new.peek().map(|item| key(item))) {
        (None, None) => None,
        (Some(one), Some(other)) if one == other => Some((old.next(), new.next())),
        (Some(one), other) if other.is_none_or(|other| one < other) => Some((old.next(), None)),
        _ => Some((None, new.next())),
    })
}

/// Ascending numbers, as their differences.
#[derive(Default)]
pub(super) struct Gaps {
    gaps: Vec<u64>,
    last: u64,
}

impl Gaps {
    #[inline]
    pub fn push(&mut self, number: u64) {
        self.gaps.push(number - std::mem::replace(&mut self.last, number));
    }
}

impl From<Gaps> for Vec<u64> {
    fn from(gaps: Gaps) -> Self {
        gaps.gaps
    }
}

#[derive(Default)]
pub(super) struct Moves(Gaps, [Vec<i32>; 3]);

impl Moves {
    #[inline]
    pub fn push(&mut self, id: u64, from: [i32; 3], to: [i32; 3]) {
        self.0.push(id);
        (0..3).for_each(|axis| self.1[axis].push(to[axis].wrapping_sub(from[axis])));
    }
}

impl From<Moves> for v1::Moves {
    fn from(Moves(ids, [dx, dy, dz]): Moves) -> Self {
        Self { id_gaps: ids.into(), dx, dy, dz }
    }
}
