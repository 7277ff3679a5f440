//! The Kaplan–Meier estimate of how many populations last, with Wilson's 95% intervals.

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

/// What became of one species in one run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Observation {
    /// When it died out, or was last seen.
    pub seconds: f64,
    pub end: End,
}

/// Ties in time are sorted in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum End {
    Extinct,
    /// Another's extinction stopped the run.
    CutShort,
    Lasted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Estimate {
    pub share: f64,
    pub low: f64,
    pub high: f64,
}

pub(super) struct SurvivalCurve {
    /// At 0, at each extinction, and at the last moment seen.
    pub steps: Vec<(f64, Estimate)>,
    pub last: Estimate,
    pub runs: usize,
    pub extinctions: usize,
    /// If not, the last runs or most runs were cut short, and fewer than `last` might have lasted.
    pub is_complete: bool,
}

impl SurvivalCurve {
    /// `None` if there are no runs.
    pub fn of(observations: impl IntoIterator<Item = Observation>) -> Option<Self> {
        let mut observations: Vec<_> = observations.into_iter().collect();
        observations
            .sort_by(|one, other| one.seconds.total_cmp(&other.seconds).then(one.end.cmp(&other.end)));
        let runs = observations.len();
        let extinctions = observations.iter().filter(|observation| observation.end == End::Extinct).count();
        observations.truncate(usable_count(&observations));
        let latest = *observations.last()?;
        let mut share = 1.0;
        let mut greenwood = 0.0;
        let mut steps = vec![(0.0, Estimate::wilson(1.0, runs as f64))];
        for (gone, observation) in
            observations.iter().enumerate().filter(|(_, observation)| observation.end == End::Extinct)
        {
            let at_risk = (runs - gone) as f64;
            share *= 1.0 - 1.0 / at_risk;
            greenwood += 1.0 / (at_risk * (at_risk - 1.0));
            // The number of uncensored runs that would be as precise. With no censoring it is their number.
            let effective =
                if share > 0.0 { (1.0 - share) / (share * greenwood) } else { steps.len() as f64 };
            steps.push((observation.seconds, Estimate::wilson(share, effective)));
        }
        let mut last = steps[steps.len() - 1].1;
        // Runs that were cut short after the last extinction say nothing of the end.
        let lasted = observations.iter().filter(|observation| observation.end == End::Lasted).count();
        if lasted > 0 {
            last.low = last.low.min(Estimate::wilson(share, lasted as f64 / share).low);
        }
        steps.push((latest.seconds, last));
        if observations.len() < runs {
            // Those that died out after the curve's end did not last either.
            last.share = last.share.min(1.0 - extinctions as f64 / runs as f64);
        }
        Some(Self { steps, last, runs, extinctions, is_complete: lasted > 0 || share == 0.0 })
    }

    /// When half have died out, if they do.
    pub fn median_seconds(&self) -> Option<f64> {
        self.steps.iter().find(|(_, estimate)| estimate.share <= 0.5 + 1e-9).map(|&(seconds, _)| seconds)
    }
}

/// How many of `observations`, in order of time, the curve is drawn through. Once most runs have been cut short, one
/// more extinction would stand for them all, and could take the curve to zero. If such an extinction comes, the curve
/// ends before it.
fn usable_count(observations: &[Observation]) -> usize {
    let mut cut_short = (0..observations.len()).filter(|&index| observations[index].end == End::CutShort);
    match cut_short.nth(observations.len() / 2) {
        Some(index) if observations[index..].iter().any(|observation| observation.end == End::Extinct) => {
            index + 1
        }
        _ => observations.len(),
    }
}

impl Estimate {
    fn wilson(share: f64, runs: f64) -> Self {
        let pull = Z * Z / runs;
        let middle = (share + pull / 2.0) / (1.0 + pull);
        let reach = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt() / (1.0 + pull);
        Self { share, low: (middle - reach).max(0.0), high: (middle + reach).min(1.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::{End::*, *};

    fn curve(observations: &[(u32, End)]) -> SurvivalCurve {
        SurvivalCurve::of(
            observations.iter().map(|&(seconds, end)| Observation { seconds: seconds.into(), end }),
        )
        .unwrap()
    }

    fn thousandths(Estimate { share, low, high }: Estimate) -> [f64; 3] {
        [share, low, high].map(|number| (number * 1000.0).round())
    }

    #[test]
    fn with_no_early_censoring_it_is_the_plain_share_with_wilsons_interval() {
        for (lasted, expected) in
            [(0, [0.0, 0.0, 278.0]), (7, [700.0, 397.0, 892.0]), (10, [1000.0, 722.0, 1000.0])]
        {
            let observations: Vec<_> =
                (0..10).map(|run| if run < lasted { (99, Lasted) } else { (run / 2, Extinct) }).collect();
            assert_eq!(thousandths(curve(&observations).last), expected);
        }
    }

    #[test]
    fn a_run_that_is_cut_short_is_neither_an_extinction_nor_a_survivor() {
        let curve = curve(&[(1, Extinct), (2, CutShort), (3, CutShort), (3, Extinct), (9, Lasted)]);
        assert!((curve.last.share - 4.0 / 5.0 * 2.0 / 3.0).abs() < 1e-12);
        assert_eq!((curve.extinctions, curve.is_complete, curve.median_seconds()), (2, true, None));
    }

    #[test]
    fn one_extinction_does_not_stand_for_most_runs() {
        let curve = curve(&[(1, CutShort), (2, CutShort), (3, CutShort), (8, Extinct)]);
        assert_eq!((curve.extinctions, curve.is_complete, curve.median_seconds()), (1, false, None));
        assert_eq!(curve.last.share, 0.75);
        assert!(curve.steps.iter().all(|&(seconds, estimate)| seconds <= 3.0 && estimate.share == 1.0));
    }

    #[test]
    fn runs_that_were_cut_short_do_not_narrow_the_interval_at_the_end() {
        let alone = curve(&[(9, Lasted)]);
        let among_others = curve(&[(1, CutShort), (2, CutShort), (9, Lasted)]);
        assert_eq!(alone.last, among_others.last);
        assert!(!curve(&[(1, Extinct), (2, CutShort)]).is_complete);
    }
}
