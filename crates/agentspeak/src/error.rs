//! Errors at run time. Those in a source are `Diagnostic`s.

/// Why a query or a statement could not be finished.
#[derive(Debug)]
pub(crate) enum EvalError {
    /// A mistake in the program, which fails the plan.
    Mistake(Box<str>),
    /// A limit was reached, which drops the intention.
    Limit(Box<str>),
    /// A limit was reached while the intention had no plan. Holds what was dropped, and why.
    LimitBetweenPlans(Box<(String, Box<str>)>),
}

pub(crate) type EvalResult<T> = Result<T, EvalError>;

#[cold]
pub(crate) fn mistake<T>(what: impl Into<Box<str>>) -> EvalResult<T> {
    Err(EvalError::Mistake(what.into()))
}

#[cold]
pub(crate) fn over_limit<T>(limit: impl std::fmt::Display, of_what: &str) -> EvalResult<T> {
    Err(EvalError::Limit(format!("it reached the limit of {limit} {of_what}").into()))
}
