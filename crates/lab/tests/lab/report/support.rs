//! Records small runs, edits their files, and reads figures off the page.

use std::fs;

use ecotone_flock::Backend;
use ecotone_lab::{LabError, report};
use ecotone_recording::Plan;
use ecotone_world::{
    Scenario, World,
    internal::{restore, save},
};
use ecotone_world_server::LiveWorld;
use tempfile::TempDir;

pub const TABLES: [&str; 4] = ["populations.csv", "traits.csv", "births.csv", "deaths.csv"];

/// Rabbits breed, and foxes eat some until they all die of age.
pub const WARREN: &str = r#"
    name = "warren"
    tick = 0.5
    terrain = { width = 60, depth = 60, scale = 20 }

    [species.rabbit]
    count = 60
    grazes = ["grass", "sand"]
    breeding = { urge_seconds = 10, gestation = 10 }

    [species.fox]
    count = 8
    prey.rabbit = { adult = 1, young = 1 }
    body = { lifespan = [60, 80], maturity = 10 }
    breeding = { urge_seconds = 1e9, gestation = 1e6 }
"#;

pub struct Run {
    folder: TempDir,
    pub world: World,
    /// The populations at every tick, in the scenario's order.
    pub counts: Vec<Vec<u64>>,
}

impl Run {
    pub fn finished(scenario: &str, ticks: u64) -> Self {
        let (run, world) = Self::going(scenario, ticks);
        world.finish().unwrap();
        run
    }

    /// Samples every second tick. Dropping the live world leaves the run as if it was killed between two rows.
    pub fn going(scenario: &str, ticks: u64) -> (Self, LiveWorld) {
        let folder = TempDir::new().unwrap();
        let scenario = Scenario::parse(scenario, &[]).unwrap();
        let live = crate::runs::live(&scenario);
        let mut plan = Plan::default();
        // The last checkpoint sends the last rows on their way.
        plan.sample_seconds = live.info().tick_seconds * 2.0;
        plan.checkpoint_seconds = live.info().tick_seconds * 20.0;
        let mut live = live.record(folder.path(), plan, None).unwrap();
        let mut counts = vec![live.census().animals];
        for _ in 0..ticks {
            live.advance().unwrap();
            counts.push(live.census().animals);
        }
        while live.recorder().unwrap().durable_tick() < ticks {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let world = restore(&scenario, Backend::Cpu, save(&live).unwrap()).unwrap();
        (Self { folder, world, counts }, live)
    }

    pub fn report(&self) -> Result<String, LabError> {
        report(self.folder.path())
    }

    pub fn page(&self) -> String {
        let page = self.report().unwrap();
        assert!(!page.contains("NaN") && !page.contains("inf "));
        page
    }

    /// Rewrites a file, and returns what it held.
    pub fn edit(&self, file: &str, change: impl FnOnce(&str) -> String) -> String {
        let path = self.folder.path().join(file);
        let before = fs::read_to_string(&path).unwrap();
        fs::write(path, change(&before)).unwrap();
        before
    }

    pub fn remove(&self, file: &str) {
        fs::remove_file(self.folder.path().join(file)).unwrap();
    }
}

/// The texts of a species' row in the summary, after its name.
pub fn summary(page: &str, species: &str) -> Vec<String> {
    let (_, rest) = page.split_once(&format!("<b>{species}</b></th>")).unwrap();
    let (row, _) = rest.split_once("</tr>").unwrap();
    row.split_terminator("</td>").map(|cell| cell.split_once('>').unwrap().1.replace(',', "")).collect()
}
