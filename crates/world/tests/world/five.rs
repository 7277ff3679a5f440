//! FIVE's map files. Real ones are not in the repository, and are looked for in `FIVE_MAPS`, or else in
//! `../shared/data/five/maps`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use ecotone_flock::Backend;
use ecotone_world::{Scenario, World, WorldError};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn load(folder: &Path) -> Result<World, WorldError> {
    World::new(&Scenario::load(folder.to_str().unwrap(), &[])?, Backend::Cpu)
}

fn read(files: &[(&str, &str)]) -> Result<World, WorldError> {
    load(folder(files).path())
}

fn placed(world: &World) -> Vec<(&str, [f32; 3])> {
    let scenery = world.inspect().scenery();
    scenery.objects.iter().map(|object| (scenery.name_of(object), object.position.into())).collect()
}

/// In the form of `expected.json`.
fn summary(world: &World) -> Value {
    let mut by_prefab = Map::new();
    let scenery = world.inspect().scenery();
    for object in &scenery.objects {
        let count = by_prefab.entry(&scenery.prefabs[usize::from(object.prefab)].name).or_insert(0.into());
        *count = (count.as_u64().unwrap() + 1).into();
    }
    let spawners: Map<_, _> =
        world.avatars().spawners().map(|(name, place)| (name.into(), json!(place))).collect();
    json!({ "total_objects": scenery.objects.len(), "by_prefab": by_prefab, "spawners": spawners })
}

#[test]
#[cfg_attr(not(has_five_maps), ignore = "needs FIVE's maps: set FIVE_MAPS to their folder")]
fn real_maps_have_their_expected_objects_also_as_windows_saves_them() {
    let maps = PathBuf::from(env!("FIVE_MAPS"));
    for (name, missing_folders) in [("orchard", 5), ("vineyard", 0), ("vineyard-7col", 0)] {
        let text = |file: &str| fs::read_to_string(maps.join(name).join(file)).unwrap();
        let expected: Value = serde_json::from_str(&text("expected.json")).unwrap();
        let [grid, config, listing] = ["map.txt", "map_config.json", "map.json"].map(|file| {
            let keys = [
                "origin",
                "distance",
                "x",
                "symbolToPrefabMap",
                "prefabName",
                "objects",
                "active",
                "objectName",
            ];
            let text = keys.iter().fold(text(file), |text, key| {
                text.replace(&format!("\"{key}\""), &format!("\"{}\"", key.to_uppercase()))
            });
            let text = text.replace("../../release/windows-server/oranges/", r"C:\\Users\\Me\\oranges\\");
            format!("\u{feff}{}", text.replace("\r\n", "\n").replace('\n', "\r\n"))
        });
        let resaved = read(&[("Map.TXT", &grid), ("map_config.json", &config), ("map.json", &listing)]);
        for map in [load(&maps.join(name)).unwrap(), resaved.unwrap()] {
            assert_eq!(summary(&map), expected, "{name}");
            let warnings = map.scenario().warnings();
            assert_eq!(
                (map.inspect().scenery().lights.len(), warnings.len()),
                (1, missing_folders),
                "{warnings:?}"
            );
        }
    }
}

const CONFIG: &str = r#"{"origin": {"x": 10, "z": 5}, "distance": {"x": 2, "y": 3}, "symbolToPrefabMap": [
    {"symbol": "S", "prefabName": "Spawner"}, {"symbol": "é", "prefabName": "Wall", "dataFolder": null},
    {"symbol": "w", "prefabName": "Well"}]}"#;

#[test]
fn every_character_is_a_column_and_every_line_a_row_and_what_is_unknown_is_named() {
    let listing = r#"{"objects": [{"objectName": "Off", "objectPrefabName": "Tree"},
        {"active": true, "objectName": "Gate", "objectPrefabName": "Spawner", "position": {"x": -8}}]}"#;
    let map =
        read(&[("map.txt", "é S\n\n\tw🌳S?w"), ("map_config.json", CONFIG), ("map.json", listing)]).unwrap();
    let expected = [
        ("Wall", [10., 0., 5.]),
        ("Spawner 1", [14., 0., 5.]),
        ("Spawner 2", [18., 0., 11.]),
        ("Gate", [-8., 0., 0.]),
    ];
    assert_eq!(placed(&map), expected);
    let warnings = map.scenario().warnings();
    let [tab, well, _, _] = warnings else { panic!("{warnings:?}") };
    assert!(tab.starts_with(r"map.txt, line 3, column 1: the symbol '\t'"), "{tab}");
    assert!(
        well.starts_with("map.txt, line 3, column 2: there is no prefab \"Well\"") && well.contains("1 more"),
        "{well}"
    );

    assert_eq!(
        placed(&read(&[("map.txt", "TA")]).unwrap()),
        [("Tree", [0.; 3]), ("Spawner 1", [1.2, 0., 0.])]
    );
    let noise: String = ('\u{4e00}'..'\u{6000}').collect();
    assert_eq!(read(&[("map.txt", &noise)]).unwrap().scenario().warnings().len(), 51);
}

