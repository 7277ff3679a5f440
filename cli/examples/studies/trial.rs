//! One run, and the figures that are taken from it. Level 0 is the plants, and the species follow.

use anyhow::Result;
use ecotone_agent_runtime::Minds;
use ecotone_flock::Backend;
use ecotone_world::{Cause, Scenario, World};

const SAMPLE_SECONDS: u64 = 10;
/// A level has lasted if it ends with so many, and has had a birth within the shortest lifespan.
const VIABLE: f64 = 10.0;
const MIN_LIFESPAN: u64 = 1600;

pub struct Trial {
    pub names: Vec<String>,
    /// For each level, every [`SAMPLE_SECONDS`].
    counts: Vec<Vec<f64>>,
    bred_lately: Vec<bool>,
    /// For each species and each cause.
    deaths: Vec<Vec<u64>>,
    /// For each species, the mean age of those that died of age.
    pub lifespans: Vec<f64>,
    /// The first species' mean at the end.
    pub vision: f64,
}

impl Trial {
    pub fn run(scenario: &str, changes: &[&str], seed: u64, seconds: u64) -> Result<Self> {
        let changes: Vec<_> = changes.iter().map(|&change| change.into()).collect();
        let mut world = World::new(&Scenario::load(scenario, &changes)?.with_seed(seed), Backend::Cpu)?;
        let info = world.info();
        let host = Minds::built_in().host(&info)?;
        let arrivals = |world: &World| -> Vec<u64> {
            std::iter::once(world.ledger().sprouted)
                .chain(info.species.iter().map(|species| world.born(species.id)))
                .collect()
        };
        let mut counts = vec![Vec::new(); info.species.len() + 1];
        let mut ages = vec![0.0; info.species.len()];
        let mut earlier = arrivals(&world);
        for second in (0..seconds).step_by(SAMPLE_SECONDS as usize) {
            if second + MIN_LIFESPAN < seconds + SAMPLE_SECONDS {
                earlier = arrivals(&world);
            }
            for _ in 0..info.ticks_in(SAMPLE_SECONDS as f64) {
                world.advance(&host)?;
                let aged = world.deaths().iter().filter(|death| death.cause == Cause::Age);
                for death in aged {
                    ages[usize::from(death.species)] += f64::from(death.age_seconds);
                }
            }
            let census = world.census();
            let levels = std::iter::once(census.plants).chain(census.animals);
            for (counts, count) in counts.iter_mut().zip(levels) {
                counts.push(count as f64);
            }
        }
        eprintln!("{scenario} {changes:?}, seed {seed}: {:?}", world.census());
        let vision = info.species[0].traits.iter().position(|name| name == "vision").unwrap_or_default();
        let visions: Vec<_> = world.specimens(0).map(|one| f64::from(one.traits()[vision])).collect();
        Ok(Self {
            names: std::iter::once("plant".into())
                .chain(info.species.iter().map(|species| species.name.clone()))
                .collect(),
            counts,
            bred_lately: arrivals(&world).into_iter().zip(earlier).map(|(now, then)| now > then).collect(),
            deaths: info
                .species
                .iter()
                .map(|one| Cause::ALL.iter().map(|&cause| world.dead(one.id, cause)).collect())
                .collect(),
            lifespans: (0..)
                .zip(ages)
                .map(|(species, sum)| sum / world.dead(species, Cause::Age) as f64)
                .collect(),
            vision: mean_and_error(&visions).0,
        })
    }

    pub fn lasted(&self, level: usize) -> bool {
        self.counts[level].last().is_some_and(|&count| count >= VIABLE) && self.bred_lately[level]
    }

    pub fn dead(&self, level: usize, cause: Cause) -> f64 {
        self.deaths[level - 1][cause as usize] as f64
    }

    pub fn all_lasted(&self) -> bool {
        (0..self.names.len()).all(|level| self.lasted(level))
    }

    /// The counts after the first tenth of the run, which the founders shape.
    fn settled(&self, level: usize) -> &[f64] {
        &self.counts[level][self.counts[level].len() / 10..]
    }

    /// The trough, the mean and the peak.
    pub fn range(&self, level: usize) -> [f64; 3] {
        let counts = self.settled(level);
        [
            counts.iter().copied().fold(f64::MAX, f64::min),
            mean_and_error(counts).0,
            counts.iter().copied().fold(0.0, f64::max),
        ]
    }

    /// The second at which none was left.
    pub fn extinction(&self, level: usize) -> Option<f64> {
        self.counts[level]
            .iter()
            .position(|&count| count == 0.0)
            .map(|sample| ((sample as u64 + 1) * SAMPLE_SECONDS) as f64)
    }

    /// The lag in seconds, and the height, of the highest autocorrelation after the first that is negative.
    pub fn cycle(&self, level: usize) -> [f64; 2] {
        let counts = self.settled(level);
        let mean = self.range(level)[1];
        let covariance =
            |lag: usize| counts.iter().zip(&counts[lag..]).map(|(a, b)| (a - mean) * (b - mean)).sum::<f64>();
        let correlations = (1..counts.len() / 4)
            .map(|lag| [(lag as u64 * SAMPLE_SECONDS) as f64, covariance(lag) / covariance(0)]);
        correlations
            .skip_while(|&[_, correlation]| correlation > 0.0)
            .max_by(|a, b| a[1].total_cmp(&b[1]))
            .unwrap_or_default()
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    if values.is_empty() {
        f64::NAN
    } else {
        (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
    }
}

/// The mean and its standard error.
pub fn mean_and_error(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt())
}
