//! The contract's enums and the wire's have the same numbers, so they convert by number.

use ecotone_contract::{ActionKind, Refusal, Status};

use crate::v1;

macro_rules! convert_by_number {
    ($ours:ty, $wire:ty) => {
        impl From<$ours> for $wire {
            fn from(value: $ours) -> Self {
                Self::try_from(i32::from(value.number())).unwrap_or_default()
            }
        }

        impl From<$wire> for $ours {
            fn from(value: $wire) -> Self {
                Self::from_number(value as u32).unwrap_or(Self::Unknown)
            }
        }
    };
}
convert_by_number!(ActionKind, v1::ActionKind);
convert_by_number!(Status, v1::OutcomeStatus);
convert_by_number!(Refusal, v1::Refusal);

#[cfg(test)]
mod tests {
    use super::*;

    /// The number 0 is `unknown` here and `UNSPECIFIED` on the wire.
    macro_rules! assert_same_values {
        ($ours:ty, $wire:ty, $prefix:literal) => {
            for number in 1..=u8::MAX {
                let ours = <$ours>::from_number(number.into())
                    .map(|value| format!("{}{}", $prefix, value.name().to_uppercase()));
                let wire = <$wire>::try_from(i32::from(number)).ok().map(|value| value.as_str_name());
                assert_eq!(ours.as_deref(), wire, "the contract and the .proto files differ at {number}");
            }
        };
    }

    #[test]
    fn the_contract_and_the_protocol_have_the_same_names_and_numbers() {
        assert_same_values!(ActionKind, v1::ActionKind, "ACTION_KIND_");
        assert_same_values!(Status, v1::OutcomeStatus, "OUTCOME_STATUS_");
        assert_same_values!(Refusal, v1::Refusal, "REFUSAL_");
    }
}
