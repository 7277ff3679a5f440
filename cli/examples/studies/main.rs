//! The studies behind `docs/ecology.md`. Each prints a Markdown table, and fails if its claim does not hold.
//!
//!     cargo run --release --example studies -- lasting|ablations|reference|minds [FIRST_SEED [SEEDS [SECONDS]]]

mod trial;

use anyhow::{Result, bail, ensure};
use ecotone_world::Cause;
use rayon::prelude::*;

use crate::trial::{Trial, mean_and_error, median};

/// Seeds below this were used for tuning.
const FIRST_FRESH_SEED: u64 = 3001;
const RABBIT: usize = 1;
const FOX: usize = 2;
const REACTIVE_FOXES: &str = "species.fox.mind=reactive";

/// Each mechanism, and the changes that switch it off.
const MECHANISMS: &[(&str, &[&str])] = &[
    ("Nothing", &[]),
    ("Paid births", &["species.rabbit.breeding.paid=false", "species.fox.breeding.paid=false"]),
    ("Short-range prey detection", &["species.fox.hunting.detection=10"]),
    ("Territories", &["species.fox.breeding.territory=0", "species.hawk.breeding.territory=0"]),
    ("Burrows", &["terrain.burrows=0"]),
    ("Stamina", &["species.fox.hunting.stamina=1e6", "species.fox.hunting.pause=0"]),
    ("Missed pounces", &["species.fox.prey.rabbit={adult=1,young=1}"]),
    (
        "Slow fox breeding",
        &[
            "species.fox.body.maturity=200",
            "species.fox.breeding.gestation=50",
            "species.fox.breeding.pause=[0,0]",
        ],
    ),
    ("Deep fox reserves", &["species.fox.body.reserve=200"]),
    (
        "Finding mates from afar",
        &[
            "species.rabbit.senses.scent=0",
            "species.fox.senses.scent=0",
            "species.bird.senses.scent=0",
            "species.hawk.senses.scent=0",
        ],
    ),
    ("The cap on plants", &["plants.cap=1"]),
];

/// The seeds and the length of a study, where the command line overrides its own.
struct Size(Vec<u64>);

impl Size {
    fn trials(&self, scenario: &str, changes: &[&str], seeds: u64, seconds: u64) -> Result<Vec<Trial>> {
        let [first, seeds, seconds] = [(0, FIRST_FRESH_SEED), (1, seeds), (2, seconds)]
            .map(|(place, usual)| self.0.get(place).copied().unwrap_or(usual));
        let seeds: Vec<_> = (first..first + seeds).collect();
        seeds
            .into_par_iter()
            .with_max_len(1)
            .map(|seed| Trial::run(scenario, changes, seed, seconds))
            .collect()
    }
}

fn main() -> Result<()> {
    let mut words = std::env::args().skip(1);
    let study = words.next();
    let size = Size(words.map(|word| word.parse()).collect::<Result<_, _>>()?);
    ensure!(size.0.iter().all(|&number| number > 0), "FIRST_SEED, SEEDS and SECONDS must be above 0");
    match study.as_deref() {
        Some("lasting") => lasting(&size),
        Some("ablations") => ablations(&size),
        Some("reference") => reference(&size),
        Some("minds") => minds(&size),
        _ => bail!("the studies are lasting, ablations, reference and minds"),
    }
}

fn lasting(size: &Size) -> Result<()> {
    let trials = size.trials("meadow", &[], 20, 40_000)?;
    println!("| Species | Lasted | Trough | Mean | Peak | Worst trough |\n|---|---|---|---|---|---|");
    for (level, name) in trials[0].names.iter().enumerate() {
        let lasted = trials.iter().filter(|trial| trial.lasted(level)).count();
        let [trough, mean, peak] =
            [0, 1, 2].map(|figure| median(trials.iter().map(|trial| trial.range(level)[figure])));
        let worst = trials.iter().map(|trial| trial.range(level)[0]).fold(f64::MAX, f64::min);
        println!("| {name} | {lasted} | {trough:.0} | {mean:.0} | {peak:.0} | {worst} |");
    }
    let lasted = trials.iter().filter(|trial| trial.all_lasted()).count();
    let seeds = trials.len();
    println!("\nAll five lasted in {lasted} of {seeds} seeds.");
    println!(
        "Foxes that died of age lived {:.0} s.",
        median(trials.iter().map(|trial| trial.lifespans[FOX - 1]))
    );
    ensure!(lasted * 10 >= seeds * 9, "fewer than nine seeds in ten lasted");
    Ok(())
}

