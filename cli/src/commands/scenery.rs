//! What `ecotone check` says of a scenario's map and avatars.

use std::collections::BTreeMap;

use ecotone_contract::internal::{MapObject, Scenery};
use ecotone_world::World;
use serde_json::{Value, json};

use crate::output::grouped;

const MAX_SPAWNERS_LISTED: usize = 12;

pub fn text(world: &World) -> String {
    let Scenery { prefabs, objects, lights, picture_sets, avatar_types, .. } = &**world.inspect().scenery();
    let mut counts = BTreeMap::new();
    for object in objects {
        *counts.entry(&prefabs[usize::from(object.prefab)].name).or_insert(0) += 1;
    }
    let mut text = format!("  objects: {}\n", grouped(objects.len() as u64));
    text.extend(counts.into_iter().map(|(prefab, count)| format!("    {prefab}: {}\n", grouped(count))));
    let spawners = world.avatars().spawners().take(MAX_SPAWNERS_LISTED);
    text.extend(
        spawners.map(|(name, place)| format!("  spawner {name:?} at x {}, z {}\n", place.x, place.z)),
    );
    let more = world.avatars().spawners().count().saturating_sub(MAX_SPAWNERS_LISTED);
    if more > 0 {
        text += &format!("  and {} more spawners\n", grouped(more as u64));
    }
    text.extend(lights.iter().map(|light| format!("  light {:?}\n", light.name)));
    text.extend(
        picture_sets.iter().map(|set| format!("  pictures of {:?}: {}\n", set.label, set.files.len())),
    );
    let types: Vec<_> = avatar_types.iter().map(|(name, _)| name.as_str()).collect();
    text + &format!("  avatar types: {}\n", types.join(", "))
}

pub fn json(world: &World) -> [(String, Value); 5] {
    let scenery = world.inspect().scenery();
    let pictures =
        scenery.picture_sets.iter().map(|set| json!({ "label": set.label, "count": set.files.len() }));
    [
        ("objects", scenery.objects.iter().map(|one| object(scenery, one)).collect()),
        ("lights", scenery.lights.iter().map(|light| light.name.as_str()).collect()),
        ("pictures", pictures.collect()),
        ("avatar_types", scenery.avatar_types.iter().map(|(name, _)| name.as_str()).collect()),
        ("warnings", world.scenario().warnings().into()),
    ]
    .map(|(key, value)| (key.into(), value))
}

fn object(scenery: &Scenery, object: &MapObject) -> Value {
    // By way of text, or 1.2 would gain a tail of digits.
    let [x, y, z] = <[f32; 3]>::from(object.position).map(|length| length.to_string().parse::<f64>().ok());
    let prefab = &scenery.prefabs[usize::from(object.prefab)].name;
    json!({ "prefab": prefab, "name": scenery.name_of(object), "x": x, "y": y, "z": z })
}
