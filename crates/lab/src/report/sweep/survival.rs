//! The Kaplan–Meier estimate of how many populations last, with Wilson's 95% intervals.

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

/// What became of one species in one run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fate {
    /// When it died out, or was last seen.
    pub seconds: f64,
    pub end: End,
}

/// In the order in which they count at one moment.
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

pub(super) struct Curve {
    /// At 0, at each extinction, and at the last moment seen.
    pub steps: Vec<(f64, Estimate)>,
    pub last: Estimate,
    pub runs: usize,
    pub extinctions: usize,
    /// If not, the last runs or most runs were cut short, and fewer than `last` might have lasted.
    pub is_complete: bool,
}

impl Curve {
    /// There is none without runs.
    pub fn of(fates: impl IntoIterator<Item = Fate>) -> Option<Self> {
        let mut fates: Vec<_> = fates.into_iter().collect();
        fates.sort_by(|one, other| one.seconds.total_cmp(&other.seconds).then(one.end.cmp(&other.end)));
        let runs = fates.len();
        let extinctions = fates.iter().filter(|fate| fate.end == End::Extinct).count();
        fates.truncate(telling(&fates));
        let latest = *fates.last()?;
        let (mut share, mut greenwood) = (1.0, 0.0);
        let mut steps = vec![(0.0, Estimate::wilson(1.0, runs as f64))];
        for (gone, fate) in fates.iter().enumerate().filter(|(_, fate)| fate.end == End::Extinct) {
            let at_risk = (runs - gone) as f64;
            share *= 1.0 - 1.0 / at_risk;
            greenwood += 1.0 / (at_risk * (at_risk - 1.0));
            // The number of uncensored runs that would be as precise. With no censoring it is their number.
            let effective =
                if share > 0.0 { (1.0 - share) / (share * greenwood) } else { steps.len() as f64 };
            steps.push((fate.seconds, Estimate::wilson(share, effective)));
        }
        let mut last = steps[steps.len() - 1].1;
        // Runs that were cut short after the last extinction say nothing of the end.
        let lasted = fates.iter().filter(|fate| fate.end == End::Lasted).count();
        if lasted > 0 {
            last.low = last.low.min(Estimate::wilson(share, lasted as f64 / share).low);
        }
        steps.push((latest.seconds, last));
        if fates.len() < runs {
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

/// How many of these, in order of time, the curve is drawn through. Once most runs have been cut short, one more
/// extinction would stand for them all, and could take the curve to none. So it ends there, if there is one.
fn telling(fates: &[Fate]) -> usize {
    let mut cut_short = (0..fates.len()).filter(|&place| fates[place].end == End::CutShort);
    match cut_short.nth(fates.len() / 2) {
        Some(place) if fates[place..].iter().any(|fate| fate.end == End::Extinct) => place + 1,
        _ => fates.len(),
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

    fn curve(fates: &[(u32, End)]) -> Curve {
        Curve::of(fates.iter().map(|&(seconds, end)| Fate { seconds: seconds.into(), end })).unwrap()
    }

    fn thousandths(Estimate { share, low, high }: Estimate) -> [f64; 3] {
        [share, low, high].map(|number| (number * 1000.0).round())
    }

    #[test]
    fn with_no_early_censoring_it_is_the_plain_share_with_wilsons_interval() {
        for (lasted, expected) in
            [(0, [0.0, 0.0, 278.0]), (7, [700.0, 397.0, 892.0]), (10, [1000.0, 722.0, 1000.0])]
        {
            let fates: Vec<_> =
                (0..10).map(|run| if run < lasted { (99, Lasted) } else { (run / 2, Extinct) }).collect();
            assert_eq!(thousandths(curve(&fates).last), expected);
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
        let (alone, among_others) =
            (curve(&[(9, Lasted)]), curve(&[(1, CutShort), (2, CutShort), (9, Lasted)]));
        assert_eq!(alone.last, among_others.last);
        assert!(!curve(&[(1, Extinct), (2, CutShort)]).is_complete);
    }
}
