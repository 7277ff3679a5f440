//! The difference between two states of a world, as frames.

use std::sync::Arc;

use ecotone_contract::Snapshot;
use ecotone_proto::v1;

pub(super) const POSITION_UNIT: f32 = 1.0 / 64.0;
/// So many entries in every list at once stay within a 4 MiB message.
const ENTRIES_PER_PART: usize = 32_768;

#[derive(Clone, Copy, Debug)]
struct Figure {
    id: u64,
    species: u8,
    flags: u32,
    position: [i32; 3],
}

/// A snapshot in the wire's units, with everything in ascending order.
#[derive(Debug, Default)]
pub(super) struct Picture {
    figures: Vec<Figure>,
    plants: Vec<u32>,
    statistics: Statistics,
}

/// What goes into the last part of a frame.
#[derive(Debug, Default)]
pub(crate) struct Statistics {
    pub census: v1::Census,
    pub history: Arc<Vec<v1::Census>>,
    pub flocks: Vec<v1::FlockMeasures>,
}

impl Picture {
    pub fn new(snapshot: Snapshot, statistics: Statistics) -> Self {
        let figures = snapshot.figures.into_iter().map(|figure| Figure {
            id: figure.id.0,
            species: figure.species,
            flags: figure.flags.bits(),
            position: <[f32; 3]>::from(figure.position).map(|length| (length / POSITION_UNIT + 0.5) as i32),
        });
        let mut picture = Self { figures: figures.collect(), plants: snapshot.plants, statistics };
        picture.figures.sort_unstable_by_key(|figure| figure.id);
        picture.plants.sort_unstable();
        picture
    }

    pub fn tick(&self) -> u64 {
        self.statistics.census.tick
    }
}

/// Walks two ascending lists together.
fn paired<'a, T>(
    old: &'a [T],
    new: &'a [T],
    key: impl Fn(&T) -> u64,
) -> impl Iterator<Item = (Option<&'a T>, Option<&'a T>)> {
    let (mut old, mut new) = (old.iter().peekable(), new.iter().peekable());
    std::iter::from_fn(move || {
        let lowest = [old.peek(), new.peek()].into_iter().flatten().map(|item| key(item)).min()?;
        Some((old.next_if(|item| key(item) == lowest), new.next_if(|item| key(item) == lowest)))
    })
}

fn gaps(numbers: impl Iterator<Item = u64>) -> Vec<u64> {
    numbers.scan(0, |before, number| Some(number - std::mem::replace(before, number))).collect()
}

fn part_of<T>(list: &[T], part: usize) -> &[T] {
    list.chunks(ENTRIES_PER_PART).nth(part).unwrap_or_default()
}

/// The parts of the frame that takes a viewer from what it was `shown` to `now`, or of a keyframe.
pub(super) fn frames(shown: Option<&Picture>, now: &Picture, moment: &v1::Moment) -> Vec<v1::Frame> {
    let nothing = Picture::default();
    let before = shown.unwrap_or(&nothing);
    let (mut removed, mut arrived, mut moved, mut reflagged) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for pair in paired(&before.figures, &now.figures, |figure| figure.id) {
        match pair {
            (Some(old), Some(new)) => {
                let position = [0, 1, 2].map(|axis| new.position[axis] - old.position[axis]);
                moved.extend((position != [0; 3]).then_some(Figure { position, ..*new }));
                reflagged.extend((old.flags != new.flags).then_some(*new));
            }
            (old, new) => {
                removed.extend(old.map(|figure| figure.id));
                arrived.extend(new.copied());
            }
        }
    }
    let (mut eaten, mut sprouted) = (Vec::new(), Vec::new());
    for (old, new) in paired(&before.plants, &now.plants, |&tile| tile.into()).filter(|(old, new)| old != new)
    {
        eaten.extend(old.map(|&tile| u64::from(tile)));
        sprouted.extend(new.map(|&tile| u64::from(tile)));
    }

    let lengths = [removed.len(), arrived.len(), moved.len(), reflagged.len(), eaten.len(), sprouted.len()];
    let parts = lengths.into_iter().fold(1, usize::max).div_ceil(ENTRIES_PER_PART);
    let ids = |figures: &[Figure]| gaps(figures.iter().map(|figure| figure.id));
    let flags = |figures: &[Figure]| figures.iter().map(|figure| figure.flags).collect();
    let axes = |figures: &[Figure]| {
        [0, 1, 2].map(|axis| figures.iter().map(|figure| figure.position[axis]).collect())
    };
    let frame = |part| {
        let [arrived, moved, reflagged] = [&arrived, &moved, &reflagged].map(|list| part_of(list, part));
        let [removed_gaps, sprouted_gaps, eaten_gaps] =
            [&removed, &sprouted, &eaten].map(|list| gaps(part_of(list, part).iter().copied()));
        let ([x, y, z], [dx, dy, dz], last) = (axes(arrived), axes(moved), part + 1 == parts);
        let species = arrived.iter().map(|figure| figure.species.into()).collect();
        let unseen = |sample: &&v1::Census| last && shown.is_none_or(|shown| sample.tick > shown.tick());
        v1::Frame {
            moment: Some(moment.clone()),
            keyframe: shown.is_none() && part == 0,
            more: !last,
            arrivals: Some(v1::Arrivals { id_gaps: ids(arrived), species, flags: flags(arrived), x, y, z }),
            moves: Some(v1::Moves { id_gaps: ids(moved), dx, dy, dz }),
            flag_changes: Some(v1::FlagChanges { id_gaps: ids(reflagged), flags: flags(reflagged) }),
            removed_gaps,
            sprouted_gaps,
            eaten_gaps,
            census: last.then(|| now.statistics.census.clone()),
            history: now.statistics.history.iter().filter(unseen).cloned().collect(),
            flocks: if last { now.statistics.flocks.clone() } else { Vec::new() },
        }
    };
    (0..parts).map(frame).collect()
}
