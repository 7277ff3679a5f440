//! Actions and goals that nothing would carry out, and what may have been meant.

use super::Program;
use crate::{
    Vocabulary, builtin,
    term::{Change, Kind, Term},
};

/// Unless the vocabulary has the action.
pub(super) fn warning_about(action: &Term, vocabulary: &Vocabulary) -> Option<String> {
    if let Some(call) = action.as_compound().filter(|call| call.head.kind == Kind::Unknown) {
        let (name, hint) = (&call.head.name, suggestion(&call.head.name, builtin::names()));
        return Some(format!("`{name}` is not a known internal action, so it will fail if it is run{hint}"));
    }
    let (name, arguments) = action.as_structure()?;
    let arities = || vocabulary.actions.iter().filter(|(known, _)| known == name).map(|&(_, arity)| arity);
    if arities().any(|arity| arity == arguments.len()) {
        return None;
    }
    let hint = match arities().next() {
        Some(arity) => format!("; it takes {arity}"),
        None => suggestion(name, vocabulary.actions.iter().map(|(known, _)| known.as_str())),
    };
    Some(format!("there is no action `{name}` with {} arguments{hint}", arguments.len()))
}

/// Unless some plan is for that goal, or for its failure.
pub(super) fn warning_about_goal(goal: &Term, program: &Program) -> Option<String> {
    let ((name, arguments), plans) = (goal.as_structure()?, &program.predicate(goal.literal()?.key()).plans);
    if [Change::Achieve, Change::AchieveFailed].iter().any(|&change| !plans[change as usize].is_empty()) {
        return None;
    }
    let achieving = program.plans.iter().filter(|plan| plan.change == Change::Achieve);
    let known =
        achieving.filter_map(|plan| Some(plan.trigger.as_structure()?.0)).filter(|&known| known != name);
    Some(format!("no plan is for `!{name}` with {} arguments{}", arguments.len(), suggestion(name, known)))
}

/// Empty unless one of `known` is a slip or two away.
fn suggestion<'a>(written: &str, known: impl Iterator<Item = &'a str>) -> String {
    let (written, most_slips) = (written.to_lowercase(), if written.len() < 7 { 1 } else { 2 });
    known
        .filter(|name| name.len().abs_diff(written.len()) <= most_slips)
        .map(|name| (strsim::osa_distance(&written, &name.to_lowercase()), name))
        .filter(|&(slips, _)| slips <= most_slips)
        .min()
        .map_or(String::new(), |(_, name)| format!("; did you mean `{name}`?"))
}
