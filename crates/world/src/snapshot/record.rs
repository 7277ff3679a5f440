//! Converting between live values and the records that store them.

use std::{collections::BTreeMap, sync::Arc};

/// The stored form of a live value. A record never changes once its format is released; its conversions follow the
/// live type.
pub trait Record: Sized {
    /// What it stores.
    type Live;

    /// The record of a live value.
    fn store(live: &Self::Live) -> Self;

    /// The live value. It may have come from any file, so its user still checks it.
    fn load(self) -> Self::Live;
}

macro_rules! stored_as_they_are {
    ($($type:ty),+) => {$(
        impl Record for $type {
            type Live = Self;

            #[inline]
            fn store(live: &Self) -> Self {
                Clone::clone(live)
            }

            #[inline]
            fn load(self) -> Self {
                self
            }
        }
    )+};
}

stored_as_they_are!(bool, u8, u16, u32, u64, i16, f32, String, Arc<str>);

impl<R: Record> Record for Option<R> {
    type Live = Option<R::Live>;

    #[inline]
    fn store(live: &Self::Live) -> Self {
        live.as_ref().map(R::store)
    }

    fn load(self) -> Self::Live {
        self.map(R::load)
    }
}

impl<R: Record, const N: usize> Record for [R; N] {
    type Live = [R::Live; N];

    #[inline]
    fn store(live: &Self::Live) -> Self {
        live.each_ref().map(R::store)
    }

    fn load(self) -> Self::Live {
        self.map(R::load)
    }
}

impl<R: Record> Record for Vec<R> {
    type Live = Vec<R::Live>;

    fn store(live: &Self::Live) -> Self {
        live.iter().map(R::store).collect()
    }

    fn load(self) -> Self::Live {
        self.into_iter().map(R::load).collect()
    }
}

impl<K: Clone + Ord, R: Record> Record for BTreeMap<K, R> {
    type Live = BTreeMap<K, R::Live>;

    fn store(live: &Self::Live) -> Self {
        live.iter().map(|(key, value)| (key.clone(), R::store(value))).collect()
    }

    fn load(self) -> Self::Live {
        self.into_iter().map(|(key, record)| (key, record.load())).collect()
    }
}

macro_rules! tuple_record {
    ($($record:ident $place:tt),+) => {
        impl<$($record: Record),+> Record for ($($record,)+) {
            type Live = ($($record::Live,)+);

            fn store(live: &Self::Live) -> Self {
                ($($record::store(&live.$place),)+)
            }

            fn load(self) -> Self::Live {
                ($(self.$place.load(),)+)
            }
        }
    };
}

tuple_record!(A 0, B 1);
tuple_record!(A 0, B 1, C 2);
tuple_record!(A 0, B 1, C 2, D 3);

/// Declares records whose fields or variants have the same names as those of their live types. If a live type changes,
/// this stops compiling: declare the record by hand as it was, with conversions of its own.
macro_rules! records {
    ($($visibility:vis struct $name:ident for $live:path { $($field:ident: $type:ty),+ $(,)? })+) => {$(
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        $visibility struct $name { $(pub(crate) $field: $type,)+ }

        impl $crate::snapshot::Record for $name {
            type Live = $live;

            #[inline]
            fn store(live: &$live) -> Self {
                Self { $($field: $crate::snapshot::Record::store(&live.$field),)+ }
            }

            fn load(self) -> $live {
                $live { $($field: $crate::snapshot::Record::load(self.$field),)+ }
            }
        }
    )+};
    ($($visibility:vis enum $name:ident for $live:path { $($variant:ident),+ $(,)? })+) => {$(
        #[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
        $visibility enum $name { $($variant,)+ }

        impl $crate::snapshot::Record for $name {
            type Live = $live;

            #[inline]
            fn store(live: &$live) -> Self {
                match live { $(Self::Live::$variant => Self::$variant,)+ }
            }

            fn load(self) -> $live {
                match self { $(Self::$variant => Self::Live::$variant,)+ }
            }
        }
    )+};
}

pub(super) use records;
