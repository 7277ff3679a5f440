//! The minds that are shipped, and compiling any mind for a world.

use ecotone_agentspeak::{Diagnostics, Program, Sources, Vocabulary};

use super::{body, senses};

/// Each one's name, its file and its text. Any program can include one as `$ecotone/FILE`.
pub(crate) const SHIPPED: [(&str, &str, &str); 3] = [
    ("bdi-rabbit", "rabbit.asl", include_str!("../../minds/rabbit.asl")),
    ("bdi-fox", "fox.asl", include_str!("../../minds/fox.asl")),
    ("bdi-pack", "pack.asl", include_str!("../../minds/pack.asl")),
];
const LIVING: &str = include_str!("../../minds/living.asl");

/// Compiles a mind for an animal that has every need, which is enough to find its mistakes.
#[doc(hidden)]
pub fn compile(sources: Sources) -> Result<Program, Diagnostics> {
    compile_for(sources, &["hunger", "thirst", "urge", "strain", "fatigue"].map(String::from))
}

pub(super) fn compile_for(sources: Sources, needs: &[String]) -> Result<Program, Diagnostics> {
    let library = SHIPPED.iter().map(|&(_, file, text)| (file, text)).chain([("living.asl", LIVING)]);
    let sources =
        library.fold(sources, |sources, (file, text)| sources.with(&format!("$ecotone/{file}"), text));
    let mut vocabulary = Vocabulary::default();
    (vocabulary.percepts, vocabulary.actions) = (senses::signatures(needs), body::signatures());
    Program::compile(&sources, &vocabulary)
}
