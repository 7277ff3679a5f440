//! A picture depends on nothing but its arguments.

use std::{fs, path::Path, thread};

use ecotone_camera::Shot;
use ecotone_contract::{Stream, Vector, internal::TileView};

use crate::{
    photo::png,
    scene::{AVATAR_TYPES, HILLS, LAWN, SIDE, SPECIES, TERRACES, Terrain, TestScene, shot},
};

/// Some of everything, and shots of it. There are more fruit pictures than the studio keeps at full size.
fn crowd(terrain: Terrain, folder: &Path, shots: usize) -> (TestScene, Vec<Shot>) {
    let mut scene = TestScene::on(terrain);
    let mut random = Stream::keyed(1, 0, 0, 0);
    let files: Vec<_> = (0..40).map(|number| folder.join(format!("{number}.png"))).collect();
    for (number, file) in (0..).zip(&files) {
        fs::write(file, png(40, 40, |x, y| [6 * number, 6 * x as u8, 6 * y as u8, 255])).unwrap();
    }
    let pictures = scene.pictures("ripe", &files.iter().map(|file| &**file).collect::<Vec<_>>());
    let mut spot = |up: f32| {
        let [column, row] = [(); 2].map(|()| random.between(10.0, 90.0));
        let height = f32::from((terrain.tile)(column as usize, row as usize).height) * TileView::HEIGHT_UNIT;
        ([column - 50.0, height + up, row - 50.0], random.between(0.0, 360.0))
    };
    for number in 0..120 {
        let (position, heading) = spot(0.0);
        let object =
            scene.place(["fruit_tree", "vine_7", "fruit_tree", "tree", "wall"][number % 5], position);
        object.rotation = Vector::new((number % 4 / 3 * 20) as f32, heading, 0.0);
        object.pictures = pictures;
        let (position, heading) = spot(0.0);
        let avatar = scene.avatar("a", AVATAR_TYPES[number % 6], position);
        avatar.heading = heading;
        avatar.text = number.to_string().into();
        scene.animal(SPECIES[number % 5], spot(0.0).0);
    }
    scene.snapshot.plants = (0..(SIDE * SIDE) as u32).step_by(23).collect();
    let shots = (0..shots).map(|number| {
        let (position, heading) = spot([1.5, 3.0, 25.0][number % 3]);
        let mut shot =
            shot(position, [(number % 3 * 15) as f32, heading, 0.0], [60.0, 12.0, 110.0, 35.0][number % 4]);
        shot.width = 120;
        shot.height = 90;
        shot
    });
    let shots = shots.collect();
    (scene, shots)
}

#[test]
fn what_was_taken_before_or_meanwhile_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, shots) = crowd(HILLS, folder.path(), 36);
    let (first, second) = (scene.studio(), scene.studio());
    let in_order: Vec<_> =
        shots.iter().map(|shot| first.shoot(shot, &scene.snapshot, &scene.avatars)).collect();
    assert!(in_order[0] != in_order[1]);
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                for (shot, expected) in shots.iter().zip(&in_order).rev() {
                    assert!(second.shoot(shot, &scene.snapshot, &scene.avatars) == *expected, "{shot:?}");
                }
            });
        }
    });
}

#[test]
fn skipping_what_is_hidden_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for terrain in [LAWN, HILLS, TERRACES] {
        let (scene, shots) = crowd(terrain, folder.path(), 24);
        let studio = scene.studio();
        for shot in &shots {
            let quick = studio.shoot(shot, &scene.snapshot, &scene.avatars);
            assert!(quick == studio.shoot_without_culling(shot, &scene.snapshot, &scene.avatars), "{shot:?}");
        }
    }
}
