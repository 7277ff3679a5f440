//! Recordings that are unfinished, were saved again, or are wrong.

use super::support::{Run, TABLES, WARREN, summary};

const UNFINISHED: &str = "This run is still going, or was killed.";

fn refusal(run: &Run) -> String {
    let error = run.report().unwrap_err();
    assert!(error.is_bad_input());
    error.to_string()
}

#[test]
fn a_run_that_is_still_going_is_reported_so_far() {
    let (run, _recorder) = Run::going(WARREN, 200);
    let page = run.page();
    assert!(page.contains(UNFINISHED));
    assert_eq!(summary(&page, "rabbit")[0], "60");
}

#[test]
fn a_killed_run_may_end_anywhere_and_its_half_row_is_left_out() {
    let (run, _) = Run::going(WARREN, 60);
    for table in TABLES {
        let whole = run.edit(table, str::to_owned);
        for length in (0..40).chain(whole.len() - 40..whole.len()) {
            let cut = &whole[..length];
            run.edit(table, |_| cut[..cut.rfind('\n').map_or(0, |end| end + 1)].into());
            let without_half_row = run.page();
            run.edit(table, |_| cut.into());
            assert!(run.page() == without_half_row, "{table} cut to {length} bytes");
        }
        run.edit(table, |_| whole);
    }
}

#[test]
fn tables_that_a_spreadsheet_saved_give_the_same_page() {
    let run = Run::finished(WARREN, 200);
    let page = run.page();
    let savings: [fn(&str) -> String; 5] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.trim_end().into(),
        |text| text.replace("\n200,", "\n2e+02,").replace("\n2,", "\n2.0,"),
        |text| text.replace(".0,", ",") + ",,,\r\n\r\n",
        |text| text.lines().map(|row| format!("\"{}\"\r\n", row.replace(',', "\",\""))).collect(),
    ];
    for (number, save) in savings.into_iter().enumerate() {
        for table in TABLES {
            let original = run.edit(table, save);
            assert!(run.page() == page, "{table}, saving {number}");
            run.edit(table, |_| original);
        }
    }
}

#[test]
fn a_wrong_row_is_named_by_file_and_line() {
    let run = Run::finished(WARREN, 4);
    let faults = [
        ("populations.csv", "0,0,fox,many,,", "`count` is \"many\", which is not a whole number"),
        ("populations.csv", "0,0,fox,1.000,,", "`count` is \"1.000\""),
        ("populations.csv", "-1,0,fox,1,,", "`tick` is \"-1\""),
        ("populations.csv", "0,0,wolf,1,,", "\"wolf\", which is not a species in run.json"),
        ("populations.csv", "0,0,fox", "the header has 6 cells, and this row has 3"),
        ("populations.csv", "4,2,fox,1,,", "tick 4 follows tick 4"),
        ("traits.csv", "0,0,fox,wit,NaN,0,0,0", "`mean` is \"NaN\""),
        ("traits.csv", "0,0,fox,wit,1,1e999,0,0", "`sd` is \"1e999\""),
        ("deaths.csv", "5,0,1,fox,age,,,1,1,1", "not within the 4 ticks"),
        ("deaths.csv", "1,0,1,fox,,,,1,1,1", "`cause` is \"\", which is not a name"),
        ("deaths.csv", "1,0,1,fox,eaten,2,wolf,1,1,1", "`killer_species` is \"wolf\""),
        ("births.csv", "1,\"0", "a quotation mark opens here"),
    ];
    for (table, row, problem) in faults {
        for ending in ["\n", "\r\n"] {
            let original = run.edit(table, |text| format!("{text}{row}\n").replace('\n', ending));
            let message = refusal(&run);
            let line = original.lines().count() + 1;
            assert!(
                message.contains(&format!("{table}, line {line}: ")) && message.contains(problem),
                "{message}"
            );
            run.edit(table, |_| original);
        }
    }
}

#[test]
fn a_wrong_file_is_named() {
    let run = Run::finished(WARREN, 4);
    let faults = [
        (
            "populations.csv",
            ",",
            ";",
            "line 1: the header has no column `tick` (its first is \"tick;seconds;",
        ),
        ("populations.csv", "4,2.0,fox", "3,1.5,fox", "\"fox\" has none for the last tick, 4"),
        ("births.csv", "tick,", "tick,\r", "the lines do not end in line feeds"),
        ("run.json", "0.5", "0", "`tick_seconds` is 0.0"),
        ("run.json", "\"seed\"", "seed", "line 8"),
    ];
    for (file, old, new, problem) in faults {
        let original = run.edit(file, |text| text.replace(old, new));
        let message = refusal(&run);
        assert!(message.contains(file) && message.contains(problem), "{message}");
        run.edit(file, |_| original);
    }
    run.edit("deaths.csv", |_| String::new());
    assert!(refusal(&run).ends_with("deaths.csv: it is empty"));
    for file in ["births.csv", "scenario.toml", "run.json"] {
        run.remove(file);
        assert!(refusal(&run).contains(file));
    }
}

#[test]
fn a_lost_row_is_pointed_out() {
    let run = Run::finished(WARREN, 200);
    for table in ["traits.csv", "births.csv", "deaths.csv"] {
        let original = run.edit(table, |text| text.trim_end().rsplit_once('\n').unwrap().0.into());
        assert!(run.page().contains("do not match its numbers"), "{table}");
        run.edit(table, |_| original);
    }
}

#[test]
fn the_largest_numbers_are_drawn() {
    let (run, _) = Run::going(WARREN, 0);
    let most = u64::MAX;
    run.edit("populations.csv", |text| format!("{text}{most},0,rabbit,{most},,\n{most},0,fox,0,,\n"));
    run.edit("deaths.csv", |text| format!("{text}{most},0,1,rabbit,eaten,2,fox,1,1,1\n"));
    assert!(run.page().contains("Predators and prey"));
}
