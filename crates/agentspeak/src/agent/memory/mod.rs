//! An agent as bytes, and back.
//!
//! A blob is the version, the program's fingerprint, a table of all terms, and then the agent, which names terms by
//! their place in the table. [`pack`] is the layout. Whatever can be worked out is left out, so that it cannot lie.

mod bytes;
mod pack;
mod term_table;
mod unpack;

use crate::term::Change;

/// It must rise with any change to the layout, or to how plans are compiled into steps and variables.
const VERSION: u8 = 1;

/// The place of each is its code.
const CHANGES: [Change; Change::COUNT] = [
    Change::Believed,
    Change::Forgotten,
    Change::Achieve,
    Change::AchieveFailed,
    Change::Test,
    Change::TestFailed,
];

/// The codes of what an intention is doing.
mod doing {
    pub const READY: u8 = 0;
    pub const ACTING: u8 = 1;
    pub const AWAITING_TIME: u8 = 2;
    pub const AWAITING_EVENT: u8 = 3;
    pub const AWAITING_CONDITION: u8 = 4;
    pub const AWAITING_REPLY: u8 = 5;
}
