use ecotone_proto::v1::{CameraChange, Colour, Create, Vector, create::Place};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Action, Command, Failure, NAMES};

fn parse(name: &str, data: Value) -> Result<Action, Failure> {
    Command::parse(&json!({ "commandName": name, "data": data }).to_string()).map(|command| command.action)
}

fn at(x: f32, y: f32, z: f32) -> Vector {
    Vector { x, y, z }
}

fn create(kind: &str, place: Place, avoids_avatars: bool) -> Create {
    Create { r#type: kind.into(), label: "scout".into(), place: Some(place), avoids_avatars, heading: 0.0 }
}

#[test]
fn each_command_is_read_under_each_of_its_names() {
    let point = r#"{"x": -4, "y": 0.0, "z": 7.5}"#;
    let usual = CameraChange::default();
    let spawner = Place::Spawner("Spawner 2".into());
    let position = Place::Position(at(-4.0, 0.0, 7.5));
    let turn = CameraChange { rotation: Some(at(0.0, 270.0, 0.0)), in_world_frame: true, ..usual };
    for (names, data, action) in [
        (
            "create create_agent",
            json!(["scout", "Tractor", "Spawner 2", true]),
            Action::Create(create("Tractor", spawner, true)),
        ),
        (
            "create",
            json!(["scout", "robot", point, false]),
            Action::Create(create("robot", position.clone(), false)),
        ),
        (
            "createArtifact",
            json!(["scout", "THArtifact", point]),
            Action::CreateArtifact(create("THArtifact", position, false)),
        ),
        ("moveTo move_agent MOVETO", json!([point]), Action::Move(at(-4.0, 0.0, 7.5))),
        (
            "cameraFov fov_camera",
            json!(["1", "35"]),
            Action::AdjustCamera(CameraChange { camera: 1, field_of_view: Some(35.0), ..usual }),
        ),
        (
            "cameraMove move_camera",
            json!(["0", "2", "1e-05"]),
            Action::AdjustCamera(CameraChange { shift: Some(at(0.0, 0.0, 1e-5)), ..usual }),
        ),
        ("cameraRotate rotate_camera", json!(["0", "1", "270"]), Action::AdjustCamera(turn)),
        ("image take_image", json!(["1", "0"]), Action::TakePicture { camera: 1 }),
        ("image", json!([0, 2.5]), Action::SetPicturePeriod { camera: 0, period_seconds: Some(2.5) }),
        ("image", json!(["0", "1e-9"]), Action::SetPicturePeriod { camera: 0, period_seconds: Some(0.1) }),
        ("image", json!(["0", "-1"]), Action::SetPicturePeriod { camera: 0, period_seconds: None }),
        (
            "color change_color change_colour",
            json!([r#"{"r": 1, "g": 0.4, "b": 0, "a": 0.5}"#]),
            Action::SetColour(Colour { r: 1.0, g: 0.4, b: 0.0, a: 0.5 }),
        ),
        ("displayData", json!(["19.40°C", "55.0%", 3]), Action::ShowText("19.40°C 55.0% 3".into())),
    ] {
        for name in names.split(' ') {
            assert_eq!(parse(name, data.clone()), Ok(action.clone()), "{name} {data}");
        }
    }
}

#[test]
fn a_vector_is_read_however_it_is_written() {
    let plain = [json!({ "x": 1, "y": 0, "z": -2.5 }), json!({ "X": "1", "Z": -2.5 }), json!([1, 0, -2.5])];
    let quoted = plain.clone().map(|value| value.to_string().into());
    for target in plain.into_iter().chain(quoted).chain(["(1.0 0.0 -2.5)", "(1, 0, -2.5)"].map(Value::from)) {
        assert_eq!(parse("moveTo", json!([target])), Ok(Action::Move(at(1.0, 0.0, -2.5))), "{target}");
    }
}

#[test]
fn a_mistake_is_named() {
    for (name, data, problem) in [
        ("fly", json!([]), r#"there is no command "fly""#),
        ("moveTo", json!("north"), "data must be an array"),
        ("moveTo", json!([]), "data[0], the target, is missing"),
        ("moveTo", json!([r#"{"x": 1e30, "z": 0}"#]), "from -1000000 to 1000000"),
        ("moveTo", json!([r#"{"x": NaN, "z": 0}"#]), r#"and is `{"x": NaN"#),
        ("cameraFov", json!(["0", "inf"]), "data[1], the angle, must be a number"),
        ("cameraFov", json!(["0.5", "7"]), "the camera, must be a whole number"),
        ("cameraMove", json!(["0", "3", "1"]), "the axis, must be 0, 1 or 2"),
        ("create", json!(["a", "Tractor", "Gate", "maybe"]), "must be true or false"),
    ] {
        let failure = parse(name, data.clone()).unwrap_err();
        assert!(failure.problem.contains(problem), "{name} {data}: {failure:?}");
    }
}

#[test]
fn a_move_is_known_even_in_a_body_that_is_not_json() {
    let is_move = |body| Command::parse(body).unwrap_err().is_move();
    assert!(is_move(r#"{"commandName": "moveTo", "data": [{"x": NaN, "z": 0}]}"#));
    assert!(is_move("{'commandName': 'moveTo', 'data': []}"));
    assert!(!is_move(r#"{"commandName": "displayData", "data": ["moveTo"#));
    assert!(!is_move("moveTo"));
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn any_data_gives_a_finite_action_or_a_short_error(
        name in prop::sample::select(NAMES.map(|row| row.0).to_vec()),
        data in prop::collection::vec(element(), 0..5),
    ) {
        match parse(name, data.into()) {
            Ok(Action::ShowText(text)) => prop_assert!(text.len() <= 256),
            Ok(action) => prop_assert_eq!(action.clone(), action, "only NaN differs from itself"),
            Err(failure) => prop_assert!(failure.command == Some(name) && failure.problem.len() < 256),
        }
    }
}

fn element() -> impl Strategy<Value = Value> {
    let number = || prop_oneof![any::<f64>(), Just(f64::NAN), (-1..4).prop_map(f64::from)];
    prop_oneof![
        number().prop_map(Value::from),
        number().prop_map(|number| number.to_string().into()),
        (number(), number()).prop_map(|(x, z)| format!("({x} 0 {z})").into()),
        prop::collection::vec(any::<char>(), 0..200).prop_map(|letters| String::from_iter(letters).into()),
    ]
}
