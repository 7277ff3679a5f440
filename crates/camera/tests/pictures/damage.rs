//! Damaged and hostile files.

use ecotone_camera::Studio;
use ecotone_contract::Stream;
use jpeg_encoder::ColorType;
use serde_json::{Value, json};

use crate::{
    fruit::{fruit_showing, jpeg},
    panel::{Panel, from_the_front, scene_with},
    photo::quarters,
    scene::{LAWN, TestScene, shot},
};

#[test]
fn a_faulty_model_is_refused_with_its_file_and_the_cause() {
    let with = |pointer, value| Panel::new().with(pointer, value).glb();
    let mut vast = jpeg(ColorType::Rgb, false);
    let frame = vast.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    vast[frame + 5..][..4].copy_from_slice(&[0x3f, 0, 0x3f, 0]);
    let many = json!(vec![json!({"attributes": {"POSITION": 0}, "mode": 0}); 1000]);
    let uses =
        Panel::new().with("/meshes/0/primitives", many).with("/nodes", json!(vec![json!({"mesh": 0}); 101]));
    let cases = [
        (Vec::new(), "it is not glTF 2.0"),
        (b"[".repeat(100_000), "it is not glTF 2.0"),
        (b"{".repeat(500_001), "its JSON has more than 500000 objects"),
        (Panel::new().glb()[..100].to_vec(), "its JSON chunk is missing or cut short"),
        (Panel::new().glb().split_last().unwrap().1.to_vec(), "its binary chunk is cut short"),
        (with("/asset/version", json!("1.0")), "it is glTF 1.0"),
        (with("/asset/minVersion", json!("2.1")), "it needs glTF 2.1"),
        (b"{}".to_vec(), "it has no `asset`"),
        (
            with("/extensionsRequired", json!(["KHR_draco_mesh_compression"])),
            "extension KHR_draco_mesh_compression",
        ),
        (with("/nodes/1/children", json!([0])), "node 0 is its own ancestor"),
        (with("/nodes/1/mesh", json!(7)), "there is no mesh 7"),
        (with("/nodes/0/scale", json!([1e30, 1, 1])), "a position is not a number, or is beyond"),
        (with("/scenes/0/nodes", json!([])), "no triangles"),
        (with("/accessors/0/count", json!(4_000_000_000_u64)), "it has 4000000000 elements"),
        (with("/accessors/0/count", json!(3)), "accessor 1: it has 4 elements"),
        (with("/accessors/2/bufferView", json!(3)), "an index is 65280, but there are only 4 vertices"),
        (with("/accessors/0/byteOffset", json!(u64::MAX)), "accessor 0: it runs past the end"),
        (with("/bufferViews/0/byteLength", json!(1 << 30)), "buffer view 0 runs past the end"),
        (with("/images/0/bufferView", json!(0)), "image 0: it is neither JPEG nor PNG"),
        (Panel::showing(&vast).glb(), "it is 16128 by 16128 pixels"),
        (uses.with("/scenes/0/nodes", (0..101).collect()).glb(), "more than 100000 primitives"),
        (Panel::new().gltf(Some("gone.bin")), "cannot read gone.bin"),
        (Panel::new().gltf(Some(".")), "not a plain file"),
        (Panel::new().gltf(Some("C:\\models\\panel.bin")), "not a path from its own folder"),
        (Panel::new().gltf(Some("data:;base64,!!")), "a data URI is damaged"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (bytes, cause) in cases {
        let error =
            scene_with(&folder.path().join("bad.glb"), &bytes).try_studio().err().expect(cause).to_string();
        assert!(error.contains("bad.glb") && error.contains(cause), "\"{error}\" lacks \"{cause}\"");
    }
}

#[test]
fn a_vast_model_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("vast.glb");
    let scene = scene_with(&path, &Panel::new().glb());
    std::fs::File::options().write(true).open(&path).unwrap().set_len((256 << 20) + 1).unwrap();
    let error = scene.try_studio().err().unwrap().to_string();
    assert!(error.ends_with("it has 268435457 bytes, and there is room for 268435456"), "{error}");
}

#[test]
fn an_unknown_built_in_model_is_answered_with_those_that_there_are() {
    let mut scene = TestScene::on(LAWN);
    scene.place("tracktor", [0.0; 3]);
    let error = scene.try_studio().err().unwrap().to_string();
    let (start, names) = error.rsplit_once(": ").unwrap();
    assert!(start.contains("\"tracktor\""), "{error}");
    for name in names.split(", ") {
        let mut scene = TestScene::on(LAWN);
        scene.place(name, [0.0; 3]);
        assert!(scene.shoot(&shot([5.0, 4.0, 5.0], [25.0, 225.0, 0.0], 60.0)).find(name).is_some(), "{name}");
    }
}

fn scrambled(bytes: &[u8], random: &mut Stream) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..=random.below(3) {
        let at = random.below(bytes.len() as u32) as usize;
        match random.below(8) {
            0 => bytes.truncate(at + 1),
            1 => bytes.insert(at, random.bits() as u8),
            2 => bytes[at] = 0xff,
            3 => bytes[at] = 0x7f,
            _ => bytes[at] ^= 1 << random.below(8),
        }
    }
    bytes
}

