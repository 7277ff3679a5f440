//! Depth, ids and labels.

use ecotone_camera::ThingKind;
use ecotone_contract::{Flags, internal::TileView};

use crate::scene::{HILLS, LAWN, SIDE, TERRACES, Terrain, TestScene, shot, tile};

#[test]
fn depth_is_along_the_axis_and_the_sky_has_none() {
    let photo = TestScene::on(LAWN).shoot(&shot([3.0, 2.0, 1.0], [0.0, 30.0, 0.0], 90.0));
    for (column, row) in [0, 100, 223].into_iter().flat_map(|column| (0..224).map(move |row| (column, row))) {
        let depth = photo.depth(column, row);
        let label = &*photo.thing(column, row).label;
        if row < 112 {
            assert_eq!((depth, label), (f32::INFINITY, "sky"));
        } else {
            assert!((depth * (row as f32 - 111.5) / 224.0 - 1.0).abs() < 1e-3, "{depth} in row {row}");
            assert_eq!(label, "ground");
        }
    }
}

#[test]
fn from_above_depth_gives_each_tiles_height() {
    for terrain in [HILLS, TERRACES] {
        let studio = TestScene::on(terrain).studio();
        let scene = TestScene::on(terrain);
        let mut labels = Vec::new();
        for (column, row) in (0..SIDE * SIDE).step_by(37).map(|at| (at % SIDE, at / SIDE)) {
            let TileView { height, cover: 0, .. } = (terrain.tile)(column, row) else { continue };
            let mut shot = shot([column as f32 - 49.5, 20.0, row as f32 - 49.5], [90.0, 0.0, 0.0], 0.1);
            shot.width = 1;
            shot.height = 1;
            let picture = studio.shoot(&shot, &scene.snapshot, &[]);
            let height = f32::from(height) * TileView::HEIGHT_UNIT;
            let water = terrain.water.unwrap();
            let label = picture.things[picture.ids[0] as usize].label.clone();
            if ["ground", "water"].contains(&&*label) {
                assert!((20.0 - picture.depth[0] - height.max(water)).abs() < 0.2, "({column}, {row})");
                assert!((height - water).abs() < 0.2 || (label == "water") == (height < water));
                labels.push(label);
            }
        }
        assert!(
            labels.len() > 200 && ["ground", "water"].iter().all(|label| labels.contains(&(*label).into()))
        );
    }
}

#[test]
fn each_sort_of_thing_is_named_and_counted() {
    let tiles = |column, row| match (column, row) {
        (45, 58) => tile(0.0, 2, 1),
        (48, 54) => tile(0.0, 2, 2),
        _ => tile(0.0, if column > 70 { 0 } else { 2 }, 0),
    };
    let mut scene = TestScene::on(Terrain { tile: tiles, ..LAWN });
    scene.place("wall", [0.0, 0.0, 25.0]).name = Some("North wall".into());
    scene.place("fruit_tree", [4.0, 0.0, 14.0]);
    scene.avatar("scout", "robot", [3.0, 0.0, 5.0]);
    scene.animal("rabbit", [0.0, 0.0, -9.0]);
    scene.animal("fox", [0.5, 0.0, 5.0]);
    scene.snapshot.plants.push(5351);
    let photo = scene.shoot(&shot([0.0, 2.0, 0.0], [0.0; 3], 90.0));

    let expected = [
        ("sky", ThingKind::Sky, "", 0),
        ("ground", ThingKind::Terrain, "", 0),
        ("water", ThingKind::Terrain, "", 0),
        ("tree", ThingKind::Terrain, "", 5845),
        ("burrow", ThingKind::Terrain, "", 5448),
        ("plant", ThingKind::Terrain, "", 5351),
        ("wall", ThingKind::Object, "North wall", 0),
        ("fruit_tree", ThingKind::Object, "fruit_tree", 1),
        ("fruit", ThingKind::Fruit, "fruit_tree", 1),
        ("robot", ThingKind::Avatar, "scout", 0),
        ("fox", ThingKind::Animal, "fox", 2),
    ];
    for (label, kind, name, number) in expected {
        let thing = photo.find(label).unwrap_or_else(|| panic!("no {label}"));
        assert_eq!((thing.kind, &*thing.name, thing.number), (kind, name, number));
    }
    // The tree has four fruits.
    assert_eq!(photo.picture.things.len(), expected.len() + 3);
    for (id, thing) in (0..).zip(&photo.picture.things) {
        let pixels = || (0..).zip(&photo.picture.ids).filter(|(_, found)| **found == id).map(|(at, _)| at);
        let span =
            |of: fn(u32) -> u32| (pixels().map(of).min().unwrap(), pixels().map(of).max().unwrap() + 1);
        let (left, right) = span(|at| at % 224);
        let (top, bottom) = span(|at| at / 224);
        assert_eq!((thing.pixels, thing.bounds), (pixels().count() as u32, [left, top, right, bottom]));
    }
}

#[test]
fn what_is_behind_a_wall_or_in_a_burrow_or_carries_the_camera_is_not_seen() {
    let mut scene = TestScene::on(LAWN);
    scene.avatar("near", "robot", [-1.0, 0.0, 4.0]);
    scene.avatar("far", "capsule", [1.0, 0.0, 9.0]);
    scene.animal("rabbit", [1.0, 0.0, 3.0]);
    let mut shot = shot([0.0, 1.0, 0.0], [0.0; 3], 60.0);
    let seen = |scene: &TestScene, shot: &_| {
        let photo = scene.shoot(shot);
        ["robot", "capsule", "rabbit"].map(|label| photo.find(label).is_some())
    };
    assert_eq!(seen(&scene, &shot), [true; 3]);
    scene.place("wall", [0.0, 0.0, 7.0]);
    assert_eq!(seen(&scene, &shot), [true, false, true]);
    scene.snapshot.figures[0].flags = Flags::HIDDEN;
    shot.carrier = Some("near".into());
    assert_eq!(seen(&scene, &shot), [false; 3]);
}

#[test]
fn ground_truth_comes_only_when_asked_for_and_leaves_the_picture_as_it_is() {
    let scene = TestScene::on(HILLS);
    let mut shot = shot([0.0, 15.0, 0.0], [20.0, 0.0, 0.0], 60.0);
    let with = scene.shoot(&shot).picture;
    shot.depth = false;
    shot.ids = false;
    let without = scene.shoot(&shot).picture;
    assert!(with.jpeg == without.jpeg);
    assert!(without.depth.is_empty() && without.ids.is_empty() && without.things.is_empty());
}
