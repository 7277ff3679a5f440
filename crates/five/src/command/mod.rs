//! Parses FIVE's commands from the body of a message.

#[cfg(test)]
mod tests;
mod values;

use ecotone_proto::v1::{CameraChange, Colour, Create, Vector};
use serde_json::Value;

use self::values::{CommandData, field, truncate};

/// The shortest period between pictures. Rendering and sending them delays all agents.
const MIN_PERIOD_SECONDS: f32 = 0.1;
/// The world's limit on a label or a text.
const MAX_TEXT_BYTES: usize = 256;

/// Each command's name on the wire, and its aliases: the names of the agents' methods, which FIVE's documents give
/// instead.
const NAMES: [(&str, &[&str]); 9] = [
    ("create", &["create_agent"]),
    ("moveTo", &["move_agent"]),
    ("cameraFov", &["fov_camera"]),
    ("cameraMove", &["move_camera"]),
    ("cameraRotate", &["rotate_camera"]),
    ("image", &["take_image"]),
    ("color", &["change_color", "change_colour"]),
    ("createArtifact", &[]),
    ("displayData", &[]),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// The command's name on the wire, whichever alias was used.
    pub name: &'static str,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create(Create),
    CreateArtifact(Create),
    Move(Vector),
    AdjustCamera(CameraChange),
    TakePicture {
        camera: u32,
    },
    /// `None` stops the periodic pictures.
    SetPicturePeriod {
        camera: u32,
        period_seconds: Option<f32>,
    },
    SetColour(Colour),
    ShowText(String),
}

/// Why a command was not carried out.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The command's name on the wire, if the message named a known one.
    pub command: Option<&'static str>,
    pub problem: String,
}

impl Failure {
    pub fn of(command: &'static str, problem: impl Into<String>) -> Self {
        Self { command: Some(command), problem: problem.into() }
    }

    /// The sender of a `moveTo` waits for a position even if the command fails.
    pub fn is_move(&self) -> bool {
        self.command == Some("moveTo")
    }
}

impl Command {
    pub fn parse(body: &str) -> Result<Self, Failure> {
        let unnamed = |problem| Failure { command: None, problem };
        let json: Value = serde_json::from_str(body.trim_start_matches('\u{feff}')).map_err(|error| {
            Failure { command: name_in_broken_json(body), problem: format!("the body is not JSON: {error}") }
        })?;
        let Some(written) = field(&json, "commandName").and_then(Value::as_str) else {
            return Err(unnamed("the body must be a JSON object with a commandName and data".into()));
        };
        let Some(name) = wire_name(written) else {
            let known = NAMES.map(|(name, _)| name).join(", ");
            return Err(unnamed(format!(
                "there is no command {:?}; there are {known}",
                truncate(written, 40)
            )));
        };
        let Some(data) = field(&json, "data").and_then(Value::as_array) else {
            return Err(Failure::of(name, "data must be an array"));
        };
        let action = action(name, CommandData(data)).map_err(|problem| Failure::of(name, problem))?;
        Ok(Self { name, action })
    }
}

fn wire_name(written: &str) -> Option<&'static str> {
    let is_written = |name: &&str| name.eq_ignore_ascii_case(written.trim());
    NAMES.iter().find(|(name, aliases)| is_written(name) || aliases.iter().any(is_written)).map(|row| row.0)
}

/// Finds the command's name in a body that is not JSON. Python writes `NaN` and `Infinity`, and `str(dict)` has single
/// quotes.
fn name_in_broken_json(body: &str) -> Option<&'static str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut words = body.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty());
    words.find(|word| word.eq_ignore_ascii_case("commandName"))?;
    wire_name(words.next()?)
}

fn action(name: &str, data: CommandData) -> Result<Action, String> {
    let create = || {
        Ok::<_, String>(Create {
            label: truncate(&data.text(0, "the name")?, MAX_TEXT_BYTES).into(),
            r#type: truncate(data.text(1, "the type")?.trim(), MAX_TEXT_BYTES).into(),
            place: Some(data.place(2)?),
            ..Create::default()
        })
    };
    let change = || data.camera().map(|camera| CameraChange { camera, ..CameraChange::default() });
    Ok(match name {
        "create" => {
            let create = create()?;
            Action::Create(Create { avoids_avatars: data.flag(3, "the collision flag")?, ..create })
        }
        "createArtifact" => Action::CreateArtifact(create()?),
        "moveTo" => Action::Move(data.vector(0, "the target")?),
        "cameraFov" => Action::AdjustCamera(CameraChange {
            field_of_view: Some(data.number(1, "the angle")?),
            ..change()?
        }),
        "cameraMove" => {
            Action::AdjustCamera(CameraChange { shift: Some(data.along_axis("the distance")?), ..change()? })
        }
        "cameraRotate" => {
            let rotation = Some(data.along_axis("the angle")?);
            Action::AdjustCamera(CameraChange { rotation, in_world_frame: true, ..change()? })
        }
        "image" => {
            let camera = data.camera()?;
            // 0 asks for one picture, more is a period in seconds, and less stops the periodic pictures.
            let mode = if data.0.len() > 1 { data.number(1, "the mode")? } else { 0.0 };
            if mode == 0.0 {
                Action::TakePicture { camera }
            } else if mode > 0.0 {
                Action::SetPicturePeriod { camera, period_seconds: Some(mode.max(MIN_PERIOD_SECONDS)) }
            } else {
                Action::SetPicturePeriod { camera, period_seconds: None }
            }
        }
        "color" => Action::SetColour(data.colour(0)?),
        // displayData
        _ => {
            let parts: Result<Vec<_>, _> =
                (0..data.0.len()).map(|index| data.text(index, "the text")).collect();
            Action::ShowText(truncate(&parts?.join(" "), MAX_TEXT_BYTES).into())
        }
    })
}