/// Puts an awkward value in place of one number or string, or now and then of a whole list or object.
fn tamper(json: &mut Value, random: &mut Stream) {
    let mut children: Vec<_> = match json {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && random.chance(0.97) {
        let chosen = random.below(children.len() as u32) as usize;
        return tamper(children[chosen], random);
    }
    let awkward =
        json!([0, 1, 2, 3, 5, 6, -1, 5120, 5125, 33648, u32::MAX, u64::MAX, 1e-30, 1e5, 1e39, "MAT4", null]);
    *json = awkward[random.below(awkward.as_array().unwrap().len() as u32) as usize].clone();
}

fn look_at(studio: &Studio, scene: &TestScene) {
    for distance in [2.0, 30.0] {
        let mut shot = from_the_front();
        shot.position.z = distance;
        shot.width = 48;
        shot.height = 48;
        let depths = studio.shoot(&shot, &scene.snapshot, &scene.avatars).depth;
        assert!(depths.iter().all(|&depth| depth > 0.19));
    }
}

#[test]
fn any_damage_to_a_model_gives_an_error_or_a_picture() {
    let folder = tempfile::tempdir().unwrap();
    let mut drawn = 0;
    let mut refused = 0;
    let path = folder.path().join("bad.glb");
    for seed in 0..900 {
        let mut random = Stream::keyed(seed, 0, 0, 0);
        let mut panel = Panel::new()
            .with("/materials/0/alphaMode", json!(["OPAQUE", "MASK"][random.below(2) as usize]))
            .with("/materials/0/name", json!(["face", "paint", "screen"][random.below(3) as usize]));
        match seed % 4 {
            0 => {
                panel.buffer =
                    [scrambled(&panel.buffer[..80], &mut random), panel.buffer[80..].to_vec()].concat()
            }
            1 => {}
            _ => {
                for _ in 0..=random.below(2) {
                    tamper(&mut panel.json, &mut random);
                }
            }
        }
        let bytes = if seed % 4 == 1 { scrambled(&panel.glb(), &mut random) } else { panel.glb() };
        let mut scene = scene_with(&path, &bytes);
        scene.avatar("a", path.to_str().unwrap(), [0.5, 0.0, 0.5]).text = "text".into();
        match scene.try_studio() {
            Ok(studio) => {
                look_at(&studio, &scene);
                drawn += 1;
            }
            Err(error) => {
                let error = error.to_string();
                assert!(error.split_once("bad.glb: ").is_some_and(|(_, cause)| cause.len() > 10), "{error}");
                refused += 1;
            }
        }
    }
    assert!(drawn > 150 && refused > 150, "{drawn} drawn and {refused} refused");
}

#[test]
fn any_damage_to_a_fruits_picture_leaves_the_fruit_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        jpeg(ColorType::Rgb, false),
        jpeg(ColorType::Rgb, true),
        jpeg(ColorType::Luma, false),
        quarters(9, 9),
    ];
    let mut shot = shot([0.0, 20.0, -3.0], [0.0; 3], 60.0);
    shot.width = 24;
    shot.height = 24;
    let whole = fruit_showing(folder.path(), &files[0]).shoot(&shot).picture;
    for seed in 0..400 {
        let bytes = scrambled(&files[seed as usize % 4], &mut Stream::keyed(seed, 0, 0, 0));
        let picture = fruit_showing(folder.path(), &bytes).shoot(&shot).picture;
        assert!(picture.ids == whole.ids && picture.things == whole.things, "seed {seed}");
    }
}
