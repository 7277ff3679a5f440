//! The needs that an animal feels, each from 0 (satisfied) to 1. Percepts, viewers and minds learn of them from here.

use super::{Body, Species};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Hunger,
    Thirst,
    Urge,
    Strain,
    Fatigue,
}

impl Need {
    /// In the order of their numbers, which is the order in a percept.
    pub const ALL: [Self; 5] = [Self::Hunger, Self::Thirst, Self::Urge, Self::Strain, Self::Fatigue];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hunger => "hunger",
            Self::Thirst => "thirst",
            Self::Urge => "urge",
            Self::Strain => "strain",
            Self::Fatigue => "fatigue",
        }
    }

    pub fn is_felt_by(self, species: &Species) -> bool {
        match self {
            Self::Hunger | Self::Thirst | Self::Urge => !species.is_boid(),
            Self::Strain => !species.is_boid() && !species.prey_links.is_empty(),
            Self::Fatigue => species.is_boid() || species.flies(),
        }
    }

    #[inline(always)]
    fn level(self, species: &Species, body: &Body) -> f32 {
        match self {
            Self::Hunger => species.hunger(body),
            Self::Thirst => body.thirst,
            Self::Urge => body.urge,
            Self::Strain => body.strain,
            Self::Fatigue => body.fatigue,
        }
    }
}

/// The levels of the needs that one animal feels, with no allocation.
pub(crate) struct NeedLevels {
    levels: [f32; Need::ALL.len()],
    count: usize,
}

impl NeedLevels {
    #[inline(always)]
    pub fn of(species: &Species, body: &Body) -> Self {
        let all = Need::ALL.map(|need| need.level(species, body));
        let mut levels = [0.0; Need::ALL.len()];
        for (level, &need) in levels.iter_mut().zip(&species.needs) {
            *level = all[need as usize];
        }
        Self { levels, count: species.needs.len() }
    }

    /// In the order of [`Species::needs`].
    #[inline(always)]
    pub fn as_slice(&self) -> &[f32] {
        &self.levels[..self.count]
    }
}
