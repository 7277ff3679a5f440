//! Natives for local lists.

use super::Outcome;
use crate::engine::Context;

pub(super) fn add_list(context: &mut Context) -> Outcome {
    context.worker.add_list().map(|()| 0)
}

pub(super) fn reserve(context: &mut Context) -> Outcome {
    let [list, words] = context.arguments();
    context.worker.reserve(list, words as usize).map(|()| 0)
}

pub(super) fn fill_constant(context: &mut Context) -> Outcome {
    let [list, constant] = context.arguments();
    let words = &context.program.constants[constant as usize];
    context.worker.extend(list, words.iter().copied())?;
    context.charge(words.len() as u64 / 8).map(|()| 0)
}

/// A word that is in the same order as the number, if compared without its sign.
pub(crate) fn sortable(word: u64, is_float: bool) -> u64 {
    const SIGN: u64 = 1 << 63;
    match is_float {
        true if word > SIGN => !word,
        // Both zeros give the same.
        true => word | SIGN,
        false => word ^ SIGN,
    }
}

/// Fills a list with the places of the keys, from the least to the greatest or the other way. Equal keys keep their order.
/// Bit n of `floats` says whether word n of a key is a float.
pub(super) fn fill_order(context: &mut Context) -> Outcome {
    let [list, keys, width, floats, is_reversed] = context.arguments();
    let width = width as usize;
    let flip = if is_reversed != 0 { u64::MAX } else { 0 };
    let count = context.worker.list(keys).len() / width;
    context.charge((count * width) as u64 * u64::from(count.max(1).ilog2() + 1))?;
    let words = context.worker.list(keys).iter().zip((0..width).cycle());
    let words: Vec<_> =
        words.map(|(&word, place)| sortable(word, (floats >> place) & 1 == 1) ^ flip).collect();
    let mut order: Vec<_> = words.chunks_exact(width).zip(0..).map(|(key, place)| (key[0], place)).collect();
    let rest = |place: usize| &words[place * width + 1..(place + 1) * width];
    order.sort_unstable_by(|one, other| {
        one.0.cmp(&other.0).then_with(|| (rest(one.1), one.1).cmp(&(rest(other.1), other.1)))
    });
    context.worker.extend(list, order.into_iter().map(|(_, place)| place as u64)).map(|()| 0)
}
