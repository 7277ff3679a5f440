//! The built-in minds. They know only what a remote mind would.

mod instincts;
mod reactive;
mod wanderer;

pub(crate) use self::{reactive::Reactive, wanderer::Wanderer};
