//! Keeping results, refusing those of another scenario, and drawing them.

use std::fs;

use ecotone_lab::{
    Sweep,
    internal::{JobReply, Shard},
    merge, report_sweep,
};
use serde_json::json;
use tempfile::tempdir;

use super::{HEAD, begin, column, rows_of};

/// Gives the run in this row a made-up outcome, in which the foxes last or die out.
pub(super) fn finish(sweep: &Sweep, row: usize, foxes: u64) {
    let population = |species, end: u64| json!({ "species": species, "extinct_at_tick": (end == 0).then_some(7), "counts": [9, end] });
    let outcome = json!({
        "ticks": 10, "state_hash": "0123456789abcdef", "adapter": null, "stopped": false, "tick_seconds": 0.1, "ticks_per_sample": 100,
        "populations": [population("plant", 5), population("fox", foxes)],
    });
    let reply = json!({ "run_id": rows_of(sweep)[row]["run_id"], "outcome": outcome });
    sweep.store(serde_json::from_value(reply).unwrap()).unwrap();
}

fn fail(sweep: &Sweep, row: usize, error: &str) {
    sweep.store(JobReply::new(&rows_of(sweep)[row]["run_id"], Err(error.into()))).unwrap();
}

#[test]
fn a_changed_scenario_mind_or_length_is_refused_once_there_is_a_result() {
    let folder = tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let scenario = "[species.fox]\ncount = 3\ngrazes = [\"grass\"]\nmind = \"fox.asl\"\n";
    let mind = "calm.\n";
    let plan = format!("scenario = \"mine.toml\"\n{HEAD}");
    let complaint = |plan: &str| begin(folder.path(), plan, "out").err().map(|error| error.to_string());
    write("fox.asl", mind);
    write("mine.toml", &scenario.replace('3', "5"));
    fail(&begin(folder.path(), &plan, "out").unwrap(), 0, "no");
    write("mine.toml", scenario);
    finish(&begin(folder.path(), &plan, "out").unwrap(), 0, 2);

    assert!(
        complaint(&plan.replace("10", "20")).unwrap().contains("the length was 10 ticks, and is 20 ticks")
    );
    write("fox.asl", "angry.\n");
    assert!(complaint(&plan).unwrap().contains("fox.asl differs"));
    write("fox.asl", &mind.replace('\n', "\r\n"));
    write("mine.toml", &scenario.replace('3', "4"));
    assert!(complaint(&plan).unwrap().contains("`species.fox.count` was 3, and is 4"));
    write("mine.toml", &format!("# A comment changes nothing.\n{scenario}"));
    assert_eq!(column(&rows_of(&begin(folder.path(), &plan, "out").unwrap()), "status"), ["ok"]);
}

#[test]
fn a_damaged_result_is_done_again_and_a_failure_never_replaces_a_sound_one() {
    let folder = tempdir().unwrap();
    let sweep = begin(folder.path(), "ticks = 10\nseeds = 2", "out").unwrap();
    for row in 0..2 {
        finish(&sweep, row, 2);
    }
    fail(&sweep, 0, "a second try has crashed");
    let file = sweep.folder().join(format!("runs/{}.json", rows_of(&sweep)[1]["run_id"]));
    fs::write(&file, &fs::read(&file).unwrap()[..90]).unwrap();
    assert_eq!(column(&rows_of(&sweep), "status"), ["ok", "missing"]);
    assert_eq!(sweep.pending(Shard::WHOLE).unwrap().len(), 1);
}

#[test]
fn merging_prefers_a_result_to_a_failure_and_refuses_two_that_differ() {
    let folder = tempdir().unwrap();
    let [one, two, three] = ["one", "two", "three"].map(|out| begin(folder.path(), HEAD, out).unwrap());
    let into_all = |sweeps: &[&Sweep]| {
        let folders: Vec<_> = sweeps.iter().map(|sweep| sweep.folder().to_owned()).collect();
        merge(&folders, &folder.path().join("all"))
    };
    fail(&one, 0, "no");
    finish(&two, 0, 2);
    finish(&three, 0, 3);
    assert_eq!(column(&rows_of(&into_all(&[&one, &two, &one]).unwrap()), "fox_count"), ["2"]);
    assert!(into_all(&[&three]).err().unwrap().to_string().contains("different results of one run"));
}

