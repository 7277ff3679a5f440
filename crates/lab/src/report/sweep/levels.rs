//! Sorts the sets of a sweep into a few groups, by the value of one setting.

use super::numbers::{grouped, round_step};
use crate::sweep::{Design, Value};

/// Fewer values than this are shown one by one, even if each set has its own.
const FEW: usize = 9;
/// Values that are drawn at random are pooled until a cell of a heat map has about this many samples.
const POINTS_PER_CELL: f64 = 4.0;

pub(super) struct Levels {
    pub labels: Vec<String>,
    /// Whether they are numbers, which rise.
    pub is_ordered: bool,
    of_set: Vec<usize>,
}

impl Levels {
    /// At most `most` levels, for the key at `index`.
    pub fn of(design: &Design, index: usize, most: usize) -> Self {
        let values = design.sets.iter().map(|set| design.value(set, index));
        let Some(numbers) = values.clone().map(|value| value?.number()).collect::<Option<Vec<_>>>() else {
            return Self::of_words(values.map(|value| value.map_or("unset".into(), Value::to_string)), most);
        };
        let mut distinct = numbers.clone();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        let points =
            design.keys[index].points.filter(|&points| distinct.len() >= FEW && points < 2 * distinct.len());
        let is_grid = points.is_none();
        let for_cells = ((points.unwrap_or(0) as f64 / POINTS_PER_CELL).sqrt() as usize).clamp(3, FEW);
        let count = if is_grid { distinct.len() } else { for_cells }.min(most);

        // Each level has an equal share of the distinct values.
        let starts: Vec<_> = (0..=count).map(|level| level * distinct.len() / count).collect();
        let grain = round_step(((distinct[distinct.len() - 1] - distinct[0]) / 200.0).max(1e-12));
        let decimals = if is_grid { 12 } else { (-grain.log10()).ceil().max(0.0) as usize };
        let label = |ends: &[usize]| match [ends[0], ends[1] - 1].map(|end| grouped(distinct[end], decimals))
        {
            [low, high] if low == high => low,
            [low, high] => format!("{low} to {high}"),
        };
        let level = |number: &f64| starts[1..count].partition_point(|&start| distinct[start] <= *number);
        Self {
            labels: starts.windows(2).map(label).collect(),
            is_ordered: true,
            of_set: numbers.iter().map(level).collect(),
        }
    }

    /// One level, for all sets.
    pub fn single(design: &Design) -> Self {
        Self { labels: vec!["all runs".into()], is_ordered: false, of_set: vec![0; design.sets.len()] }
    }

    fn of_words(words: impl Iterator<Item = String>, most: usize) -> Self {
        let mut labels = Vec::new();
        let mut of_set = Vec::new();
        for word in words {
            let known = labels.iter().position(|label| *label == word);
            match known {
                None if labels.len() < most => labels.push(word),
                None => labels[most - 1] = "others".into(),
                Some(_) => {}
            }
            of_set.push(known.unwrap_or(labels.len() - 1));
        }
        Self { labels, is_ordered: false, of_set }
    }

    pub fn of_set(&self, set: usize) -> usize {
        self.of_set[set]
    }
}
