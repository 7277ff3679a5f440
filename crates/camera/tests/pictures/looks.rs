//! Light, shadow and the built-in models.

use ecotone_contract::Flags;

use crate::{
    photo::{BLUE, Photo, RED, hue},
    scene::{AVATAR_TYPES, LAWN, SPECIES, TestScene, shot},
};

fn share_of(photo: &Photo, label: &str, colour: [u8; 3]) -> f32 {
    let count = photo.colours_of(label).filter(|&found| hue(found) == Some(colour)).count();
    count as f32 / photo.find(label).unwrap().pixels as f32
}

#[test]
fn a_light_brightens_what_faces_it_in_its_own_colour() {
    let wall = |heading: f32, colour, intensity| {
        let mut scene = TestScene::on(LAWN);
        scene.light([30.0, heading, 0.0], colour, intensity);
        scene.place("wall", [0.0, 0.0, 6.0]);
        scene.shoot(&shot([0.0, 1.5, 0.0], [0.0; 3], 60.0))
    };
    let [lit, behind, dim] = [(0.0, 2.0), (180.0, 2.0), (0.0, 0.3)]
        .map(|(heading, intensity)| wall(heading, [1.0; 3], intensity).brightness("wall"));
    assert!(lit > 1.3 * behind && lit > 1.5 * dim, "{lit} {behind} {dim}");
    assert!(share_of(&wall(0.0, [1.0, 0.0, 0.0], 2.0), "wall", RED) > 0.9);
}

#[test]
fn a_shadow_falls_away_from_the_sun() {
    let mut scene = TestScene::on(LAWN);
    scene.light([45.0, 90.0, 0.0], [1.0; 3], 2.0);
    let from_above = shot([0.0, 28.0, 0.0], [90.0, 0.0, 0.0], 90.0);
    let bare = scene.shoot(&from_above);
    scene.place("tree", [0.0; 3]);
    let shaded = scene.shoot(&from_above);
    // The crown is 6 up, and a length of 1 covers 4 pixels.
    let [west, east] = [88, 136]
        .map(|column| f32::from(shaded.colour(column, 112)[1]) / f32::from(bare.colour(column, 112)[1]));
    assert!(west > 0.95 && east < 0.75, "{west} {east}");
}

#[test]
fn every_vehicle_takes_its_colour() {
    for model in AVATAR_TYPES.into_iter().filter(|&model| model != "sign") {
        let mut scene = TestScene::on(LAWN);
        scene.avatar("a", model, [0.0; 3]);
        for (colour, paint) in [(RED, [1.0, 0.0, 0.0, 1.0]), (BLUE, [0.0, 0.0, 1.0, 1.0])] {
            scene.avatars[0].colour = Some(paint);
            let photo = scene.shoot(&shot([4.0, 3.0, 4.0], [20.0, 225.0, 0.0], 45.0));
            assert!(share_of(&photo, model, colour) > 0.1, "{model}");
        }
    }
}

#[test]
fn an_animal_shows_its_sex_its_age_and_its_heading() {
    for species in SPECIES {
        let photo = |flags, heading| {
            let mut scene = TestScene::on(LAWN);
            let animal = scene.animal(species, [0.0, 0.2, 0.0]);
            animal.flags = flags;
            animal.heading = heading;
            scene.shoot(&shot([0.0, 3.0, 0.0], [90.0, 0.0, 0.0], 45.0))
        };
        let (male, female) = (photo(Flags::default(), [1.0, 0.0]), photo(Flags::FEMALE, [0.0, 1.0]));
        assert!(share_of(&male, species, RED) > 0.3 && share_of(&female, species, BLUE) > 0.3, "{species}");
        let [left, top, right, bottom] = male.find(species).unwrap().bounds;
        assert_eq!(female.find(species).unwrap().bounds, [top, 224 - right, bottom, 224 - left], "{species}");
        let young = photo(Flags::JUVENILE, [1.0, 0.0]);
        assert!(2 * young.find(species).unwrap().pixels < male.find(species).unwrap().pixels, "{species}");
    }
}

#[test]
fn a_sign_reads_the_same_from_both_sides() {
    let mut scene = TestScene::on(LAWN);
    let sign = scene.avatar("probe", "sign", [0.0; 3]);
    sign.label = "probe".into();
    sign.text = "19.40°C".into();
    let ink = |scene: &TestScene, z: f32, heading| {
        let photo = scene.shoot(&shot([0.0, 1.6, z], [0.0, heading, 0.0], 40.0));
        let is_ink = |at: usize| photo.thing(at % 224, at / 224).label == "sign" && photo.colours[at][2] < 50;
        (0..224 * 224).map(is_ink).collect::<Vec<_>>()
    };
    let differences = |a: &[bool], b: &[bool]| a.iter().zip(b).filter(|(a, b)| a != b).count();
    let (front, back) = (ink(&scene, 4.0, 180.0), ink(&scene, -4.0, 0.0));
    scene.avatars[0].text = "C°04.91".into();
    assert!(4 * differences(&front, &back) < differences(&front, &ink(&scene, 4.0, 180.0)));
}
