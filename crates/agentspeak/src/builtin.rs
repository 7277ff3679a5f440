//! The names of the internal actions and functions.

use std::ops::RangeInclusive;

/// Defines an enum from lines of `Variant "name" arities,`, with a table to look names up in.
macro_rules! named {
    ($(#[$about:meta])* $enum:ident { $($variant:ident $name:literal $arities:expr,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $enum { $($variant,)* }

        impl $enum {
            pub const ALL: &[(&str, Self, RangeInclusive<usize>)] = &[$(($name, Self::$variant, $arities),)*];

            pub fn named(name: &str) -> Option<(Self, RangeInclusive<usize>)> {
                Self::ALL.iter().find(|(known, ..)| *known == name).map(|(_, which, arities)| (*which, arities.clone()))
            }
        }
    };
}

const ANY: usize = usize::MAX;

named! {
    /// An internal action that leaves the agent as it is, and so can be part of a condition.
    Query {
        Print ".print" 0..=ANY,
        PrintLine ".println" 0..=ANY,
        Fail ".fail" 0..=0,
        MyName ".my_name" 1..=1,
        AllNames ".all_names" 1..=1,
        Random ".random" 1..=2,
        IsAtom ".atom" 1..=1,
        IsNumber ".number" 1..=1,
        IsString ".string" 1..=1,
        IsList ".list" 1..=1,
        IsLiteral ".literal" 1..=1,
        IsStructure ".structure" 1..=1,
        IsGround ".ground" 1..=1,
        IsEmpty ".empty" 1..=1,
        Length ".length" 2..=2,
        Member ".member" 2..=2,
        Nth ".nth" 3..=3,
        Range ".range" 2..=4,
        Concat ".concat" 1..=ANY,
        Sort ".sort" 2..=2,
        Reverse ".reverse" 2..=2,
        Shuffle ".shuffle" 2..=2,
        Min ".min" 2..=2,
        Max ".max" 2..=2,
        Delete ".delete" 3..=4,
        Union ".union" 3..=3,
        Intersection ".intersection" 3..=3,
        Difference ".difference" 3..=3,
        Prefix ".prefix" 2..=2,
        Suffix ".suffix" 2..=2,
        Sublist ".sublist" 2..=2,
        Substring ".substring" 2..=3,
        UpperCase ".upper_case" 2..=2,
        LowerCase ".lower_case" 2..=2,
        TermToString ".term2string" 2..=2,
        AddAnnotation ".add_annot" 3..=3,
        Eval ".eval" 2..=2,
        FindAll ".findall" 3..=3,
        SetOf ".setof" 3..=3,
        Count ".count" 2..=2,
        Desire ".desire" 1..=1,
        Intend ".intend" 1..=1,
    }
}

named! {
    /// An internal action that changes the agent, and so can only be a statement.
    Effect {
        Abolish ".abolish" 1..=1,
        Send ".send" 3..=5,
        Broadcast ".broadcast" 2..=2,
        Wait ".wait" 1..=3,
        Suspend ".suspend" 0..=1,
        Resume ".resume" 1..=1,
        DropIntention ".drop_intention" 0..=1,
        DropDesire ".drop_desire" 1..=1,
        DropEvent ".drop_event" 1..=1,
        DropAllIntentions ".drop_all_intentions" 0..=0,
        DropAllDesires ".drop_all_desires" 0..=0,
        DropAllEvents ".drop_all_events" 0..=0,
        SucceedGoal ".succeed_goal" 1..=1,
        FailGoal ".fail_goal" 1..=1,
        Stop ".stopMAS" 0..=0,
    }
}

named! {
    /// An arithmetic function.
    Function {
        Abs "math.abs" 1..=1,
        Sign "math.signum" 1..=1,
        Ceiling "math.ceil" 1..=1,
        Floor "math.floor" 1..=1,
        Round "math.round" 1..=1,
        SquareRoot "math.sqrt" 1..=1,
        Exp "math.exp" 1..=1,
        Log "math.log" 1..=1,
        Sin "math.sin" 1..=1,
        Cos "math.cos" 1..=1,
        Tan "math.tan" 1..=1,
        ArcSin "math.asin" 1..=1,
        ArcCos "math.acos" 1..=1,
        ArcTan "math.atan" 1..=1,
        ArcTan2 "math.atan2" 2..=2,
        Hypot "math.hypot" 2..=2,
        Pi "math.pi" 0..=0,
        E "math.e" 0..=0,
        Random "math.random" 0..=1,
        Min "math.min" 1..=2,
        Max "math.max" 1..=2,
        Sum "math.sum" 1..=1,
        Average "math.average" 1..=1,
        Mean "math.mean" 1..=1,
        Median "math.median" 1..=1,
        Deviation "math.std_dev" 1..=1,
        Length ".length" 1..=1,
        Count ".count" 1..=1,
    }
}

/// The names of all queries, effects and functions.
pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    let queries = Query::ALL.iter().map(|entry| entry.0);
    let effects = Effect::ALL.iter().map(|entry| entry.0);
    queries.chain(effects).chain(Function::ALL.iter().map(|entry| entry.0))
}

/// What Jason has and this interpreter refuses. A name that ends in `_` or `.` stands for all that start with it.
pub(crate) const UNSUPPORTED: &[&str] = &[
    ".add_plan",
    ".remove_plan",
    ".plan_label",
    ".relevant_",
    ".list_",
    ".asserta",
    ".assertz",
    ".belief",
    ".include",
    ".create_agent",
    ".kill_agent",
    ".save_agent",
    ".clone",
    ".df_",
    ".at",
    ".date",
    ".time",
    ".nano_time",
    "system.time",
    ".perceive",
    ".intention",
    ".current_intention",
    ".suspended",
    ".drop_future_intention",
    ".done",
    ".signal",
    ".namespace",
    ".namespace_",
    ".add_nested_source",
    ".remove_source_annot",
    ".set_random_seed",
    ".puts",
    ".printf",
    ".log",
    ".replace",
    ".type",
    ".map.",
    ".set.",
    ".queue.",
];

pub(crate) const UNSUPPORTED_PERFORMATIVES: [&str; 3] = ["tellHow", "untellHow", "askHow"];

pub(crate) fn is_unsupported(name: &str) -> bool {
    UNSUPPORTED
        .iter()
        .any(|&known| if known.ends_with(['_', '.']) { name.starts_with(known) } else { name == known })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_names_all_that_is_supported_and_all_that_is_not() {
        let manual =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/agentspeak.md"))
                .unwrap();
        for name in names().chain(UNSUPPORTED.iter().copied()).chain(UNSUPPORTED_PERFORMATIVES) {
            assert!(["`", "(", "*"].iter().any(|end| manual.contains(&format!("`{name}{end}"))), "{name}");
        }
    }
}
