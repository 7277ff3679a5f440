//! Which animals a viewer is sent.

use ecotone_contract::Vector;
use ecotone_proto::v1;
use tonic::Status;

use super::{
    delta::Sight,
    picture::{ATTRIBUTES, Figure, POSITION_UNIT, Picture},
};

const MAX_PLANES: usize = 8;
const MAX_PINNED: usize = 64;
/// Within this distance of the eye, nearness counts for little.
const FOREGROUND: f32 = 30.0;
/// Multiplies the rank of an animal that is being sent already, so that few come and go from frame to frame.
const LOYALTY: f32 = 0.5;

/// A [`v1::Focus`] that has been checked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Focus {
    /// Normals and offsets.
    planes: Vec<([f32; 3], f32)>,
    most_animals: Option<usize>,
    eye: [f32; 3],
    /// Ascending.
    pinned: Vec<u64>,
    /// For each of [`ATTRIBUTES`].
    pub(super) attributes: [bool; 5],
    pub(super) messages: bool,
}

impl TryFrom<Option<v1::Focus>> for Focus {
    type Error = Status;

    fn try_from(focus: Option<v1::Focus>) -> Result<Self, Status> {
        let v1::Focus { planes, most_animals, eye, mut pinned, attributes, messages } =
            focus.unwrap_or_default();
        if planes.len() > MAX_PLANES || pinned.len() > MAX_PINNED {
            let limits = format!("a focus has at most {MAX_PLANES} planes and {MAX_PINNED} pinned animals");
            return Err(Status::invalid_argument(limits));
        }
        let parts = |vector: Option<v1::Vector>| <[f32; 3]>::from(Vector::from(vector.unwrap_or_default()));
        let planes: Vec<_> = planes.into_iter().map(|plane| (parts(plane.normal), plane.offset)).collect();
        let mut numbers = planes.iter().flat_map(|&([x, y, z], offset)| [x, y, z, offset]).chain(parts(eye));
        if !numbers.all(f32::is_finite) {
            return Err(Status::invalid_argument("a focus must have only finite numbers"));
        }
        pinned.sort_unstable();
        Ok(Self {
            planes,
            most_animals: (most_animals > 0).then_some(most_animals as usize),
            eye: parts(eye),
            pinned,
            attributes: ATTRIBUTES.map(|attribute| attributes.contains(&attribute.into())),
            messages,
        })
    }
}

impl Focus {
    #[inline]
    pub(super) fn holds(&self, position: [i32; 3]) -> bool {
        let [x, y, z] = position.map(|units| units as f32 * POSITION_UNIT);
        self.planes.iter().all(|([east, up, north], offset)| east * x + up * y + north * z + offset >= 0.0)
    }

    /// The places in `picture` of the animals to send, ascending, and how many of each species are inside.
    pub(super) fn choose(&self, picture: &Picture, shown: Option<&Sight>) -> (Vec<u32>, Vec<u64>) {
        let (figures, mut inside) = (&picture.figures, vec![0; picture.news.census.animals.len()]);
        let mut chosen = Vec::with_capacity(figures.len());
        for (place, figure) in (0..).zip(figures).filter(|(_, figure)| self.holds(figure.position)) {
            inside[usize::from(figure.species)] += 1;
            chosen.push(place);
        }
        if let Some(most) = self.most_animals.filter(|&most| chosen.len() > most) {
            self.thin(&mut chosen, figures, &quotas(&inside, most as u64), shown);
        }
        for pinned in self.pinned.iter().filter_map(|id| figures.binary_search_by_key(id, |one| one.id).ok())
        {
            if let Err(gap) = chosen.binary_search(&(pinned as u32)) {
                chosen.insert(gap, pinned as u32);
            }
        }
        (chosen, inside)
    }

    fn thin(&self, chosen: &mut Vec<u32>, figures: &[Figure], quotas: &[u64], shown: Option<&Sight>) {
        let mut held = shown.into_iter().flat_map(Sight::figures).map(|figure| figure.id).peekable();
        let mut ranked = vec![Vec::new(); quotas.len()];
        for place in chosen.drain(..) {
            let figure = &figures[place as usize];
            while held.next_if(|&id| id < figure.id).is_some() {}
            let rank = self.rank(figure) * if held.peek() == Some(&figure.id) { LOYALTY } else { 1.0 };
            ranked[usize::from(figure.species)].push((rank.to_bits(), place));
        }
        for (mut ranks, &quota) in ranked.into_iter().zip(quotas) {
            if ranks.len() as u64 > quota {
                ranks.select_nth_unstable(quota as usize);
            }
            chosen.extend(ranks.into_iter().take(quota as usize).map(|(_, place)| place));
        }
        chosen.sort_unstable();
    }

    /// The lowest are sent. Each animal has a lot of its own, so a far flock is sparse and keeps its shape.
    fn rank(&self, figure: &Figure) -> f32 {
        let lot = (figure.id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as f32 + 1.0;
        let apart = [0, 1, 2].map(|axis| figure.position[axis] as f32 * POSITION_UNIT - self.eye[axis]);
        lot * (FOREGROUND * FOREGROUND + apart.iter().map(|length| length * length).sum::<f32>())
    }
}

/// Shares out `most` evenly, and passes on what a rare species has no use for.
fn quotas(counts: &[u64], mut most: u64) -> Vec<u64> {
    let mut order: Vec<_> = (0..counts.len()).collect();
    order.sort_by_key(|&species| counts[species]);
    let mut quotas = vec![0; counts.len()];
    for (served, species) in order.into_iter().enumerate() {
        quotas[species] = counts[species].min(most / (counts.len() - served) as u64);
        most -= quotas[species];
    }
    quotas
}
