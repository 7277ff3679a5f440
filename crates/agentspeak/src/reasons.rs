//! Why a plan was chosen, and what an agent holds.

use std::fmt;

/// One event, and what became of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deliberation {
    /// Such as `+!drink(3,4)`.
    pub event: String,
    /// The plans that were tried, in order. Only the last can have been chosen.
    pub candidates: Vec<Candidate>,
    /// The variables of the chosen plan that have values, and those values.
    pub bindings: Vec<(String, String)>,
    /// The events of the plans under way in its intention, outermost first.
    pub stack: Vec<String>,
}

/// A plan that was tried.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its label or its trigger, and where it is written.
    pub plan: String,
    /// Why it was not chosen, unless it was.
    pub rejection: Option<String>,
}

/// An agent between two turns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MindState {
    /// The stored beliefs, with their annotations.
    pub beliefs: Vec<String>,
    /// The goals that it has adopted and not yet reached.
    pub desires: Vec<String>,
    /// In the order of their turns.
    pub intentions: Vec<Intention>,
}

/// One intention.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Intention {
    /// Each event and the plan that serves it, outermost first.
    pub stack: Vec<(String, String)>,
    /// What the intention waits for, in plain words, unless it can go on.
    pub waiting_for: Option<String>,
    /// Whether its action is the one under way.
    pub has_body: bool,
}

impl fmt::Display for Deliberation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.event)?;
        if !self.stack.is_empty() {
            write!(formatter, "\n  within {}", self.stack.join(" > "))?;
        }
        for Candidate { plan, rejection } in &self.candidates {
            match rejection {
                Some(why) => write!(formatter, "\n  rejected {plan}: {why}")?,
                None => write!(formatter, "\n  chose {plan}")?,
            }
        }
        for (index, (name, value)) in self.bindings.iter().enumerate() {
            write!(formatter, "{} {name} = {value}", if index == 0 { " with" } else { "," })?;
        }
        Ok(())
    }
}
