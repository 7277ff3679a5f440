//! Heritable traits. Each is a factor on a figure of the species, 1 for an average founder.

use ecotone_contract::Stream;

use crate::scenario::species::{Gene, GeneSettings};

/// A trait of 1 in fixed point.
const ONE: f32 = 8192.0;

#[derive(Clone, Copy)]
pub(crate) enum Trait {
    Speed,
    Vision,
    Desirability,
    Gestation,
    Urge,
    Growth,
}

impl Trait {
    pub const NAMES: [&str; 6] = ["speed", "vision", "desirability", "gestation", "urge", "growth"];
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Genome(pub [u16; 6]);

impl Genome {
    pub const AVERAGE: Self = Self([ONE as u16; 6]);

    /// The parents' mean, mutated as much up as down, and reflected at the bounds so that traits do not pile up there.
    pub fn of_child(mother: Self, father: Self, genes: &GeneSettings, random: &mut Stream) -> Self {
        let mother = mother.traits();
        let father = father.traits();
        let genes = genes.in_order();
        Self(std::array::from_fn(|index| {
            let Gene { mutation, bounds: [low, high], .. } = *genes[index];
            let drawn = (mother[index] + father[index]) / 2.0 + mutation * normal(random);
            let reflected = drawn + 2.0 * ((low - drawn).max(0.0) - (drawn - high).max(0.0));
            (reflected.clamp(low, high) * ONE).round_ties_even() as u16
        }))
    }

    /// With each trait that is out of its bounds moved to the nearer one.
    pub fn within(self, genes: &GeneSettings) -> Self {
        let genes = genes.in_order();
        Self(std::array::from_fn(|index| {
            let [low, high] = genes[index].bounds.map(|bound| (bound * ONE).round_ties_even() as u16);
            self.0[index].clamp(low, high)
        }))
    }

    #[inline]
    pub fn traits(self) -> [f32; 6] {
        self.0.map(|value| f32::from(value) / ONE)
    }

    /// What a trait multiplies its figure by.
    #[inline]
    pub fn factor(self, which: Trait, genes: &GeneSettings) -> f32 {
        1.0 + genes.in_order()[which as usize].effect * (f32::from(self.0[which as usize]) / ONE - 1.0)
    }

    /// What the traits together multiply upkeep by. Each cost rises with the square of its trait.
    #[inline]
    pub fn upkeep_factor(self, genes: &GeneSettings) -> f32 {
        let costs = self.traits().into_iter().zip(genes.in_order());
        costs.fold(1.0, |sum, (value, gene)| sum + gene.cost * (value * value - 1.0))
    }
}

/// A draw from the standard normal distribution, by the Box-Muller transform.
fn normal(random: &mut Stream) -> f32 {
    let radius = (-2.0 * libm::logf(1.0 - random.unit())).sqrt();
    radius * libm::cosf(std::f32::consts::TAU * random.unit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn children(genes: &GeneSettings) -> Vec<f64> {
        let child =
            |id| Genome::of_child(Genome::AVERAGE, Genome::AVERAGE, genes, &mut Stream::keyed(1, id, 0, 1));
        (0..40_000).map(|id| f64::from(child(id).traits()[0])).collect()
    }

    #[test]
    fn mutation_has_the_stated_spread_and_no_bias() {
        let speeds = children(&GeneSettings::default());
        let mean = speeds.iter().sum::<f64>() / 40_000.0;
        let spread = (speeds.iter().map(|speed| (speed - mean).powi(2)).sum::<f64>() / 40_000.0).sqrt();
        assert!((mean - 1.0).abs() < 0.0006, "{mean}");
        assert!((spread - 0.04).abs() < 0.0006, "{spread}");
    }

    #[test]
    fn traits_stay_inside_their_bounds_without_piling_up_on_them() {
        let speed = Gene { mutation: 0.125, bounds: [0.75, 1.25], ..Gene::default() };
        let speeds = children(&GeneSettings { speed, ..GeneSettings::default() });
        assert!(speeds.iter().all(|speed| (0.75..=1.25).contains(speed)));
        assert!(speeds.iter().filter(|&&speed| speed == 1.25).count() < 20);
    }
}
