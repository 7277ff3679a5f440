//! The pictures on fruits.

use std::{collections::BTreeSet, fs, path::Path};

use jpeg_encoder::{ColorType, Encoder};

use crate::{
    photo::{BLUE, GREEN, Photo, RED, UPRIGHT, YELLOW, hue, png, quarters},
    scene::{FRUITS, LAWN, TestScene, shot},
};

/// One fruit at a height of 20, with the label "ripe".
pub fn fruit_showing(folder: &Path, bytes: &[u8]) -> TestScene {
    let mut scene = TestScene::on(LAWN);
    let file = folder.join("fruit.jpg");
    fs::write(&file, bytes).unwrap();
    scene.place("fruit", [0.0, 20.0, 0.0]).pictures = scene.pictures("ripe", &[&file]);
    scene
}

fn photo_of(bytes: &[u8]) -> Photo {
    fruit_showing(tempfile::tempdir().unwrap().path(), bytes).shoot(&shot([0.0, 20.0, -3.0], [0.0; 3], 60.0))
}

/// The same as [`quarters`], but for its colour type.
pub fn jpeg(kind: ColorType, is_progressive: bool) -> Vec<u8> {
    let pixel = |at: usize| {
        let colour @ [red, green, blue] = [RED, GREEN, BLUE, YELLOW][at / 1152 * 2 + at % 48 / 24];
        match kind {
            ColorType::Luma => vec![red],
            ColorType::Cmyk => vec![255 - red, 255 - green, 255 - blue, 0],
            _ => colour.to_vec(),
        }
    };
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 90);
    encoder.set_progressive(is_progressive);
    encoder.encode(&(0..48 * 48).flat_map(pixel).collect::<Vec<_>>(), 48, 48, kind).unwrap();
    file
}

#[test]
fn a_picture_is_upright_and_unmirrored_from_every_side_and_distance() {
    let folder = tempfile::tempdir().unwrap();
    let scene = fruit_showing(folder.path(), &quarters(300, 300));
    for (down, heading, distance) in
        [(0.0, 0.0, 2.5), (0.0, 90.0, 6.0), (0.0, 180.0, 14.0), (-40.0, 290.0, 4.0), (90.0, 45.0, 4.0)]
    {
        let (rise, run) = f32::to_radians(down).sin_cos();
        let (east, north) = f32::to_radians(heading).sin_cos();
        let eye = [-east * run * distance, 20.0 + rise * distance, -north * run * distance];
        assert_eq!(
            scene.shoot(&shot(eye, [down, heading, 0.0], 60.0)).hues_of("ripe"),
            UPRIGHT,
            "from {eye:?}"
        );
    }
    assert_eq!(scene.shoot(&shot([3.0, 18.0, -8.0], [0.0; 3], 60.0)).hues_of("ripe"), UPRIGHT);
}

#[test]
fn any_sort_of_jpeg_or_png_will_do_whatever_its_name() {
    let files = [
        jpeg(ColorType::Rgb, false),
        jpeg(ColorType::Rgb, true),
        jpeg(ColorType::Cmyk, false),
        quarters(7, 7),
    ];
    for (number, file) in files.iter().enumerate() {
        assert_eq!(photo_of(file).hues_of("ripe"), UPRIGHT, "file {number}");
    }
    let grey = photo_of(&jpeg(ColorType::Luma, false));
    assert!(grey.colour(90, 90).iter().all(|&part| part > 150), "{:?}", grey.colour(90, 90));
    assert!(grey.colour(134, 90).iter().all(|&part| part < 30), "{:?}", grey.colour(134, 90));
}

#[test]
fn an_oblong_picture_is_cropped_to_its_middle() {
    let wide = png(90, 30, |x, _| if (30..60).contains(&x) { [220, 0, 0, 255] } else { [0, 0, 220, 255] });
    let photo = photo_of(&wide);
    let red = photo.colours_of("ripe").filter(|&colour| hue(colour) == Some(RED)).count();
    assert!(red as f32 > 0.95 * photo.find("ripe").unwrap().pixels as f32);
}

#[test]
fn each_fruit_shows_the_file_that_its_thing_names_and_the_seed_chooses() {
    let folder = tempfile::tempdir().unwrap();
    let colours = [RED, GREEN, BLUE, YELLOW];
    let files = [0, 1, 2, 3].map(|number| {
        let file = folder.path().join(number.to_string());
        let [red, green, blue] = colours[number];
        fs::write(&file, png(2, 2, |_, _| [red, green, blue, 255])).unwrap();
        file
    });
    let mut scene = TestScene::on(LAWN);
    scene.place("fruit_tree", [0.0; 3]).pictures =
        scene.pictures("canker", &files.each_ref().map(|file| &**file));
    let mut crops = BTreeSet::new();
    for seed in 0..4 {
        scene.scenery.seed = seed;
        let shown = (0..).zip(FRUITS).map(|(part, [_, y, z])| {
            let photo = scene.shoot(&shot([-6.0, y, z], [0.0, 90.0, 0.0], 15.0));
            let thing = photo.thing(112, 112);
            assert_eq!((&*thing.label, thing.part), ("canker", part));
            assert_eq!(hue(photo.colour(112, 112)), Some(colours[thing.picture.parse::<usize>().unwrap()]));
            thing.picture.clone()
        });
        crops.insert(shown.collect::<Vec<_>>());
    }
    assert!(crops.len() > 1);
}

#[test]
fn a_fruit_whose_file_is_unreadable_is_plain_orange_and_keeps_its_label() {
    let mut bare = TestScene::on(LAWN);
    bare.place("fruit", [0.0, 20.0, 0.0]).pictures = bare.pictures("ripe", &[]);
    let plain = bare.shoot(&shot([0.0, 20.0, -3.0], [0.0; 3], 60.0));
    let [red, green, blue] = plain.colour(112, 112);
    assert!(red > 190 && (100..160).contains(&green) && blue < 50);
    for bytes in [&b""[..], b"GIF89a", &quarters(8, 8)[..40], &jpeg(ColorType::Rgb, false)[..30]] {
        let photo = photo_of(bytes);
        assert!(photo.colours == plain.colours && photo.find("ripe").is_some());
    }
}