#[test]
fn no_plan_takes_another_plans_runs_out_of_the_tables_unasked() {
    let folder = tempdir().unwrap();
    let with_seeds = |seeds, out| begin(folder.path(), format!("ticks = 10\nseeds = {seeds}"), out).unwrap();
    let early = with_seeds("[1]", "one");
    let other = with_seeds("[2, 3]", "two");
    let folders = [early.folder().into(), other.folder().into()];
    assert!(merge(&folders, early.folder()).err().unwrap().to_string().contains("runs that the other lacks"));
    with_seeds("3", "one");
    assert!(early.tabulate(None).unwrap_err().to_string().contains("another plan meanwhile"));
    assert_eq!(rows_of(&merge(&folders, early.folder()).unwrap()).len(), 3);
}

#[test]
fn a_folder_that_has_lost_its_plan_keeps_its_results() {
    let folder = tempdir().unwrap();
    finish(&begin(folder.path(), HEAD, "out").unwrap(), 0, 2);
    fs::remove_file(folder.path().join("out/sweep.json")).unwrap();
    assert!(begin(folder.path(), HEAD.replace("10", "20"), "out").is_err());
    assert_eq!(column(&rows_of(&begin(folder.path(), HEAD, "out").unwrap()), "status"), ["ok"]);
}

#[test]
fn the_report_pools_a_hypercube_but_not_a_grid() {
    let folder = tempdir().unwrap();
    let vary = "vary.plants.energy = { from = 1, to = 10, step = 1 }\n[hypercube]\nsamples = 12\nplants.cap = [0.1, 0.2]";
    let sweep = begin(folder.path(), format!("{HEAD}{vary}"), "out").unwrap();
    finish(&sweep, 0, 2);
    let page = report_sweep(&sweep, &[]).unwrap();
    assert_eq!(["col", "row"].map(|side| page.matches(&format!("scope=\"{side}\"")).count()), [10, 3]);
}

#[test]
fn the_report_counts_a_failure_as_no_extinction_and_keeps_text_as_text() {
    let folder = tempdir().unwrap();
    let plan = "ticks = 10\nseeds = 4\n[vary]\nname = [\"<script>\"]\nspecies.fox.count = [20, 40]";
    let sweep = begin(folder.path(), plan, "out").unwrap();
    assert!(report_sweep(&sweep, &[]).unwrap().contains("Missing runs (8)"));
    for (row, foxes) in [(0, 0), (1, 3), (4, 3), (5, 3)] {
        finish(&sweep, row, foxes);
    }
    fail(&sweep, 6, "<img src=x>");

    let page = report_sweep(&sweep, &["species.fox.count".into(), "name".into()]).unwrap();
    let expected =
        ["<b>50%</b><small>9–91<", "<b>100%</b><small>34–100<", "Failed runs (1)", "Missing runs (3)"];
    for text in expected.iter() {
        assert!(page.contains(text), "{text}");
    }
    assert!(
        page.contains("&lt;script&gt;") && !["<script", "<img", "NaN"].iter().any(|text| page.contains(text))
    );
    assert!(
        report_sweep(&sweep, &["fox".into()])
            .unwrap_err()
            .to_string()
            .contains("these do: name, species.fox")
    );
}

#[test]
fn every_set_gets_one_seed_before_any_gets_the_next() {
    let folder = tempdir().unwrap();
    let sweep = begin(folder.path(), "ticks = 10\nseeds = 2\nvary.plants.energy = [1, 2, 3]", "out").unwrap();
    let rows = rows_of(&sweep);
    assert_eq!(column(&rows, "seed"), ["1", "2", "1", "2", "1", "2"]);
    let order: Vec<_> =
        sweep.pending(Shard::WHOLE).unwrap().into_iter().map(|run| sweep.run_id(run)).collect();
    assert_eq!(order, [0, 2, 4, 1, 3, 5].map(|row| rows[row]["run_id"].clone()));
}
