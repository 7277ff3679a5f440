//! The avatars' part of a frame: how they have changed between two snapshots.

use std::{collections::BTreeMap, sync::Arc};

use ecotone_contract::internal::AvatarFigure;
use ecotone_proto::v1;

use super::{
    delta::{GapEncoder, MoveEncoder, paired},
    scene::packed_colour,
    snapshot::quantised,
};

/// Gives each avatar a number that it keeps for as long as it exists.
#[derive(Default)]
pub(super) struct AvatarNumbers {
    numbers: BTreeMap<Arc<str>, u64>,
    last: u64,
}

impl AvatarNumbers {
    /// Fills in the avatars' numbers, and sorts the avatars by them.
    pub fn number(&mut self, avatars: &mut [(u64, AvatarFigure)]) {
        let before = std::mem::take(&mut self.numbers);
        for (number, avatar) in avatars.iter_mut() {
            *number = before.get(&avatar.name).copied().unwrap_or_else(|| {
                self.last += 1;
                self.last
            });
            self.numbers.insert(avatar.name.clone(), *number);
        }
        avatars.sort_unstable_by_key(|&(number, _)| number);
    }
}

pub(super) fn changes(before: &[(u64, AvatarFigure)], now: &[(u64, AvatarFigure)]) -> v1::AvatarChanges {
    let mut removed = GapEncoder::default();
    let mut moves = MoveEncoder::default();
    let mut faces = Vec::new();
    let mut turns = Vec::new();
    let pose = |avatar: &AvatarFigure| (quantised(avatar.position), avatar.heading.round() as i32);
    for (old, new) in paired(before.iter(), now.iter(), |(number, _)| *number) {
        let Some((number, new)) = new else {
            if let Some((number, _)) = old {
                removed.push(*number);
            }
            continue;
        };
        let old = old.map(|(_, avatar)| avatar);
        if old.is_none_or(|old| looks(old) != looks(new)) {
            faces.push(v1::AvatarFace {
                number: *number,
                name: (*new.name).into(),
                label: (*new.label).into(),
                r#type: new.kind.into(),
                colour: new.colour.map(|[red, green, blue, _]| packed_colour([red, green, blue])),
                text: (*new.text).into(),
            });
        }
        let (from, old_heading) = old.map(pose).unwrap_or_default();
        let (to, new_heading) = pose(new);
        let turn = (new_heading - old_heading + 180).rem_euclid(360) - 180;
        if from != to || turn != 0 {
            moves.push(*number, from, to);
            turns.push(turn);
        }
    }
    v1::AvatarChanges { removed_gaps: removed.into(), faces, moves: Some(moves.into()), turns }
}

fn looks(avatar: &AvatarFigure) -> impl PartialEq + '_ {
    (&avatar.label, avatar.kind, avatar.colour, &avatar.text)
}
