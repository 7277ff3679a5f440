//! A series of any length, thinned to a fixed size without losing a peak or a trough.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sample {
    pub tick: u64,
    pub value: f64,
}

/// Divides time into equal bins, and keeps the lowest, the highest and the mean of each.
pub(super) struct TimeSeries {
    ticks_per_bin: u64,
    /// Only the bins that have samples.
    bins: Vec<Bin>,
    ends: Option<(Sample, Sample)>,
    /// The area under the straight lines that join the samples.
    area: f64,
    /// A value has been missing since the last sample.
    is_in_gap: bool,
    /// The ticks at which the line starts anew. A gap within one bin is too short to draw.
    restarts: Vec<u64>,
}

struct Bin {
    low: Sample,
    high: Sample,
    sum: f64,
    samples: f64,
}

impl TimeSeries {
    /// For samples over so many `ticks`, in about `bins` bins.
    pub fn new(ticks: u64, bins: u64) -> Self {
        Self {
            ticks_per_bin: ticks / bins + 1,
            bins: Vec::new(),
            ends: None,
            area: 0.0,
            is_in_gap: false,
            restarts: Vec::new(),
        }
    }

    /// Notes a sample that has no value.
    pub fn skip(&mut self) {
        self.is_in_gap = true;
    }

    /// Refuses a sample that is not later than the one before.
    pub fn add(&mut self, tick: u64, value: f64) -> Result<(), String> {
        let sample = Sample { tick, value };
        let (first, last) = self.ends.unwrap_or((sample, sample));
        if self.ends.is_some() && tick <= last.tick {
            return Err(format!(
                "tick {tick} follows tick {} in the same series; sort the rows by tick and remove repeats",
                last.tick
            ));
        }
        self.area += (tick - last.tick) as f64 * (value + last.value) / 2.0;
        self.ends = Some((first, sample));
        match self.bins.last_mut() {
            Some(bin) if last.tick / self.ticks_per_bin == tick / self.ticks_per_bin => {
                bin.low = lower(bin.low, sample);
                bin.high = higher(bin.high, sample);
                bin.sum += value;
                bin.samples += 1.0;
            }
            _ => {
                self.bins.push(Bin { low: sample, high: sample, sum: value, samples: 1.0 });
                if self.is_in_gap {
                    self.restarts.push(tick);
                }
            }
        }
        self.is_in_gap = false;
        Ok(())
    }

    pub fn first(&self) -> Option<Sample> {
        self.ends.map(|(first, _)| first)
    }

    pub fn last(&self) -> Option<Sample> {
        self.ends.map(|(_, last)| last)
    }

    /// The earliest of the lowest samples.
    pub fn trough(&self) -> Option<Sample> {
        self.bins.iter().map(|bin| bin.low).reduce(lower)
    }

    /// The earliest of the highest samples.
    pub fn peak(&self) -> Option<Sample> {
        self.bins.iter().map(|bin| bin.high).reduce(higher)
    }

    /// Weighted by time, since the last sample may follow a shorter interval than the others.
    pub fn mean(&self) -> Option<f64> {
        self.ends.map(|(first, last)| match last.tick - first.tick {
            0 => first.value,
            ticks => self.area / ticks as f64,
        })
    }

    /// The ends, and the lowest and highest sample of each bin, in order of time.
    pub fn line(&self) -> Vec<Sample> {
        self.between_ends(self.bins.iter().flat_map(|bin| [bin.low, bin.high]))
    }

    /// The line, in the pieces between its gaps.
    pub fn pieces(&self) -> Vec<Vec<Sample>> {
        let piece_of = |sample: &Sample| self.restarts.partition_point(|&tick| tick <= sample.tick);
        self.line().chunk_by(|one, next| piece_of(one) == piece_of(next)).map(Vec::from).collect()
    }

    /// The last sample, unless a value has been missing since.
    pub fn present(&self) -> Option<Sample> {
        self.last().filter(|_| !self.is_in_gap)
    }

    /// The line without its highs.
    pub fn floor(&self) -> Vec<Sample> {
        self.between_ends(self.bins.iter().map(|bin| bin.low))
    }

    /// The line without its lows.
    pub fn ceiling(&self) -> Vec<Sample> {
        self.between_ends(self.bins.iter().map(|bin| bin.high))
    }

    /// The mean of each bin. Series that were sampled at the same ticks have the same bins.
    pub fn means(&self) -> impl Iterator<Item = f64> {
        self.bins.iter().map(|bin| bin.sum / bin.samples)
    }

    fn between_ends(&self, middle: impl Iterator<Item = Sample>) -> Vec<Sample> {
        let mut samples: Vec<_> = middle.chain(self.first()).chain(self.last()).collect();
        samples.sort_by_key(|sample| sample.tick);
        samples.dedup();
        samples
    }
}

fn lower(earlier: Sample, later: Sample) -> Sample {
    if later.value < earlier.value { later } else { earlier }
}

fn higher(earlier: Sample, later: Sample) -> Sample {
    if later.value > earlier.value { later } else { earlier }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_ends_and_a_single_spike_or_dip() {
        let mut series = TimeSeries::new(100_000, 10);
        let odd = [(0, 49.0), (31_337, 900.0), (31_338, 1.0), (77_777, 60.0), (100_000, 51.0)];
        for tick in 0..=100_000 {
            let value = odd.iter().find(|(at, _)| *at == tick).map_or(50.0, |(_, value)| *value);
            series.add(tick, value).unwrap();
        }
        let line = series.line();
        assert!(line.len() <= 22);
        assert!(odd.iter().all(|&(tick, value)| line.contains(&Sample { tick, value })));
        assert_eq!((series.peak().unwrap().tick, series.trough().unwrap().tick), (31_337, 31_338));
    }

    #[test]
    fn the_mean_weighs_samples_by_time() {
        let mut series = TimeSeries::new(100, 10);
        for (tick, value) in [(0, 10.0), (99, 10.0), (100, 210.0)] {
            series.add(tick, value).unwrap();
        }
        assert_eq!(series.mean(), Some(11.0));
    }
}
