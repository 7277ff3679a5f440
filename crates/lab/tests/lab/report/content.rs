//! What the page says of sound recordings.

use ecotone_world::Cause;

use super::support::{Run, WARREN, summary};

#[test]
fn the_summary_and_the_keys_agree_with_the_world() {
    let run = Run::finished(WARREN, 200);
    let page = run.page();
    let samples: Vec<_> = run.counts.iter().step_by(2).map(|counts| counts[0]).collect();
    let trough = *samples.iter().min().unwrap();
    let peak = *samples.iter().max().unwrap();
    let when = |count| format!("at {} s", samples.iter().position(|&sample| sample == count).unwrap());
    let mean = samples.windows(2).map(|pair| (pair[0] + pair[1]) as f64 / 2.0).sum::<f64>() / 100.0;
    let born = run.world.born(0);
    let eaten = run.world.dead(0, Cause::Eaten);
    let dead: u64 = Cause::ALL.iter().map(|&cause| run.world.dead(0, cause)).sum();
    assert!(born > 0 && eaten > 0);

    let expected = format!(
        "60|{trough}|{}|{mean:.0}|{peak}|{}|{}|{born}|{dead}|–",
        when(trough),
        when(peak),
        samples[100]
    );
    assert_eq!(summary(&page, "rabbit").join("|"), expected);
    assert!(page.contains(&format!("eaten <b>{eaten}</b>")));
    assert!(page.contains(&run.world.state_hash().unwrap().to_string()));
    for chart in ["The number of fox against the number of rabbit", "The vision of rabbit over time"] {
        assert!(page.contains(chart), "{chart}");
    }
    assert!(!page.contains(r#"class="notice""#));
}

#[test]
fn only_what_flies_has_its_flock_drawn() {
    let page = Run::finished(&format!("{WARREN}\n[species.gnat]\ncount = 30\nboid = {{}}"), 20).page();
    assert!(page.contains("The polarisation of gnat over time") && page.contains("airborne <b>30</b>"));
    assert!(!page.contains("The polarisation of fox"));
}

#[test]
fn an_extinction_is_timed_by_the_last_death() {
    let run = Run::finished(WARREN, 200);
    let tick = run.counts.iter().position(|counts| counts[1] == 0).unwrap();
    assert_eq!(summary(&run.page(), "fox")[9], format!("{} s", tick as f64 * 0.5));
}

#[test]
fn a_species_that_never_lived_is_not_extinct() {
    let page = Run::finished(&WARREN.replace("count = 8", "count = 0"), 10).page();
    assert_eq!(summary(&page, "fox").join("|"), "0|0|at 0 s|0|0|at 0 s|0|0|0|–");
}

#[test]
fn a_run_of_no_ticks_has_a_summary_and_no_charts() {
    let page = Run::finished(WARREN, 0).page();
    assert_eq!(summary(&page, "fox").join("|"), "8|8|at 0 s|8|8|at 0 s|8|0|0|–");
    assert!(!page.contains("<svg"));
}

#[test]
fn sixty_four_species_are_all_drawn() {
    let species: String =
        (0..64).map(|number| format!("species.s{number} = {{ count = 2, grazes = ['grass'] }}\n")).collect();
    let page = Run::finished(&format!("terrain = {{ width = 60, depth = 60 }}\n{species}"), 3).page();
    for number in 0..64 {
        assert!(page.contains(&format!("The number of s{number} over time")));
        assert!(page.contains(&format!("The speed of s{number} over time")));
    }
}

#[test]
fn a_long_run_makes_a_small_page_that_keeps_its_extremes() {
    let (run, _) = Run::going(WARREN, 0);
    run.edit("populations.csv", |start| {
        let count = |tick| match tick {
            70_002 => 9000,
            70_004 => 3,
            _ => 50 + tick % 7,
        };
        let rows: String = (1..=200_000).map(|tick| format!("{tick},,rabbit,{},,\n", count(tick))).collect();
        format!("{start}{rows}")
    });
    let page = run.page();
    assert_eq!(summary(&page, "rabbit")[1..6], ["3", "at 35002 s", "53", "9000", "at 35001 s"]);
    assert!(page.len() < 80_000, "{}", page.len());
}

#[test]
fn names_and_colours_stay_text_and_the_page_loads_nothing() {
    let run = Run::finished(&WARREN.replace("warren", "</title><i>cats & dogs"), 200);
    run.edit("run.json", |text| text.replace("\"#", r#""red\"><i>#"#));
    for file in ["run.json", "populations.csv", "traits.csv", "births.csv", "deaths.csv"] {
        run.edit(file, |text| text.replace("fox", "<i>fox").replace("eaten", "<i>").replace(",urge", ",<i>"));
    }
    let page = run.page();
    assert!(page.contains("<h1>&lt;/title&gt;&lt;i&gt;cats &amp; dogs</h1>"));
    assert_eq!(summary(&page, "&lt;i&gt;fox")[0], "8");
    for markup in ["<i>", "<script", "<link", "<img", "href=", "url("] {
        assert!(!page.contains(markup), "{markup}");
    }
}

#[test]
fn causes_of_death_are_drawn_as_the_runs_schema_says() {
    let run = Run::finished(WARREN, 200);
    let key = |colour: &str, cause: &str| format!(r#"style="--colour:{colour}"></span>{cause} <b>"#);
    assert!(run.page().contains(&key("#d55e00", "eaten")));

    for file in ["run.json", "deaths.csv"] {
        run.edit(file, |text| text.replace("eaten", "caught").replace("#d55e00", "#123456"));
    }
    assert!(run.page().contains(&key("#123456", "caught")));

    run.edit("run.json", |text| text.replace("#123456", "red;background:url(x)"));
    let page = run.page();
    assert!(page.contains(&key("#b6c0bf", "caught")) && !page.contains("url("));
}
