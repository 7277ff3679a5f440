//! The elements of a command's `data`. FIVE's agents put each in a string; plain JSON is read too.

use std::borrow::Cow;

use ecotone_proto::v1::{Colour, Vector, create::Place};
use serde_json::Value;

/// The world's limit on a coordinate, and more than any other number needs.
const MAX_NUMBER: f64 = 1e6;
const NUMBER: &str = "a number from -1000000 to 1000000";
const MAX_NAME_BYTES: usize = 1024;

/// A command's `data` array. Each method reads one element, and `what` names the element in an error.
#[derive(Clone, Copy)]
pub struct CommandData<'a>(pub &'a [Value]);

impl CommandData<'_> {
    pub fn text(self, index: usize, what: &str) -> Result<String, String> {
        self.read(index, what, "a string", |value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
            _ => None,
        })
    }

    pub fn number(self, index: usize, what: &str) -> Result<f32, String> {
        self.read(index, what, NUMBER, number)
    }

    /// A flag that is left out, as FIVE-Godot allows, is true.
    pub fn flag(self, index: usize, what: &str) -> Result<bool, String> {
        if index >= self.0.len() {
            return Ok(true);
        }
        self.read(index, what, "true or false", |value| {
            match value.to_string().trim_matches('"').to_ascii_lowercase().as_str() {
                "true" | "1" => Some(true),
                "false" | "0" => Some(false),
                _ => None,
            }
        })
    }

    pub fn camera(self) -> Result<u32, String> {
        self.read(0, "the camera", "a whole number from 0", whole_number)
    }

    /// Reads an axis from `data[1]` and an amount from `data[2]`, as a vector along that axis.
    pub fn along_axis(self, what: &str) -> Result<Vector, String> {
        let axis =
            self.read(1, "the axis", "0, 1 or 2", |value| whole_number(value).filter(|&axis| axis < 3))?;
        let amount = self.number(2, what)?;
        let [x, y, z] = [0, 1, 2].map(|each| if each == axis { amount } else { 0.0 });
        Ok(Vector { x, y, z })
    }

    pub fn vector(self, index: usize, what: &str) -> Result<Vector, String> {
        self.read(index, what, &format!("an object whose x, y and z are each {NUMBER}"), vector)
    }

    /// Reads a spawner's name or a position.
    pub fn place(self, index: usize) -> Result<Place, String> {
        let value = self.0.get(index);
        match value.and_then(Value::as_str) {
            Some(name) if !name.contains('{') && value.and_then(vector).is_none() => {
                Ok(Place::Spawner(truncate(name, MAX_NAME_BYTES).into()))
            }
            _ => self.vector(index, "the place").map(Place::Position),
        }
    }

    pub fn colour(self, index: usize) -> Result<Colour, String> {
        self.read(index, "the colour", "an object whose r, g, b and a are numbers from 0 to 1", |value| {
            let [r, g, b, a] = parts(value, [("r", None), ("g", None), ("b", None), ("a", Some(1.0))])?;
            Some(Colour { r, g, b, a })
        })
    }

    fn read<T>(
        self,
        index: usize,
        what: &str,
        form: &str,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Result<T, String> {
        let value = self.0.get(index).ok_or_else(|| format!("data[{index}], {what}, is missing"))?;
        convert(value).ok_or_else(|| {
            let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            format!("data[{index}], {what}, must be {form}, and is `{}`", truncate(&written, 80))
        })
    }
}

/// Looks up a key in any letter case.
pub fn field<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    object.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

pub fn truncate(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

fn number(value: &Value) -> Option<f32> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number.abs() <= MAX_NUMBER).then_some(number as f32)
}

fn whole_number(value: &Value) -> Option<u32> {
    number(value).filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as u32)
}

fn vector(value: &Value) -> Option<Vector> {
    let [x, y, z] = parts(value, [("x", None), ("y", Some(0.0)), ("z", None)])?;
    Some(Vector { x, y, z })
}

/// Reads an object with these keys and defaults, an array, either of them in a string, or the old `(x y z)`.
fn parts<const N: usize>(value: &Value, keys: [(&str, Option<f32>); N]) -> Option<[f32; N]> {
    let value = match value.as_str().map(str::trim) {
        None => Cow::Borrowed(value),
        Some(text) => Cow::Owned(match text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            Some(list) => list.split_whitespace().map(|part| part.trim_end_matches(',')).collect(),
            None => serde_json::from_str(text).ok()?,
        }),
    };
    if value.as_array().is_some_and(|list| list.len() > N) {
        return None;
    }
    let mut parts = [0.0; N];
    for (index, (key, default)) in keys.into_iter().enumerate() {
        parts[index] = value.get(index).or_else(|| field(&value, key)).map_or(default, number)?;
    }
    Some(parts)
}
