//! Input that is far too large is refused by name.

use std::fs::File;

use ecotone_contract::internal::Asset;
use ecotone_world::Scenario;

use crate::five::folder;

/// One copy for each number below `count`, with that number in place of `#`.
fn numbered(line: &str, count: usize) -> String {
    (0..count).map(|number| line.replace('#', &number.to_string()) + "\n").collect()
}

#[test]
fn a_scenario_with_too_much_in_it_is_refused() {
    let cases = [
        (numbered("species.s#.count = 20_000_000", 3), "more than 50000000 founders"),
        (numbered("[species.s#]", 65), "`species` has more than 64 entries"),
        ("terrain = { width = 16384, depth = 16384 }".into(), "more than 100000000 tiles"),
        ("terrain.width = 16385".into(), "must be from 1 to 16384"),
        (numbered("[[sky.obstacles]]\ncentre = [#, 0, 0]\nradius = 1", 1025), "more than 1024 entries"),
        (numbered("[prefabs.p#]", 1001), "up to 1000 entries"),
        (numbered("[[avatars.Robot.cameras]]", 65), "`avatars.Robot.cameras` has more than 64 entries"),
        (format!("prefabs.Tree.fruits = [{}]", numbered("[0, 0, 0],", 1001)), "more than 1000 entries"),
        (format!("name = '{}'", "a".repeat(81)), "1 to 80 characters"),
        (format!("seed = {}", "[".repeat(10_000)), "not valid TOML"),
    ];
    for (text, expected) in cases {
        let error = Scenario::parse(&text, &[]).expect_err(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_file_that_is_too_large_is_refused() {
    let home = folder(&[]);
    let path = home.path().join("huge");
    File::create(&path).unwrap().set_len((1 << 30) + 1).unwrap();
    let error = Scenario::load(path.to_str().unwrap(), &[]).unwrap_err().to_string();
    assert!(error.ends_with("it is larger than 64 MiB"), "{error}");
    assert_eq!(Asset::File(path).read().unwrap_err().to_string(), "it is larger than 1 GiB");
}
