//! Guesses which name a mistyped one was meant to be.

/// The share of letters that two names must have in common.
const MIN_LIKENESS: f64 = 0.6;
/// In bytes. Comparing takes memory in proportion to both lengths, and nothing longer is a slip of the hand.
const MAX_NAME_BYTES: usize = 100;

/// The known name that is most like the written one, in any letter case, if any is near enough.
pub fn closest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > MAX_NAME_BYTES {
        return None;
    }
    let written = written.to_lowercase();
    known
        .into_iter()
        .filter(|name| name.len() <= MAX_NAME_BYTES)
        .map(|name| (name, strsim::normalized_damerau_levenshtein(&written, &name.to_lowercase())))
        .filter(|&(_, likeness)| likeness >= MIN_LIKENESS)
        .max_by(|(_, one), (_, other)| one.total_cmp(other))
        .map(|(name, _)| name)
}

/// The end of a message that suggests the [`closest`] name, or nothing.
pub(crate) fn suggestion<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest(written, known).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
