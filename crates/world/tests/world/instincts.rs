//! Instincts of the user's own, and misspelt ones.

use ecotone_agent_runtime::Minds;
use ecotone_flock::Backend;
use ecotone_world::{Scenario, World};

use crate::five::folder;

/// Gives voles these instincts and their own program, and then runs `mind` in its place if that is another.
fn host(instincts: &str, mind: &str) -> Result<(), String> {
    let text = format!(
        "terrain.drawing = '.'\nspecies.vole = {{ grazes = ['grass'], mind = 'vole.asl', instincts = {{ {instincts} }} }}"
    );
    let home = folder(&[("a.toml", &text), ("vole.asl", "keen :- instinct(appetites, N) & N > 0.")]);
    let scenario = Scenario::load(home.path().join("a.toml").to_str().unwrap(), &[]).unwrap();
    let mut info = World::new(&scenario, Backend::Cpu).unwrap().info();
    info.species[0].mind = mind.into();
    Minds::built_in().host(&info).map(drop).map_err(|error| error.to_string())
}

const MINDS: [&str; 3] = ["vole.asl", "reactive", "bdi-rabbit"];

#[test]
fn an_instinct_of_the_users_own_suits_every_mind() {
    for instincts in
        ["boldness = 2", "appetites = 1", "roaring = 1", "treks_at2 = 1", "treks_at = 1, trees_at = 1"]
    {
        for mind in MINDS {
            assert_eq!(host(instincts, mind), Ok(()), "{instincts} with {mind}");
        }
    }
}

#[test]
fn a_slip_in_a_built_in_instinct_is_refused_by_every_mind() {
    let slips = [("idelness", "idleness"), ("flight-distance", "flight_distance"), ("Roaming", "roaming")];
    for (written, meant) in slips {
        for mind in MINDS {
            let error = host(&format!("{written} = 1"), mind).unwrap_err();
            assert!(error.contains(&format!("`instincts.{written}`; did you mean `{meant}`?")), "{error}");
        }
    }
}
