//! `ecotone check` of a FIVE map.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use ecotone_world::{FiveMap, MapObject, Scenario};
use serde_json::{Value, json};

use crate::output::{Output, grouped};

/// A built-in scenario's name means that scenario, even beside a folder of the same name.
pub fn is_map(path: &str) -> bool {
    Path::new(path).is_dir() && Scenario::built_in().all(|name| name != path)
}

pub fn check(folder: &str, output: Output) -> Result<()> {
    let FiveMap { objects, lights, picture_sets, warnings, .. } = FiveMap::read(folder.as_ref())?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let mut counts = BTreeMap::new();
    objects.iter().for_each(|object| *counts.entry(object.prefab).or_insert(0) += 1);
    let mut text = format!("{folder} is a FIVE map (objects: {})\n", grouped(objects.len() as u64));
    text.extend(counts.into_iter().map(|(prefab, count)| format!("  {prefab}: {}\n", grouped(count))));
    text.extend(lights.iter().map(|light| format!("  light {:?}\n", light.name)));
    text.extend(
        picture_sets.iter().map(|set| format!("  pictures of {:?}: {}\n", set.label, set.files.len())),
    );

    // A million objects as JSON take far more memory than they do on the map.
    let listed = objects.iter().filter(|_| output.json);
    let pictures = picture_sets.iter().map(|set| json!({ "label": set.label, "count": set.files.len() }));
    let json = json!({
        "objects": listed.map(object).collect::<Value>(),
        "lights": lights.iter().map(|light| light.name.as_str()).collect::<Value>(),
        "pictures": pictures.collect::<Value>(),
        "warnings": warnings,
    });
    output.say(&json, &text)
}

fn object(object: &MapObject) -> Value {
    // By way of text, or 1.2 would gain a tail of digits.
    let [x, y, z] = <[f32; 3]>::from(object.position).map(|length| length.to_string().parse::<f64>().ok());
    json!({ "prefab": object.prefab, "name": object.name(), "x": x, "y": y, "z": z })
}
