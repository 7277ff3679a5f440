//! Minds by name.

use std::collections::BTreeMap;

use ecotone_contract::{Host, Mind, SpeciesInfo, WorldInfo};

use crate::{
    RuntimeError,
    host::{AnyMind, Hosted, Remembering},
    minds::{Flocker, Reactive, Wanderer},
};

type Maker = Box<dyn Fn(&WorldInfo, &SpeciesInfo) -> Result<Box<dyn AnyMind>, String> + Send + Sync>;

/// The minds that a scenario or a command line can name.
pub struct Minds {
    makers: BTreeMap<String, Maker>,
}

impl Minds {
    /// `reactive`, which flees, feeds, drinks and courts; `wanderer`, which only roams; and `flocker`, for boids.
    pub fn built_in() -> Self {
        Self { makers: BTreeMap::new() }
            .with("reactive", Reactive::new)
            .with("wanderer", |_, _| Ok(Wanderer))
            .with("flocker", Flocker::new)
    }

    /// Adds or replaces a mind. `make` fits it to one species, or says why it cannot.
    pub fn with<M: Mind>(
        mut self,
        name: &str,
        make: impl Fn(&WorldInfo, &SpeciesInfo) -> Result<M, String> + Send + Sync + 'static,
    ) -> Self {
        let maker: Maker =
            Box::new(move |world, species| Ok(Box::new(Remembering::new(make(world, species)?))));
        self.makers.insert(name.into(), maker);
        self
    }

    /// Gives every species the mind that its scenario names, for a world in this process.
    pub fn host(&self, world: &WorldInfo) -> Result<impl Host + use<>, RuntimeError> {
        self.host_some(world, |species| Some(&species.mind))
    }

    /// `choose` names the mind of each species that is to be hosted.
    pub(crate) fn host_some<'a>(
        &self,
        world: &'a WorldInfo,
        choose: impl Fn(&'a SpeciesInfo) -> Option<&'a str>,
    ) -> Result<Hosted, RuntimeError> {
        let make = |species: &'a SpeciesInfo| {
            let Some(name) = choose(species) else { return Ok(None) };
            let maker = self.makers.get(name).ok_or_else(|| {
                let known = self.makers.keys().cloned().collect::<Vec<_>>().join(", ");
                format!("there is no mind called `{name}` for `{}`; the minds are {known}", species.name)
            })?;
            maker(world, species)
                .map(Some)
                .map_err(|why| format!("the {name} mind cannot drive `{}`: {why}", species.name))
        };
        let minds =
            world.species.iter().map(make).collect::<Result<_, String>>().map_err(RuntimeError::Mind)?;
        Ok(Hosted::new(world.seed, minds))
    }
}
