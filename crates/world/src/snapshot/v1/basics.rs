//! The small values that other records are made of.

use ecotone_contract as contract;
use serde::{Deserialize, Serialize};

use crate::{
    kernel,
    land::terrain,
    snapshot::{self, Record, records},
};

records! {
    pub struct Vector for contract::Vector { x: f32, y: f32, z: f32 }
    pub struct Control for kernel::Control { controller: u32, every_ticks: u32 }
    pub(crate) struct Tile for terrain::Tile { x: i16, z: i16 }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AgentId(u64);

impl Record for AgentId {
    type Live = contract::AgentId;

    #[inline]
    fn store(live: &Self::Live) -> Self {
        Self(live.0)
    }

    #[inline]
    fn load(self) -> Self::Live {
        contract::AgentId(self.0)
    }
}

/// Declares records for enums that are stored by their numbers. The protocol has the same numbers, so they never
/// change, and a new variant needs nothing here.
macro_rules! stored_by_number {
    ($($name:ident),+) => {$(
        #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        #[serde(try_from = "u32", into = "u32")]
        pub struct $name(contract::$name);

        impl From<$name> for u32 {
            #[inline]
            fn from(record: $name) -> Self {
                record.0.number().into()
            }
        }

        impl TryFrom<u32> for $name {
            type Error = &'static str;

            #[inline]
            fn try_from(number: u32) -> Result<Self, Self::Error> {
                contract::$name::from_number(number).map(Self).ok_or("an unknown number")
            }
        }

        impl Record for $name {
            type Live = contract::$name;

            #[inline]
            fn store(live: &Self::Live) -> Self {
                Self(*live)
            }

            #[inline]
            fn load(self) -> Self::Live {
                self.0
            }
        }
    )+};
}

stored_by_number!(ActionKind, Status, Refusal);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Outcome {
    action_id: u32,
    kind: ActionKind,
    status: Status,
}

impl Record for Outcome {
    type Live = contract::Outcome;

    #[inline]
    fn store(live: &Self::Live) -> Self {
        Self { action_id: live.action_id, kind: ActionKind(live.kind), status: Status(live.status) }
    }

    fn load(self) -> Self::Live {
        contract::Outcome::new(self.action_id, self.kind.0, self.status.0)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StateHash(u64);

impl Record for StateHash {
    type Live = snapshot::StateHash;

    fn store(live: &Self::Live) -> Self {
        Self(live.0)
    }

    fn load(self) -> Self::Live {
        snapshot::StateHash(self.0)
    }
}
