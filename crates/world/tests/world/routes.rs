//! The Moving AI benchmarks, which are not in the repository. They are looked for in `MOVING_AI`, or else in
//! `../shared/data/movingai`.

use std::{fs, path::PathBuf};

use ecotone_world::internal::PathBenchmark;

#[test]
#[cfg_attr(not(has_moving_ai), ignore = "needs the Moving AI benchmarks: set MOVING_AI to their folder")]
fn every_moving_ai_row_gets_its_optimal_length() {
    let folder = PathBuf::from(env!("MOVING_AI"));
    let sets = [
        ("arena.map", "arena.map.scen"),
        ("random-32-32-10.map", "random-32-32-10-random-1.scen"),
        ("maze512-32-0.map", "maze512-32-0.map.scen"),
    ];
    for (map, queries) in sets {
        // The whole maze takes minutes.
        let stride =
            if map.starts_with("maze") && std::env::var_os("ECOTONE_FULL").is_none() { 40 } else { 1 };
        let rows = fs::read_to_string(folder.join(queries)).unwrap();
        let sample = tempfile::NamedTempFile::new().unwrap();
        fs::write(&sample, rows.lines().step_by(stride).collect::<Vec<_>>().join("\n")).unwrap();
        let benchmark = PathBenchmark::read(&folder.join(map), sample.path()).unwrap();
        assert!(benchmark.published().len() > 100);
        for (row, (found, published)) in
            benchmark.lengths().into_iter().zip(benchmark.published()).enumerate()
        {
            assert!(
                found.is_some_and(|found| (found - published).abs() < 1e-4),
                "{map}, row {row}: {found:?} for {published}"
            );
        }
    }
}

#[test]
fn a_route_cuts_no_corner_and_an_enclosed_goal_has_none() {
    let folder = tempfile::tempdir().unwrap();
    let map = folder.path().join("m.map");
    let queries = folder.path().join("m.scen");
    fs::write(&map, "type octile\nheight 2\nwidth 4\nmap\n.@.@\n..@.\n").unwrap();
    fs::write(&queries, "version 1\n0 m 4 2 0 0 1 1 2\n0 m 4 2 0 0 2 0 0\n").unwrap();
    assert_eq!(PathBenchmark::read(&map, &queries).unwrap().lengths(), [Some(2.0), None]);
}
