//! Damaged and forged recordings: each reader names the damage or gets by, and none panics.

use std::{fs, path::PathBuf};

use ecotone_contract::Stream;
use ecotone_lab::internal::RestoredWorld;
use ecotone_recording::{Recording, RecordingError};

use crate::{
    forged::{fork_and_run, read_every_way, reframe, unframe},
    runs::{age, copy_of, sample},
};

fn cases(usual: u64) -> u64 {
    if std::env::var_os("ECOTONE_FULL").is_some() { usual * 10 } else { usual }
}

/// The path of each segment's log, in order.
fn logs(recording: &Recording) -> Vec<PathBuf> {
    recording
        .checkpoints()
        .iter()
        .map(|tick| recording.folder().join(format!("log/{tick:010}.log")))
        .collect()
}

fn mangle(bytes: &mut Vec<u8>, random: &mut Stream) {
    const HUGE_LENGTH: [u8; 9] = [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f];
    let place = random.below(bytes.len() as u32) as usize;
    match random.below(8) {
        0 => bytes.truncate(place),
        1 => {
            bytes.splice(place..=place, HUGE_LENGTH);
        }
        2 => bytes[place] = [0, 0x7f, 0xff][random.below(3) as usize],
        _ => bytes[place] ^= 1 << random.below(8),
    }
}

#[test]
fn a_flipped_bit_is_a_torn_tail_in_the_last_page_and_is_named_anywhere_else() {
    let folder = copy_of(&sample(1));
    let recording = Recording::open(folder.path()).unwrap();
    let logs = logs(&recording);
    let mut random = Stream::keyed(1, 0, 0, 0);
    let last_page = 20 + unframe(logs.last().unwrap()).1.last().unwrap().len();
    for _ in 0..cases(300) {
        let log = &logs[random.below(logs.len() as u32) as usize];
        let path = if random.chance(0.7) { log.clone() } else { log.with_extension("checkpoint") };
        let whole = fs::read(&path).unwrap();
        let near_the_end = random.chance(0.3).then(|| whole.len() - 1 - random.below(60) as usize);
        let mut bytes = whole.clone();
        let place = near_the_end.unwrap_or(random.below(whole.len() as u32) as usize);
        bytes[place] ^= 1 << random.below(8);
        fs::write(&path, bytes).unwrap();
        match recording.verify().map(|verified| verified.torn_tail) {
            Ok(Some(tail)) => {
                assert_eq!((&path, tail.bytes), (logs.last().unwrap(), last_page as u64));
                assert!(place as u64 >= tail.offset);
            }
            Err(RecordingError::Damaged { path: named, offset, .. }) => {
                assert!(named == path && offset <= place as u64)
            }
            other => panic!("byte {place} of {path:?}: {other:?}"),
        }
        fs::write(&path, whole).unwrap();
    }
}

#[test]
fn the_last_log_cut_anywhere_keeps_every_whole_page() {
    let folder = copy_of(&sample(1));
    let recording = Recording::open(folder.path()).unwrap();
    let path = logs(&recording).pop().unwrap();
    let whole = fs::read(&path).unwrap();
    let (line, pages) = unframe(&path);
    let ends =
        pages.iter().scan(line.len(), |end, page| Some(*end + 20 + page.len()).inspect(|&next| *end = next));
    let ends: Vec<_> = ends.collect();
    for length in (ends[0]..whole.len()).step_by(37) {
        // A power cut can leave zeros where the rest was to be.
        for zeros in [0, 4096] {
            fs::write(&path, [&whole[..length], &vec![0; zeros]].concat()).unwrap();
            let verified = recording.verify().unwrap();
            assert_eq!(verified.last_tick, recording.last_tick().unwrap());
            let kept = verified.torn_tail.map_or(length, |tail| tail.offset as usize);
            assert!(ends.contains(&kept) && !ends.iter().any(|&end| end > kept && end <= length), "{length}");
        }
    }
}

