//! Telling a misspelt instinct from one that is the user's own.

use std::collections::BTreeSet;

use ecotone_agentspeak::{Program, Term};
use ecotone_contract::SpeciesInfo;

use crate::bdi;

/// A key that is this similar to a built-in one, as with one typo in eight letters, is refused.
const REFUSED_SIMILARITY: f64 = 0.87;
/// A key that is this similar to another may be a typo, and gets a warning.
const WARNED_SIMILARITY: f64 = 0.7;
/// Comparing two keys takes memory in proportion to both lengths.
const MAX_KEY_BYTES: usize = 100;

/// `program` is the mind that is being made, if that is in AgentSpeak.
pub(super) fn check_spelling(
    species: &SpeciesInfo,
    built_in: &[&str],
    program: Option<&Program>,
) -> Result<(), String> {
    let mut keys: Vec<_> = species.instincts.keys().map(String::as_str).collect();
    keys.retain(|key| !built_in.contains(key) && key.len() <= MAX_KEY_BYTES);
    if keys.is_empty() {
        return Ok(());
    }
    // A key may be for the scenario's own program, even while another mind drives the species.
    let scenario_program = bdi::scenario_sources(species).and_then(|sources| bdi::compile(sources).ok());
    let used = UsedNames::of(program.into_iter().chain(&scenario_program));
    keys.retain(|key| !used.instincts.contains(key));

    // A key that stands beside the one that it resembles was not meant to be that one.
    let mut unset: Vec<_> = built_in.iter().chain(&used.instincts).copied().collect();
    unset.retain(|&name| !species.instincts.contains_key(name) && name.len() <= MAX_KEY_BYTES);
    for key in keys {
        let candidates = unset.iter().map(|&name| (name, similarity(key, name)));
        let Some((meant, similarity)) = candidates.max_by(|one, other| one.1.total_cmp(&other.1)) else {
            continue;
        };
        let is_own = used.all.contains(key) || key.ends_with(char::is_numeric);
        if similarity >= REFUSED_SIMILARITY && built_in.contains(&meant) && !is_own {
            return Err(format!(
                "unknown key `instincts.{key}`; did you mean `{meant}`? An instinct of your own needs a name that \
                 is less like that"
            ));
        }
        if similarity >= WARNED_SIMILARITY {
            tracing::warn!(
                "`species.{}.instincts.{key}` is taken as your own; did you mean `{meant}`?",
                species.name
            );
        }
    }
    Ok(())
}

/// The names in compiled programs.
#[derive(Default)]
struct UsedNames<'a> {
    /// Those in queries such as `instinct(boldness, B)`.
    instincts: BTreeSet<&'a str>,
    /// Of every atom and structure, since a name can also reach such a query through a variable.
    all: BTreeSet<&'a str>,
}

impl<'a> UsedNames<'a> {
    fn of(programs: impl Iterator<Item = &'a Program>) -> Self {
        let mut used = Self::default();
        for (name, arguments) in programs.flat_map(Program::terms).filter_map(Term::as_structure) {
            used.all.insert(name);
            if let ("instinct", [key, _]) = (name, arguments)
                && let Some((key, [])) = key.as_structure()
            {
                used.instincts.insert(key);
            }
        }
        used
    }
}

/// From 0 to 1, in any letter case and however words are joined.
fn similarity(one: &str, other: &str) -> f64 {
    let [one, other] = [one, other].map(|name| name.to_lowercase().replace('-', "_"));
    strsim::normalized_damerau_levenshtein(&one, &other)
}

#[cfg(test)]
mod tests {
    use ecotone_agentspeak::Sources;

    use super::*;

    fn accepts(key: &str, text: &str) -> bool {
        let mut species = SpeciesInfo::default();
        species.instincts.insert(key.into(), 1.0);
        let program = bdi::compile(Sources::of("mind.asl", text)).unwrap();
        check_spelling(&species, &["appetite"], Some(&program)).is_ok()
    }

    #[test]
    fn a_key_that_the_program_uses_anywhere_is_its_own() {
        let programs = [
            "keen :- instinct(apetite, A) & A > 0.",
            "+!eat : not instinct( apetite , 0) <- true.",
            "+!eat <- if (true) { ?instinct(apetite, A); .print(A) }.",
            "keys([boldness, apetite]).",
            "!read(apetite). +!read(Key) <- ?instinct(Key, _).",
        ];
        for text in programs {
            assert!(accepts("apetite", text), "{text}");
        }
    }

    #[test]
    fn a_comment_or_a_longer_name_does_not_excuse_a_typo() {
        assert!(!accepts("apetite", "// instinct(apetite, A)\nidle."));
        assert!(!accepts("appetit", "keen :- instinct(appetite, A) & A > 0."));
    }
}
