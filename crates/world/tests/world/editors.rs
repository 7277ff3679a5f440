//! Files as other editors and other systems write them mean the same as clean ones.

use std::{fs, path::Path};

use ecotone_contract::Host;
use ecotone_flock::Backend;
use ecotone_world::{Scenario, World};

use crate::{
    five::folder,
    support::{build, owned},
};

const SCENARIO: &str = r#"name = "Prairie d'été"
terrain = { width = 40, depth = 40, scale = 20.0 }
[species."lièvre"]
count = 10
grazes = ["grass"]
body.speed = 2.0
breeding.litter = [3, 5]
"#;

/// With CRLF: in UTF-8 and both orders of UTF-16, each with its byte-order mark, and in Windows-1252.
fn as_windows_saves(text: &str) -> [Vec<u8>; 4] {
    let text = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    [
        marked.as_bytes().to_vec(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.chars().map(|letter| u8::try_from(letter).unwrap()).collect(),
    ]
}

fn load(path: &Path) -> Scenario {
    Scenario::load(path.to_str().unwrap(), &[]).unwrap()
}

fn resolved(text: &str, changes: &[&str]) -> String {
    Scenario::parse(text, &owned(changes)).unwrap().resolved().unwrap()
}

#[test]
fn a_scenario_is_the_same_in_every_encoding() {
    let home = folder(&[("mes scénarios/un pré.toml", "")]);
    let path = home.path().join("mes scénarios/un pré.toml");
    for bytes in as_windows_saves(SCENARIO) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(load(&path).resolved().unwrap(), resolved(SCENARIO, &[]));
    }
}

#[test]
fn a_mistake_keeps_its_file_and_line_in_every_encoding() {
    let home = folder(&[]);
    let path = home.path().join("un pré.toml");
    for bytes in as_windows_saves(&SCENARIO.replace("grazes", "graze")) {
        fs::write(&path, bytes).unwrap();
        let error = Scenario::load(path.to_str().unwrap(), &[]).unwrap_err().to_string();
        let expected = "un pré.toml:5: unknown key `species.lièvre.graze`; did you mean `grazes`?";
        assert!(error.ends_with(expected), "{error}");
    }
}

#[test]
fn a_whole_number_is_the_same_with_or_without_a_decimal_point() {
    let clean = resolved(SCENARIO, &[]);
    assert_eq!(resolved(&SCENARIO.replace(".0", ""), &[]), clean);
    let pointed = SCENARIO.replace("40", "40.0").replace("10", "1e1").replace("[3, 5]", "[3.0, 5.0]");
    assert_eq!(resolved(&pointed, &[]), clean);
    assert_eq!(resolved(SCENARIO, &["terrain.width=40.0", "terrain.scale=20"]), clean);
}

#[test]
fn a_map_is_the_same_in_every_encoding() {
    let grid = "é T\n\n é\n";
    let config = r#"{"origin": {"x": 10.0, "z": 5}, "distance": {"x": 2, "y": 3.0}, "symbolToPrefabMap": [
        {"symbol": "é", "prefabName": "Wall"}, {"symbol": "T", "prefabName": "Tree"}]}"#;
    let home = folder(&[("mon pré/map.txt", "")]);
    let map = home.path().join("mon pré");
    for (grid, config) in as_windows_saves(grid).into_iter().zip(as_windows_saves(config)) {
        fs::write(map.join("map.txt"), grid).unwrap();
        fs::write(map.join("map_config.json"), config).unwrap();
        let world = World::new(&load(&map), Backend::Cpu).unwrap();
        let places: Vec<[f32; 3]> =
            world.inspect().scenery().objects.iter().map(|one| one.position.into()).collect();
        assert_eq!(places, [[10.0, 0.0, 5.0], [14.0, 0.0, 5.0], [12.0, 0.0, 11.0]]);
        assert!(world.scenario().warnings().is_empty());
    }
}

#[test]
fn a_backslash_parts_the_path_of_a_mind_and_of_a_height_map() {
    let text = r"terrain = { width = 8, depth = 8, height_map = 'art\flat.png' }
        species.vole = { grazes = ['grass'], mind = 'my minds\vole.ASL' }";
    let home = folder(&[("farm.toml", text), ("my minds/vole.ASL", "awake."), ("art/flat.png", "")]);
    let encoder = png::Encoder::new(fs::File::create(home.path().join("art/flat.png")).unwrap(), 1, 1);
    encoder.write_header().unwrap().write_image_data(&[128]).unwrap();
    let scenario = load(&home.path().join("farm.toml"));
    let world = World::new(&scenario, Backend::Cpu).unwrap();
    assert_eq!(world.info().species[0].mind_files[0].text, "awake.");
    assert!(scenario.save_in(folder(&[]).path()).unwrap().contains(&"height-map.png".to_owned()));
}

#[test]
fn a_backslash_between_double_quotation_marks_is_explained_on_one_line() {
    let cases = [
        (r#"terrain.height_map = "maps\hill.png""#, "not valid TOML"),
        (r#"terrain.height_map = "C:\Users\me.png""#, "not valid TOML"),
        (r#"map.folder = "maps\""#, "not valid TOML"),
        (r#"terrain.height_map = "maps\north.png""#, r#"`terrain.height_map` is "maps\north.png""#),
        (r#"map.folder = "maps\farm""#, r#"`map.folder` is "maps\farm""#),
        (r#"species.a.mind = "minds\rabbit.asl""#, r#"`species.a.mind` is "minds\rabbit.asl""#),
        (r#"prefabs.Tree.appearance.model = "art\tree.glb""#, r#"is "art\tree.glb""#),
        (r#"avatars.Robot.appearance.model = "art\bot.glb""#, r#"is "art\bot.glb""#),
    ];
    for (text, expected) in cases {
        let error = Scenario::parse(text, &[]).unwrap_err().to_string();
        let is_clear = error.starts_with("scenario:1: ") && !error.contains(char::is_control);
        assert!(is_clear && error.contains(expected) && error.contains("`/`"), "{error}");
        assert!(error.contains("single quotation marks"), "{error}");
    }
}

#[test]
fn a_mind_keeps_its_memory_however_its_file_was_saved() {
    let scenario =
        "terrain.drawing = '....'\nspecies.vole = { count = 1, grazes = ['grass'], mind = 'vole.asl' }";
    let mind = "{ include(\"$ecotone/rabbit.asl\") }\n!note.\n+!note <- +noted.\n";
    let home = folder(&[("a.toml", scenario), ("vole.asl", mind)]);
    let (mut world, host) = build(&load(&home.path().join("a.toml")));
    world.advance(&host).unwrap();
    let memories = host.memories();
    let (agent, species, memory) = &memories[0];
    for bytes in as_windows_saves(mind) {
        fs::write(home.path().join("vole.asl"), bytes).unwrap();
        let other = build(&load(&home.path().join("a.toml"))).1;
        other.take_over(*agent, *species, memory);
        assert_eq!(other.hand_over(*agent).map(|memory| memory.data), Some(memory.data.clone()));
    }
}
