//! `[vary]`: the values of one setting, as a list or a range.

use toml::{Table, Value as Toml, de::DeTable};

use super::{Factor, FactorRow, KEYS, MAX_SETS, source::PlanEntry};
use crate::{LabError, sweep::Value};

const RANGE_KEYS: [&str; 3] = ["from", "to", "step"];

/// No setting has any of a range's keys.
pub(super) fn is_range(table: &DeTable) -> bool {
    RANGE_KEYS.iter().any(|&key| table.contains_key(key))
}

pub(super) fn factor(entry: &PlanEntry) -> Result<Factor, LabError> {
    let values = match &entry.value.0 {
        _ if KEYS.contains(&&*entry.key) => {
            return Err(entry.error("belongs to the plan, and cannot vary; move it above [vary]"));
        }
        Toml::Array(values) if values.is_empty() => return Err(entry.error("has no values")),
        Toml::Array(values) => values.iter().cloned().map(Value).collect(),
        Toml::Table(table) => range(table).map_err(|problem| entry.error(problem))?,
        _ => vec![entry.value.clone()],
    };
    Ok(Factor {
        is_grid_axis: true,
        keys: vec![(entry.key.clone(), entry.location.clone())],
        rows: values.into_iter().map(|value| FactorRow { values: vec![Some(value)], origin: None }).collect(),
    })
}

fn range(table: &Table) -> Result<Vec<Value>, String> {
    let numbers = RANGE_KEYS.map(|key| Value(table.get(key)?.clone()).number());
    let ([Some(from), Some(to), Some(step)], 3) = (numbers, table.len()) else {
        return Err("must be a list, or a range such as { from = 10, to = 50, step = 5 }".into());
    };
    // The margin keeps a last value that rounding would put just beyond the end.
    let steps = ((to - from) / step + 1e-9).floor();
    if step == 0.0 || steps < 0.0 {
        return Err(format!("never gets from {from} to {to} in steps of {step}"));
    } else if steps >= MAX_SETS as f64 {
        return Err(format!("has more than the {MAX_SETS} values that a sweep can have; take larger steps"));
    }
    // So that the third step of 0.1 is the 0.3 that a list would have, and gives the same id.
    let decimals = |number: f64| number.to_string().split_once('.').map_or(0, |(_, digits)| digits.len());
    let decimals = decimals(from).max(decimals(step));
    (0..=steps as u32).map(|count| rounded(from + f64::from(count) * step, decimals)).collect()
}

pub(super) fn rounded(number: f64, decimals: usize) -> Result<Value, String> {
    Value::new(Toml::Float(format!("{number:.decimals$}").parse().unwrap_or(number)))
}
