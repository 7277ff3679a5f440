//! Reads `OTEL_*` variables. As the specification asks, a value that cannot be used gets a warning, and counts as not
//! set.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::RangeInclusive;

use percent_encoding::percent_decode_str;

pub struct Environment<'a> {
    lookup: &'a dyn Fn(&str) -> Option<String>,
    warnings: RefCell<Vec<String>>,
}

/// A variable that is set, and not empty.
pub struct Variable {
    pub name: String,
    pub value: String,
}

impl<'a> Environment<'a> {
    pub fn new(lookup: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { lookup, warnings: RefCell::default() }
    }

    pub fn get(&self, name: &str) -> Option<Variable> {
        let value = (self.lookup)(name)?.trim().to_owned();
        if value.is_empty() { None } else { Some(Variable { name: name.to_owned(), value }) }
    }

    /// The variables that give an exporter's setting: first the one for traces, and then the one for all signals.
    pub fn otlp(&self, setting: &str) -> impl Iterator<Item = Variable> + use<> {
        let names = [format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"), format!("OTEL_EXPORTER_OTLP_{setting}")];
        names.map(|name| self.get(&name)).into_iter().flatten()
    }

    pub fn is_true(&self, variable: Option<Variable>) -> bool {
        let Some(variable) = variable else { return false };
        if !variable.is("true") && !variable.is("false") {
            self.ignore(&variable, "true or false");
        }
        variable.is("true")
    }

    pub fn whole(&self, variable: &Variable, range: RangeInclusive<u32>) -> Option<u32> {
        let whole = variable.value.parse().ok().filter(|whole| range.contains(whole));
        if whole.is_none() {
            self.ignore(variable, &format!("a whole number from {} to {}", range.start(), range.end()));
        }
        whole
    }

    /// Warns that a value is ignored. The warning quotes the value, so do not use this for one that may hold a secret.
    pub fn ignore(&self, variable: &Variable, expected: &str) {
        self.warn(format!("{}: `{}` is not {expected}, so it is ignored", variable.name, variable.value));
    }

    pub fn warn(&self, warning: String) {
        self.warnings.borrow_mut().push(warning);
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }
}

impl Variable {
    pub fn is(&self, word: &str) -> bool {
        self.value.eq_ignore_ascii_case(word)
    }

    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.value.split(',').map(str::trim).filter(|item| !item.is_empty())
    }

    /// Each item's key and value, percent-decoded. `None` for an item that is not `KEY=VALUE`.
    pub fn pairs(&self) -> impl Iterator<Item = Option<(String, String)>> {
        let decode = |text: &str| percent_decode_str(text.trim()).decode_utf8().ok().map(Cow::into_owned);
        self.items().map(move |item| {
            let (key, value) = item.split_once('=').filter(|(key, _)| !key.is_empty())?;
            decode(key).zip(decode(value))
        })
    }
}
