//! `[hypercube]`: Latin hypercube samples. Each range is cut into as many strata as there are samples, and each
//! stratum gets one.

use ecotone_contract::Stream;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    BaseScenario, Factor, FactorRow, MAX_KEYS, MAX_SETS,
    grid::rounded,
    source::{PlanEntry, PlanSource},
};
use crate::{LabError, sweep::Value};

/// What one setting is drawn from.
enum Domain {
    /// Both ends are in it.
    Whole(f64, f64),
    Decimal(f64, f64),
    Choice(Vec<Value>),
}

pub(super) fn factor(source: &PlanSource, base: &BaseScenario) -> Result<Option<Factor>, LabError> {
    let mut entries = source.entries("hypercube", |_, _| false)?;
    let Some(table) = source.get("hypercube")? else { return Ok(None) };
    let mut take =
        |key: &str| entries.iter().position(|entry| entry.key == key).map(|index| entries.remove(index));
    let seed = take("seed").map_or(Ok(1), |seed| seed.whole())?;
    let samples =
        take("samples").ok_or_else(|| table.error("needs `samples`, the number of sets to draw"))?;
    let batches = samples.list().unwrap_or(vec![samples.clone()]);
    let batches = batches.iter().map(PlanEntry::whole).collect::<Result<Vec<_>, _>>()?;
    if !(1..=MAX_SETS as u128).contains(&batches.iter().map(|&size| u128::from(size)).sum()) {
        return Err(samples.error(format!("must come to between 1 and {MAX_SETS}")));
    } else if !(1..=MAX_KEYS).contains(&entries.len()) {
        return Err(
            table.error(format!("needs 1 to {MAX_KEYS} ranges, such as \"species.fox.count\" = [20, 200]"))
        );
    }

    let mut rows: Vec<_> =
        (0..batches.iter().sum()).map(|_| FactorRow { values: Vec::new(), origin: None }).collect();
    for entry in &entries {
        let domain = Domain::of(entry, base)?;
        // Each key and each batch has a stream of its own, so adding one leaves the others as they were.
        let column = (0..).zip(&batches).flat_map(|(batch, &size)| {
            let shares = shares(size as u32, Stream::keyed(seed, xxh3_64(entry.key.as_bytes()), batch, 0));
            shares.into_iter().map(move |share| (share, size))
        });
        for (row, (share, size)) in rows.iter_mut().zip(column) {
            row.values.push(Some(domain.at(share, size).map_err(|problem| entry.error(problem))?));
        }
    }
    Ok(Some(Factor {
        keys: entries.into_iter().map(|entry| (entry.key, entry.location)).collect(),
        rows,
        is_grid_axis: false,
    }))
}

/// One number in each of `size` equal parts of 0 to 1, in a random order.
fn shares(size: u32, mut stream: Stream) -> Vec<f64> {
    // Clear of the borders, which rounding could otherwise cross.
    let within = |stratum| (f64::from(stratum) + f64::from(stream.between(0.01, 0.99))) / f64::from(size);
    let mut shares: Vec<_> = (0..size).map(within).collect();
    for last in (1..size).rev() {
        shares.swap(last as usize, stream.below(last + 1) as usize);
    }
    shares
}

impl Domain {
    fn of(entry: &PlanEntry, base: &BaseScenario) -> Result<Self, LabError> {
        let values: Vec<_> = entry.list().unwrap_or_default().into_iter().map(|item| item.value).collect();
        match values.iter().filter_map(Value::number).collect::<Vec<_>>()[..] {
            [] if !values.is_empty() => Ok(Self::Choice(values)),
            [low, high] if values.len() == 2 && low < high => {
                if !base.is_whole(&entry.key, &values[0]) {
                    Ok(Self::Decimal(low, high))
                } else if low.fract() == 0.0 && high.fract() == 0.0 {
                    Ok(Self::Whole(low, high))
                } else {
                    Err(entry.error("is a whole number, and so must the ends of its range be"))
                }
            }
            _ => Err(entry.error(
                "must be [LOW, HIGH] with the lower number first, or a list of values that are not numbers",
            )),
        }
    }

    fn at(&self, share: f64, strata: u64) -> Result<Value, String> {
        match *self {
            Self::Whole(low, high) => rounded((low + share * (high - low + 1.0)).floor(), 0),
            Self::Decimal(low, high) => {
                // As few digits as still tell a hundred values apart in a stratum.
                let grain = (high - low) / strata as f64 / 100.0;
                let mut decimals = 0;
                let mut unit = 1.0;
                while unit > grain && decimals < 30 {
                    decimals += 1;
                    unit /= 10.0;
                }
                rounded(low + share * (high - low), decimals)
            }
            Self::Choice(ref values) => Ok(values[(share * values.len() as f64) as usize].clone()),
        }
    }
}
