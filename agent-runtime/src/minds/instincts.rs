//! The settings of the built-in minds, from a species' `instincts` table. `docs/scenarios.md` explains each.

use ecotone_contract::SpeciesInfo;

/// A key this like a built-in one, such as one slip in eight letters, is not another word.
const LIKENESS_OF_A_SLIP: f64 = 0.87;
/// A key this like another may be a slip, or may be a word of the user's own.
const LIKENESS_OF_A_DOUBT: f64 = 0.7;
/// In bytes. Comparing takes memory in proportion to both lengths.
const MAX_KEY: usize = 100;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instincts {
    pub flight_distance: f32,
    pub desperation: f32,
    pub appetite: f32,
    pub sips_at: f32,
    pub treks_at: f32,
    pub look_seconds: f32,
    pub straight: f32,
    pub idleness: f32,
    pub lands_at: f32,
    pub roaming: f32,
    pub roost_spacing: f32,
}

impl Instincts {
    /// Other keys may be for a mind in any process, so only misspellings are refused. `program` has the texts of the
    /// mind that is being made, if it is in AgentSpeak.
    pub fn read(species: &SpeciesInfo, program: &[&str]) -> Result<Self, String> {
        let mut known = Vec::new();
        let mut read = |name: &'static str, default: f32, most: f32| {
            known.push(name);
            let value = species.instincts.get(name).copied().unwrap_or(default);
            (0.0..=most)
                .contains(&value)
                .then_some(value)
                .ok_or(format!("`instincts.{name}` is {value}, but must be from 0 to {most}"))
        };
        let instincts = Self {
            flight_distance: read("flight_distance", 5.0, 100.0)?,
            desperation: read("desperation", 0.85, 1.0)?,
            appetite: read("appetite", 0.22, 1.0)?,
            sips_at: read("sips_at", 0.25, 1.0)?,
            treks_at: read("treks_at", 0.45, 1.0)?,
            look_seconds: read("look_seconds", 1.0, 60.0)?,
            straight: read("straight", 0.6, 1.0)?,
            idleness: read("idleness", 0.2, 1.0)?,
            lands_at: read("lands_at", 0.6, 1.0)?,
            roaming: read("roaming", 60.0, 1e4)?,
            roost_spacing: read("roost_spacing", 150.0, 1e5)?,
        };
        check_spelling(species, &known, program)?;
        Ok(instincts)
    }
}

fn check_spelling(species: &SpeciesInfo, built_in: &[&str], program: &[&str]) -> Result<(), String> {
    let mut texts = program.to_vec();
    texts.extend(species.mind_files.iter().map(|file| file.text.as_str()));
    let asked: Vec<_> = texts.iter().flat_map(|text| asked_for(text)).collect();
    // A key that stands beside the one that it resembles was not meant to be that one.
    let mut unset = [built_in, &asked].concat();
    unset.retain(|&name| !species.instincts.contains_key(name) && name.len() <= MAX_KEY);
    for key in species.instincts.keys().map(String::as_str) {
        if built_in.contains(&key) || asked.contains(&key) || key.len() > MAX_KEY {
            continue;
        }
        let likenesses = unset.iter().map(|&name| (name, likeness(key, name)));
        let Some((meant, likeness)) = likenesses.max_by(|one, other| one.1.total_cmp(&other.1)) else {
            continue;
        };
        let is_own =
            texts.iter().any(|text| text.contains(key)) || key.ends_with(|last: char| last.is_numeric());
        if likeness >= LIKENESS_OF_A_SLIP && built_in.contains(&meant) && !is_own {
            return Err(format!(
                "unknown key `instincts.{key}`; did you mean `{meant}`? An instinct of your own needs a name that \
                 is less like that"
            ));
        }
        if likeness >= LIKENESS_OF_A_DOUBT {
            tracing::warn!(
                "`species.{}.instincts.{key}` is taken as your own; did you mean `{meant}`?",
                species.name
            );
        }
    }
    Ok(())
}

/// The names in a program's queries such as `instinct(boldness, B)`.
fn asked_for(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split("instinct(").skip(1).filter_map(|rest| Some(rest.split_once(',')?.0.trim()));
    names.filter(|name| name.starts_with(char::is_lowercase))
}

/// From 0 to 1, in any letter case and however words are joined.
fn likeness(one: &str, other: &str) -> f64 {
    let [one, other] = [one, other].map(|name| name.to_lowercase().replace('-', "_"));
    strsim::normalized_damerau_levenshtein(&one, &other)
}