fn ablations(size: &Size) -> Result<()> {
    println!("| Switched off | All lasted | Lost | Fewest foxes | Fewest rabbits |\n|---|---|---|---|---|");
    for (mechanism, changes) in MECHANISMS {
        let trials = size.trials("meadow", &[&[REACTIVE_FOXES], *changes].concat(), 5, 10_000)?;
        let losses = trials[0].names.iter().enumerate().filter_map(|(level, name)| {
            let lost = trials.iter().filter(|trial| !trial.lasted(level)).count();
            if lost > 0 { Some(format!("{name} in {lost}")) } else { None }
        });
        let [foxes, rabbits] = [FOX, RABBIT]
            .map(|level| trials.iter().map(|trial| trial.range(level)[0]).fold(f64::MAX, f64::min));
        let lasted = trials.iter().filter(|trial| trial.all_lasted()).count();
        let losses = losses.collect::<Vec<_>>().join(", ");
        println!("| {mechanism} | {lasted} of {} | {losses} | {foxes} | {rabbits} |", trials.len());
    }
    Ok(())
}

/// The same seeds under each mix of minds.
fn minds(size: &Size) -> Result<()> {
    let mixes: [(&str, &[&str]); 3] = [
        ("Both reactive", &[REACTIVE_FOXES]),
        ("BDI foxes", &[]),
        ("BDI rabbits", &[REACTIVE_FOXES, "species.rabbit.mind=bdi-rabbit"]),
    ];
    println!(
        "| Minds | Rabbits | Foxes | Rabbits eaten | Rabbits starved | Foxes starved |\n|---|---|---|---|---|---|"
    );
    for (mix, changes) in mixes {
        let trials = size.trials("meadow", changes, 20, 2_000)?;
        let cell = |figure: &dyn Fn(&Trial) -> f64| {
            let (mean, error) = mean_and_error(&trials.iter().map(figure).collect::<Vec<_>>());
            format!("{mean:.0} ± {error:.0}")
        };
        let numbers = [RABBIT, FOX].map(|level| cell(&|trial| trial.range(level)[1]));
        let deaths = [(RABBIT, Cause::Eaten), (RABBIT, Cause::Hunger), (FOX, Cause::Hunger)]
            .map(|(level, cause)| cell(&|trial| trial.dead(level, cause)));
        println!("| {mix} | {} | {} |", numbers.join(" | "), deaths.join(" | "));
    }
    Ok(())
}

fn reference(size: &Size) -> Result<()> {
    println!("| Scenario | Result |\n|---|---|");
    let trials = size.trials("rabbits", &[], 5, 20_000)?;
    let [trough, mean, peak] =
        [0, 1, 2].map(|figure| median(trials.iter().map(|trial| trial.range(RABBIT)[figure])));
    let [period, strength] =
        [0, 1].map(|figure| median(trials.iter().map(|trial| trial.cycle(RABBIT)[figure])));
    println!(
        "| `rabbits` | From {trough:.0} to {peak:.0}, with a mean of {mean:.0}; a period of {period:.0} s, at an autocorrelation of {strength:.2} |"
    );
    let bounded =
        |trial: &Trial| trial.lasted(RABBIT) && trial.range(RABBIT)[2] < 3.0 * trial.range(RABBIT)[1];
    let cycles = trials.iter().all(bounded) && strength > 0.2;

    let trials = size.trials("overhunt", &[], 10, 6_000)?;
    let ends: Vec<_> = trials.iter().filter_map(|trial| trial.extinction(FOX)).collect();
    println!(
        "| `overhunt` | Foxes died out in {} of {} seeds, at a median of {:.0} s |",
        ends.len(),
        trials.len(),
        median(ends.iter().copied())
    );
    let collapses = ends.len() == trials.len();

    // How many standard errors the mean trait has risen by.
    let trend = |scenario| -> Result<f64> {
        let changes: Vec<_> =
            size.trials(scenario, &[], 12, 20_000)?.iter().map(|trial| trial.vision - 1.0).collect();
        let (mean, error) = mean_and_error(&changes);
        let up = changes.iter().filter(|&&change| change > 0.0).count();
        println!(
            "| `{scenario}` | Mean vision changed by {mean:+.3} ± {error:.3}, and rose in {up} of {} seeds |",
            changes.len()
        );
        Ok(mean / error)
    };
    let control = trend("control")?;
    let famine = trend("famine")?;
    ensure!(cycles, "`rabbits` does not cycle within bounds");
    ensure!(collapses, "`overhunt` keeps its foxes");
    ensure!(control.abs() < 3.0 && famine > 3.0, "vision does not follow selection");
    Ok(())
}
