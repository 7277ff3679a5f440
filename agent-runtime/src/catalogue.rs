//! Minds by name.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
};

use ecotone_agentspeak::{Deliberation, MindState, Sources};
use ecotone_contract::{AgentId, Host, Mind, Percept, SpeciesId, SpeciesInfo, WorldInfo};
use ecotone_proto::v1;

use crate::{
    RuntimeError,
    bdi::{self, Bdi, Voice},
    host::{AnyMind, Hosted, Remembering},
    minds::{Flocker, Reactive, Wanderer},
};

type Maker = Box<dyn Fn(&WorldInfo, &SpeciesInfo) -> Result<Box<dyn AnyMind>, String> + Send + Sync>;

/// The minds that a scenario or a command line can name.
pub struct Minds {
    makers: BTreeMap<String, Maker>,
    /// Those in AgentSpeak.
    programs: BTreeMap<String, Sources>,
    /// The makers that are not Ecotone's own.
    foreign: BTreeSet<String>,
    voice: Voice,
}

impl Minds {
    /// `reactive`, which flees, feeds, drinks and courts; `wanderer`, which only roams; `flocker`, for boids; and in
    /// AgentSpeak `bdi-rabbit`, `bdi-fox` and `bdi-pack`.
    pub fn built_in() -> Self {
        let programs = bdi::SHIPPED.map(|(name, file, text)| (name.into(), Sources::of(file, text))).into();
        let minds =
            Self { makers: BTreeMap::new(), programs, foreign: BTreeSet::new(), voice: Voice::default() }
                .with("reactive", Reactive::new)
                .with("wanderer", |_, _| Ok(Wanderer))
                .with("flocker", Flocker::new);
        Self { foreign: BTreeSet::new(), ..minds }
    }

    /// The names of the minds that are written in AgentSpeak, in alphabetical order.
    pub fn in_agentspeak(&self) -> impl Iterator<Item = &str> {
        self.programs.keys().map(String::as_str)
    }

    /// The text of the AgentSpeak mind of this name.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.programs.get(name).map(|sources| sources.files()[0].1.as_str())
    }

    /// Adds the mind in an AgentSpeak file, with the path as its name.
    pub fn with_file(mut self, path: &str) -> Result<Self, RuntimeError> {
        let sources =
            Sources::read(Path::new(path)).map_err(|errors| RuntimeError::Mind(errors.to_string()))?;
        self.programs.insert(path.into(), sources);
        Ok(self)
    }

    /// Makes the AgentSpeak minds of these agents log each choice of plan. It does not change what they choose.
    pub fn explaining(mut self, agents: impl IntoIterator<Item = AgentId>) -> Self {
        self.voice.explained.extend(agents);
        self
    }

    /// Keeps AgentSpeak minds out of the log, as suits a past that is thought through again. `listener` gets the
    /// choices of plan that [`Minds::explaining`] asks for.
    #[doc(hidden)]
    pub fn overheard(mut self, listener: impl Fn(&Percept, Deliberation) + Send + Sync + 'static) -> Self {
        self.voice.listener = Some(Arc::new(listener));
        self
    }

    /// Shows `inspector` what the minds of [`Minds::explaining`] hold after each of their decisions.
    #[doc(hidden)]
    pub fn inspected(mut self, inspector: impl Fn(MindState) + Send + Sync + 'static) -> Self {
        self.voice.inspector = Some(Arc::new(inspector));
        self
    }

    /// Tells `witness` whenever an AgentSpeak mind loses an intention to a limit, or to a mistake in its program.
    #[doc(hidden)]
    pub fn witnessed(mut self, witness: impl Fn(&Percept, &str) + Send + Sync + 'static) -> Self {
        self.voice.witness = Some(Arc::new(witness));
        self
    }

    /// Adds or replaces a mind. `make` fits it to one species, or says why it cannot.
    pub fn with<M: Mind>(
        mut self,
        name: &str,
        make: impl Fn(&WorldInfo, &SpeciesInfo) -> Result<M, String> + Send + Sync + 'static,
    ) -> Self {
        let label = name.to_owned();
        let maker: Maker =
            Box::new(move |world, species| Ok(Box::new(Remembering::new(&label, make(world, species)?))));
        self.makers.insert(name.into(), maker);
        self.foreign.insert(name.into());
        self
    }

    /// Gives every species the mind that its scenario names, for a world in this process.
    pub fn host(&self, world: &WorldInfo) -> Result<impl Host + use<>, RuntimeError> {
        self.host_some(world, |species| Some(&species.mind))
    }

    /// The same for some species. The others always carry on.
    #[doc(hidden)]
    pub fn host_for(
        &self,
        world: &WorldInfo,
        wanted: &[SpeciesId],
    ) -> Result<impl Host + use<>, RuntimeError> {
        self.host_some(world, |species| wanted.contains(&species.id).then_some(&species.mind))
    }

    /// What another Ecotone needs to run the mind of this name, if any can.
    pub(crate) fn describe(&self, name: &str, species: SpeciesId) -> Option<v1::KnownMind> {
        let is_shipped = bdi::SHIPPED.iter().any(|&(shipped, ..)| shipped == name);
        let files = self.programs.get(name).filter(|_| !is_shipped).into_iter().flat_map(Sources::files);
        let files = files.cloned().map(|(name, text)| v1::MindFile { name, text }).collect();
        (!self.foreign.contains(name)).then(|| v1::KnownMind {
            species: species.into(),
            name: name.into(),
            files,
        })
    }

    /// `choose` names the mind of each species that is to be hosted.
    pub(crate) fn host_some<'a>(
        &self,
        world: &'a WorldInfo,
        choose: impl Fn(&'a SpeciesInfo) -> Option<&'a str>,
    ) -> Result<Hosted, RuntimeError> {
        let make = |species: &'a SpeciesInfo| {
            let Some(name) = choose(species) else { return Ok(None) };
            let made = if let Some(maker) = self.makers.get(name) {
                maker(world, species)
            } else if let Some(sources) =
                self.programs.get(name).cloned().or_else(|| sources_of(species, name))
            {
                Bdi::new(sources, world, species, &self.voice)
                    .map(|mind| Box::new(Remembering::new(bdi::MEMORY_LABEL, mind)) as _)
            } else {
                let known =
                    self.makers.keys().chain(self.programs.keys()).cloned().collect::<Vec<_>>().join(", ");
                return Err(format!(
                    "there is no mind called `{name}` for `{}`; the minds are {known}, and .asl files",
                    species.name
                ));
            };
            made.map(Some).map_err(|why| format!("the {name} mind cannot drive `{}`: {why}", species.name))
        };
        let minds =
            world.species.iter().map(make).collect::<Result<_, String>>().map_err(RuntimeError::Mind)?;
        Ok(Hosted::new(world.seed, minds))
    }
}

/// The files that came with a world, if they are the mind of this name.
fn sources_of(species: &SpeciesInfo, name: &str) -> Option<Sources> {
    let (main, included) = species.mind_files.split_first().filter(|_| species.mind == name)?;
    Some(
        included
            .iter()
            .fold(Sources::of(&main.name, &main.text), |sources, file| sources.with(&file.name, &file.text)),
    )
}
