//! A user's own glTF models.

use std::fs;

use serde_json::json;

use crate::{
    panel::{Panel, from_the_front, scene_with},
    photo::{BLUE, GREEN, RED, UPRIGHT, YELLOW, png, quarters},
    scene::{LAWN, TestScene, shot},
};

const WHOLE: [u32; 4] = [56, 56, 168, 168];

fn bounds(panel: &Panel) -> Option<[u32; 4]> {
    panel.photo().find("panel").map(|thing| thing.bounds)
}

#[test]
fn a_model_has_its_size_and_an_unmirrored_texture_in_every_packing() {
    let folder = tempfile::tempdir().unwrap();
    let panel = Panel::new();
    fs::create_dir(folder.path().join("my parts")).unwrap();
    fs::write(folder.path().join("my parts/panel.bin"), &panel.buffer).unwrap();
    fs::write(folder.path().join("face.png"), quarters(50, 20)).unwrap();
    let apart = panel.clone().with("/images/0", json!({"uri": "face.png"}));
    let marked = ["\u{feff}".as_bytes(), &panel.gltf(None)].concat();
    for bytes in [panel.glb(), panel.gltf(None), marked, apart.gltf(Some("my%20parts/panel.bin"))] {
        let photo = scene_with(&folder.path().join("panel.gltf"), &bytes).shoot(&from_the_front());
        assert_eq!((photo.find("panel").unwrap().bounds, photo.hues_of("panel")), (WHOLE, UPRIGHT));
        assert!((photo.depth(60, 160) - 2.0).abs() < 1e-4);
    }
}

#[test]
fn nodes_move_their_children() {
    let halved = Panel::new().with("/nodes/0/scale", json!([0.5, 0.5, 0.5]));
    assert_eq!(
        bounds(&halved.clone().with("/nodes/1/translation", json!([1, 2, 0]))),
        Some([112, 56, 168, 112])
    );
    let matrix = json!({"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1]});
    assert_eq!(bounds(&halved.with("/nodes/1", matrix)), Some([56, 112, 112, 168]));

    let turned = json!({"mesh": 0, "rotation": [0, 0, 1, 0], "translation": [0, 2, 0]});
    assert_eq!(
        Panel::new().with("/nodes/1", turned).photo().hues_of("panel"),
        [YELLOW, BLUE, GREEN, RED].map(Some)
    );
    let mirrored = Panel::new().with("/nodes/0/scale", json!([-1, 1, 1]));
    assert_eq!(mirrored.photo().hues_of("panel"), [GREEN, RED, YELLOW, BLUE].map(Some));
}

#[test]
fn an_objects_scale_and_rotation_apply_to_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = scene_with(&folder.path().join("panel.glb"), &Panel::new().glb());
    scene.scenery.prefabs[0].appearance.scale = 3.0;
    scene.scenery.objects[0].rotation.y = 90.0;
    let photo = scene.shoot(&shot([6.0, 3.0, 0.0], [0.0, 270.0, 0.0], 90.0));
    assert_eq!((photo.find("panel").unwrap().bounds, photo.hues_of("panel")), (WHOLE, UPRIGHT));
    // So far away, a small picture of the model stands in for it.
    let far = scene.shoot(&shot([45.0, 3.0, 0.0], [0.0, 270.0, 0.0], 90.0));
    assert!((170..280).contains(&far.find("panel").unwrap().pixels));
    let [left, right] = [108, 115].map(|column| far.colour(column, 108));
    assert!(left[0] > left[1] && right[1] > right[0], "{left:?} {right:?}");
}

#[test]
fn a_back_is_drawn_only_if_its_material_is_double_sided() {
    let back = Panel::new().with("/nodes/1/rotation", json!([0, 1, 0, 0]));
    assert_eq!(bounds(&back), None);
    assert_eq!(bounds(&back.with("/materials/0/doubleSided", json!(true))), Some(WHOLE));
}

#[test]
fn fans_strips_and_sparse_accessors_are_read() {
    let pixels = |panel: Panel| panel.photo().find("panel").unwrap().pixels;
    let mode = |mode: u32| json!({"attributes": {"POSITION": 0}, "mode": mode});
    assert_eq!(pixels(Panel::new().with("/meshes/0/primitives/0", mode(6))), 112 * 112);
    let mut strip = Panel::new().with("/meshes/0/primitives/0", mode(5));
    strip.buffer[24..48].rotate_left(12);
    assert_eq!(pixels(strip), 112 * 112);

    let indices = json!({"bufferView": 2, "componentType": 5123});
    let sparse = json!({"count": 3, "indices": indices, "values": {"bufferView": 0}});
    let positions = json!({"componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse});
    // The fourth corner stays at the origin, which leaves one triangle facing the front.
    assert!(pixels(Panel::new().with("/accessors/0", positions)).abs_diff(112 * 56) <= 112);
}

#[test]
fn colours_of_materials_and_vertices_show() {
    assert_eq!(Panel::new().plain([0.0, 0.0, 1.0]).photo().hues_of("panel"), [Some(BLUE); 4]);
    let tinted = Panel::new().plain([1.0; 3]).with("/meshes/0/primitives/0/attributes/COLOR_0", json!(3));
    assert_eq!(tinted.photo().hues_of("panel"), [Some(GREEN); 4]);
}

#[test]
fn a_texture_is_moved_scaled_and_turned_by_its_transform() {
    let hues = |panel: Panel, transform| {
        let pointer = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions";
        let panel = panel.with("/extensionsRequired", json!(["KHR_texture_transform"]));
        panel.with(pointer, json!({"KHR_texture_transform": transform})).photo().hues_of("panel")
    };
    assert_eq!(hues(Panel::new(), json!({})), UPRIGHT);
    assert_eq!(hues(Panel::new(), json!({"offset": [0.5, 0]})), [GREEN, RED, YELLOW, BLUE].map(Some));
    // The extension's own example: the lower left quarter, turned clockwise.
    let example = json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5]});
    assert_eq!(hues(Panel::new(), example), [Some(BLUE); 4]);
    let turned = json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2});
    assert_eq!(hues(Panel::new(), turned), [BLUE, RED, YELLOW, GREEN].map(Some));
    let second =
        Panel::new().with("/meshes/0/primitives/0/attributes", json!({"POSITION": 0, "TEXCOORD_1": 1}));
    assert_eq!(hues(second, json!({"texCoord": 1})), UPRIGHT);
}