#[test]
fn a_missing_segment_is_named() {
    let folder = copy_of(&sample(1));
    fs::remove_file(&logs(&Recording::open(folder.path()).unwrap())[1]).unwrap();
    let error = Recording::open(folder.path()).unwrap().verify().unwrap_err().to_string();
    assert!(error.contains("it ends at tick 30, and the next log starts at 60"), "{error}");
}

#[test]
fn no_forged_page_makes_a_reader_panic() {
    let folder = copy_of(&sample(1));
    let recording = Recording::open(folder.path()).unwrap();
    let logs = logs(&recording);
    let mut random = Stream::keyed(2, 0, 0, 0);
    let mut complaints = 0;
    let (line, pages) = unframe(&logs[0]);
    reframe(&logs[0], line, &pages);
    assert_eq!(fs::read(&logs[0]).unwrap(), fs::read(sample(1).join("log/0000000000.log")).unwrap());
    for _ in 0..cases(150) {
        let segment = random.below(logs.len() as u32) as usize;
        let (line, pages) = unframe(&logs[segment]);
        let mut forged = pages.clone();
        mangle(&mut forged[random.below(pages.len() as u32) as usize], &mut random);
        reframe(&logs[segment], line.clone(), &forged);
        complaints +=
            4 - read_every_way(&recording, random.below(20).into(), recording.checkpoints()[segment] + 9);
        reframe(&logs[segment], line, &pages);
    }
    assert!(complaints > 100, "{complaints}");
}

#[test]
fn no_forged_checkpoint_makes_the_world_panic() {
    // Under other rules its hash cannot be checked, so whatever passes the other checks gets to run.
    let folder = copy_of(&sample(1));
    age(folder.path());
    let recording = Recording::open(folder.path()).unwrap();
    let path = folder.path().join("log/0000000060.checkpoint");
    let (line, payloads) = unframe(&path);
    let mut random = Stream::keyed(3, 0, 0, 0);
    let mut ran = 0;
    for _ in 0..cases(400) {
        let mut forged = payloads.clone();
        mangle(&mut forged[0], &mut random);
        reframe(&path, line.clone(), &forged);
        ran += u64::from(fork_and_run(&recording, 60));
    }
    assert!((cases(40)..cases(360)).contains(&ran), "{ran}");
}

#[test]
fn no_forged_avatar_or_order_makes_the_world_panic() {
    let folder = copy_of(&sample(1).with_file_name("format-1-avatars"));
    let recording = Recording::open(folder.path()).unwrap();
    let mut random = Stream::keyed(4, 0, 0, 0);
    let mut forge = |name: &str, frame: usize, is_read: &dyn Fn() -> bool| {
        let path = folder.path().join(name);
        let mut read = 0;
        let (line, payloads) = unframe(&path);
        for _ in 0..cases(100) {
            let mut forged = payloads.clone();
            mangle(&mut forged[frame], &mut random);
            reframe(&path, line.clone(), &forged);
            read += u64::from(is_read());
        }
        reframe(&path, line, &payloads);
        assert!((1..cases(100)).contains(&read), "{read}");
    };
    forge("log/0000000000.log", 1, &|| fork_and_run(&recording, 29));
    age(folder.path());
    let aged = Recording::open(folder.path()).unwrap();
    forge("log/0000000030.checkpoint", 0, &|| fork_and_run(&aged, 30));
}

#[test]
fn a_forged_walk_in_a_direction_of_huge_length_is_refused() {
    let folder = copy_of(&sample(1));
    age(folder.path());
    let path = folder.path().join("log/0000000060.checkpoint");
    let (line, mut payloads) = unframe(&path);
    // The exponent of one direction. Checking that stride for obstacles would take hours.
    payloads[0][1736] = 0x7f;
    reframe(&path, line, &payloads);
    let error = RestoredWorld::fork(&Recording::open(folder.path()).unwrap(), 60, &[], None).err().unwrap();
    assert!(error.to_string().contains("an animal is in an impossible state"), "{error}");
}