#[test]
fn a_mistyped_key_or_prefab_gets_a_suggestion_and_a_key_of_the_users_own_does_not() {
    let config = r#"{"note": "south field",
        "distnace": {"x": 2},
        "symbolToPrefabMap": [{"symbol": "T", "prefabName": "tree"},
            {"symbol": "W", "prefab_name": "Wall"}]}"#;
    let map = read(&[("map.txt", "T"), ("map_config.json", config)]).unwrap();
    let warnings = map.scenario().warnings();
    let [distance, name, tree] = warnings else { panic!("{warnings:?}") };
    assert_eq!(
        distance,
        "map_config.json, line 2: the key \"distnace\" is ignored; did you mean `distance`?"
    );
    assert_eq!(
        name,
        "map_config.json, line 4: the key \"prefab_name\" is ignored; did you mean `prefabName`?"
    );
    assert!(
        tree.starts_with("map.txt, line 1, column 1") && tree.ends_with("did you mean `Tree`?"),
        "{tree}"
    );
}

#[test]
fn pictures_are_found_as_either_simulator_would_or_beside_the_map() {
    let paths = [
        "../oranges/scab",
        "../../release/oranges/canker",
        r"D:\\data\\oranges\\black spot\\",
        "nowhere/healthy",
    ];
    let legend = paths.iter().zip('a'..).map(|(path, symbol)| {
        format!(r#"{{"symbol": "{symbol}", "prefabName": "Tree Fruit Variant", "dataFolder": "{path}"}}"#)
    });
    let config = format!(r#"{{"symbolToPrefabMap": [{}]}}"#, legend.collect::<Vec<_>>().join(","));
    let project = folder(&[
        ("resources/map.txt", "abcda"),
        ("resources/map_config.json", &config),
        (
            "resources/folders_config.json",
            r#"{"UnityDataFolder": "../../release/", "GodotDataFolder": "res://scenes/"}"#,
        ),
        ("oranges/scab/b.JPG", ""),
        ("oranges/scab/a.png", ""),
        ("oranges/scab/Thumbs.db", ""),
        ("scenes/oranges/canker/c.jpg", ""),
        ("resources/oranges/black spot/d.jpeg", ""),
    ]);
    let world = load(&project.path().join("resources")).unwrap();
    let map = world.inspect().scenery();
    let warnings = world.scenario().warnings();
    let sets: Vec<_> = map.picture_sets.iter().map(|set| (set.label.as_str(), set.files.len())).collect();
    assert_eq!(sets, [("scab", 2), ("canker", 1), ("black spot", 1), ("healthy", 0)]);
    assert!(map.objects.iter().map(|object| object.pictures).eq([0, 1, 2, 3, 0].map(Some)));
    assert!(warnings.len() == 1 && warnings[0].contains("column 4: no folder \"nowhere/healthy\""));
}

#[test]
fn a_real_mistake_names_its_file_and_its_cause() {
    let twin = r#"{"objects": [{"active": true, "objectName": "Spawner 1", "objectPrefabName": "Spawner"}]}"#;
    let scattered: Vec<_> = (0..=10_000)
        .map(|number| format!(r#"{{"active": true, "objectPrefabName": "Tree", "dataFolder": "{number}"}}"#))
        .collect();
    let mistakes = [
        ("map_config.json", CONFIG.replace("\"w\"", "\"S\""), "the symbol 'S' is listed twice"),
        (
            "map_config.json",
            CONFIG.replace("10", "\"ten\""),
            "map_config.json:1: `origin.x`: invalid type: string \"ten\", expected a number",
        ),
        ("map_config.json", CONFIG.replace("\"Well\"", "7"), "map_config.json:3: "),
        ("map_config.json", CONFIG.replace("]}", "]"), "at line 3"),
        ("map.json", twin.into(), "two spawners are called \"Spawner 1\""),
        ("map.json", twin.replace("true", "true, \"position\": {\"y\": 1e39}"), "more than a million units"),
        ("map.json", format!(r#"{{"objects": [{}]}}"#, scattered.join(",")), "at most 10000 folders"),
        ("map.json", "[".repeat(100_000), "not valid JSON"),
    ];
    for (file, text, cause) in mistakes {
        let error = read(&[("map.txt", "A"), (file, &text)]).err().unwrap().to_string();
        assert!(error.contains(file) && error.contains(cause), "{error}");
    }
    assert!(read(&[("notes.txt", "")]).err().unwrap().to_string().contains("neither map.txt nor map.json"));
}