#[test]
fn a_specular_glossy_material_shows_its_diffuse_colour_and_texture() {
    let hues = |glossy| {
        let extensions = json!({"KHR_materials_pbrSpecularGlossiness": glossy});
        Panel::new()
            .plain([0.0, 0.0, 1.0])
            .with("/materials/0/extensions", extensions)
            .photo()
            .hues_of("panel")
    };
    assert_eq!(hues(json!({"diffuseFactor": [0, 1, 0, 1]})), [Some(GREEN); 4]);
    assert_eq!(hues(json!({"diffuseTexture": {"index": 0}})), UPRIGHT);
}

#[test]
fn what_the_specification_leaves_optional_may_be_absent() {
    let channel = json!({"sampler": 0, "target": {"path": "pointer"}});
    let animations = json!([{"samplers": [{"input": 0, "output": 0}], "channels": [channel]}]);
    let whole = Panel::new().json["meshes"][0]["primitives"][0].clone();
    let cases = [
        ("/animations", animations),
        ("/scenes", json!([{"nodes": [0]}, {}])),
        ("/meshes/0/primitives", json!([{"attributes": {"COLOR_0": 3}}, whole])),
        ("/textures/0", json!({})),
        ("/samplers/0", json!({})),
    ];
    for (pointer, value) in cases {
        assert_eq!(bounds(&Panel::new().with(pointer, value)), Some(WHOLE), "{pointer}");
    }
}

#[test]
fn a_see_through_texture_leaves_holes_unless_its_material_is_opaque() {
    let panel = Panel::showing(&png(64, 64, |_, y| [220, 0, 0, if y < 32 { 0 } else { 255 }]));
    for (mode, top) in [("OPAQUE", 56), ("MASK", 112), ("BLEND", 112)] {
        assert_eq!(
            bounds(&panel.clone().with("/materials/0/alphaMode", json!(mode))),
            Some([56, top, 168, 168])
        );
    }
}

#[test]
fn an_avatars_colour_goes_on_its_paint_and_its_text_on_its_screen() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("panel.glb");
    let photo = |panel: Panel, material: &str| {
        fs::write(&path, panel.plain([1.0, 0.0, 0.0]).with("/materials/0/name", json!(material)).glb())
            .unwrap();
        let mut scene = TestScene::on(LAWN);
        let avatar = scene.avatar("a", path.to_str().unwrap(), [0.0; 3]);
        avatar.colour = Some([0.0, 0.0, 1.0, 1.0]);
        avatar.text = "L".into();
        scene.shoot(&from_the_front())
    };
    let label = path.to_str().unwrap();
    assert_eq!(photo(Panel::new(), "paint").hues_of(label), [Some(BLUE); 4]);
    assert_eq!(photo(Panel::new(), "rubber").hues_of(label), [Some(RED); 4]);

    let bare = Panel::new().with("/meshes/0/primitives/0/attributes", json!({"POSITION": 0}));
    for screen in [Panel::new(), bare].map(|panel| photo(panel, "screen")) {
        let ink = |left: usize, top: usize| {
            (0..50 * 50).filter(|at| screen.colour(left + at % 50, top + at / 50)[1] < 100).count()
        };
        // Turned or mirrored, an L would leave another quarter empty.
        let inks @ [top_left, top_right, bottom_left, bottom_right] =
            [ink(60, 60), ink(114, 60), ink(60, 114), ink(114, 114)];
        assert!(top_left.min(bottom_left).min(bottom_right) > 200 + 2 * top_right, "{inks:?}");
    }
}
