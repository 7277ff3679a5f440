//! The middle and the spread of many runs' counts, over time.

use crate::sweep::{Outcome, Population};

/// A band is drawn through this many moments, evenly apart.
const MOMENTS: usize = 121;

/// The counts of one species in one run, at each moment for which they are known.
pub(super) struct Course(Vec<f32>);

/// The 10th, 50th and 90th percentile at one moment.
pub(super) struct Spread {
    pub seconds: f64,
    pub low: f64,
    pub median: f64,
    pub high: f64,
}

impl Course {
    pub fn of(outcome: &Outcome, population: &Population, span_seconds: f64) -> Self {
        let last = population.counts.len() - 1;
        let count_at = |moment: usize| {
            let tick = seconds_at(moment, span_seconds) / outcome.tick_seconds;
            if population.extinct_at_tick.is_some_and(|extinction| tick >= extinction as f64) {
                return Some(0.0);
            }
            let before = ((tick / outcome.ticks_per_sample as f64) as usize).min(last);
            let after = last.min(before + 1);
            let [from, to] = [before, after].map(|sample| outcome.tick_of(sample) as f64);
            let share = ((tick - from) / (to - from).max(1.0)).min(1.0);
            let count =
                population.counts[before] as f64 * (1.0 - share) + population.counts[after] as f64 * share;
            (tick <= outcome.ticks as f64 + 0.5).then_some(count as f32)
        };
        Self((0..MOMENTS).map_while(count_at).collect())
    }
}

/// It ends where fewer than half the courses are known, since those that are left are no fair sample.
pub(super) fn band(courses: &[&Course], span_seconds: f64) -> Vec<Spread> {
    let spread_at = |moment: usize| {
        let mut counts: Vec<_> = courses.iter().filter_map(|course| course.0.get(moment).copied()).collect();
        if counts.is_empty() || 2 * counts.len() < courses.len() {
            return None;
        }
        counts.sort_by(f32::total_cmp);
        let [low, median, high] = [0.1, 0.5, 0.9].map(|share| quantile(&counts, share));
        Some(Spread { seconds: seconds_at(moment, span_seconds), low, median, high })
    };
    (0..MOMENTS).map_while(spread_at).collect()
}

fn seconds_at(moment: usize, span_seconds: f64) -> f64 {
    span_seconds * moment as f64 / (MOMENTS - 1) as f64
}

fn quantile(sorted: &[f32], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let [below, above] = [place.floor(), place.ceil()].map(|place| f64::from(sorted[place as usize]));
    below + (above - below) * place.fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a run that was to last 120 s.
    fn course(ticks: u64, counts: &[u64]) -> Course {
        let extinct_at_tick = (counts.last() == Some(&0)).then_some(ticks);
        let population = Population { species: "fox".into(), extinct_at_tick, counts: counts.into() };
        let outcome = Outcome {
            ticks,
            state_hash: String::new(),
            adapter: None,
            stopped: ticks < 1200,
            tick_seconds: 0.1,
            ticks_per_sample: 600,
            populations: Vec::new(),
        };
        Course::of(&outcome, &population, 120.0)
    }

    #[test]
    fn after_a_run_has_stopped_the_extinct_are_none_and_the_others_are_unknown() {
        let (lasting, extinct, cut) =
            (course(1200, &[10, 70, 10]), course(300, &[30, 0]), course(300, &[20, 50]));
        let medians =
            |courses: &[&Course]| band(courses, 120.0).iter().map(|at| at.median).collect::<Vec<_>>();
        let all = medians(&[&lasting, &extinct, &cut]);
        assert_eq!([all[0], all[15], all[60], all[120]], [20.0, 25.0, 35.0, 5.0]);
        assert_eq!(medians(&[&lasting, &cut, &cut]).len(), 31);
    }
}
