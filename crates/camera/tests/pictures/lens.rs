//! Where things land in a picture.

use ecotone_camera::Shot;

use crate::scene::{HILLS, LAWN, Point, TestScene, shot};

const EYE: Point = [0.0, 50.0, 0.0];

/// The middle and the size of the box round a ball of radius 1 at this offset from [`EYE`].
fn ball_at([x, y, z]: Point, shot: &Shot) -> Option<[f32; 4]> {
    let mut scene = TestScene::on(LAWN);
    scene.place("fruit", [x, y + EYE[1], z]);
    let [left, top, right, bottom] = scene.shoot(shot).find("fruit")?.bounds.map(|edge| edge as f32);
    Some([(left + right) / 2.0, (top + bottom) / 2.0, right - left, bottom - top])
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1.5), "{found:?} is not {expected:?}");
}

#[test]
fn the_field_of_view_is_vertical_and_pixels_are_square_at_any_size() {
    for (field_of_view, width, height) in
        [(7.0, 224, 224), (60.0, 224, 224), (20.0, 640, 120), (20.0, 61, 333)]
    {
        let mut shot = shot(EYE, [0.0; 3], field_of_view);
        shot.width = width;
        shot.height = height;
        let across = height as f32 * (1.0_f32 / 40.0).asin().tan() / (field_of_view / 2.0).to_radians().tan();
        let expected = [width as f32 / 2.0, height as f32 / 2.0, across, across];
        assert_near(&ball_at([0.0, 0.0, 40.0], &shot).unwrap(), &expected);
        let photo = TestScene::on(LAWN).shoot(&shot);
        assert_eq!((photo.width, photo.colours.len()), (width as usize, (width * height) as usize));
    }
}

#[test]
fn east_is_right_and_up_is_up_and_moving_the_lens_shifts_them_back() {
    assert_near(&ball_at([10.0, 5.0, 28.0], &shot(EYE, [0.0; 3], 90.0)).unwrap(), &[152.0, 92.0]);
    let moved = shot([15.0, EYE[1] + 10.0, 14.0], [0.0; 3], 90.0);
    assert_near(&ball_at([10.0, 5.0, 28.0], &moved).unwrap(), &[72.0, 152.0]);
}

#[test]
fn rotations_are_fives() {
    let cases = [
        ([0.0, 90.0, 0.0], [28.0, 0.0, -10.0], [152.0, 112.0]),
        ([0.0, 180.0, 0.0], [10.0, 0.0, -28.0], [72.0, 112.0]),
        ([0.0, -90.0, 0.0], [-28.0, 5.0, 0.0], [112.0, 92.0]),
        // Down, with north at the top.
        ([90.0, 0.0, 0.0], [0.0, -28.0, 10.0], [112.0, 72.0]),
        // x comes before y, so this looks down to the east.
        ([45.0, 90.0, 0.0], [20.0, -20.0, 0.0], [112.0, 112.0]),
        // z comes first, and lifts the camera's right side.
        ([0.0, 90.0, 90.0], [28.0, 10.0, 0.0], [152.0, 112.0]),
    ];
    for (rotation, offset, expected) in cases {
        assert_near(&ball_at(offset, &shot(EYE, rotation, 90.0)).unwrap(), &expected);
    }
}

#[test]
fn nothing_is_drawn_before_near_or_beyond_far() {
    let mut shot = shot(EYE, [0.0; 3], 60.0);
    shot.near = 3.0;
    shot.far = 30.0;
    let seen = [-10.0, 1.9, 4.1, 28.0, 31.1].map(|z| ball_at([0.0, 0.0, z], &shot).is_some());
    assert_eq!(seen, [false, false, true, true, false]);

    let mut scene = TestScene::on(HILLS);
    scene.place("wall", [0.0, 11.0, 2.0]).rotation.y = 80.0;
    shot.position.y = 13.0;
    let depths: Vec<_> =
        scene.shoot(&shot).picture.depth.into_iter().filter(|depth| depth.is_finite()).collect();
    assert!(depths.len() > 1000 && depths.iter().all(|depth| (2.999..30.001).contains(depth)));
}

#[test]
fn absurd_numbers_still_give_a_picture() {
    let mut scene = TestScene::on(HILLS);
    let absurd = [0.0, -1.0, 1e-30, 1e30, f32::MIN, f32::INFINITY, f32::NAN];
    for number in absurd {
        scene.place("fruit_tree", [number, 9.0, 5.0]).rotation.x = number;
        scene.avatar("a", "sign", [1.0, number, 5.0]).heading = number;
        scene.animal("fox", [2.0, 11.0, number]).heading = [number; 2];
        scene.light([number; 3], [number; 3], number);
    }
    let studio = scene.studio();
    for (number, field) in absurd.into_iter().flat_map(|number| (0..9).map(move |field| (number, field))) {
        let mut shot = shot([0.0, 13.0, 0.0], [10.0, 0.0, 0.0], 60.0);
        (shot.width, shot.height) = [(0, 0), (1, 40), (u32::MAX, 2), (33, 31)][field % 4];
        let Shot { position: at, rotation: turn, field_of_view, near, far, .. } = &mut shot;
        *[&mut at.x, &mut at.y, &mut at.z, &mut turn.x, &mut turn.y, &mut turn.z, field_of_view, near, far]
            [field] = number;
        let picture = studio.shoot(&shot, &scene.snapshot, &scene.avatars);
        let pixels = shot.width.clamp(1, 2048) * shot.height.max(1);
        assert_eq!(picture.things.iter().map(|thing| thing.pixels).sum::<u32>(), pixels, "{shot:?}");
        assert!(picture.depth.iter().all(|&depth| depth > 0.0), "{shot:?}");
    }
}
