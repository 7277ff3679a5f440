//! Records small runs, edits their files, and reads figures off the page.

use std::fs;

use ecotone_agent_runtime::Minds;
use ecotone_flock::Backend;
use ecotone_lab::{LabError, report};
use ecotone_recording::Recorder;
use ecotone_world::{Scenario, World};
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
        let (run, mut recorder) = Self::going(scenario, ticks);
        recorder.finish(&run.world).unwrap();
        run
    }

    /// Samples every second tick. Dropping the recorder leaves the run as if it was killed between two rows.
    pub fn going(scenario: &str, ticks: u64) -> (Self, Recorder) {
        let folder = TempDir::new().unwrap();
        let mut world = World::new(&Scenario::parse(scenario, &[]).unwrap(), Backend::Cpu).unwrap();
        let host = Minds::built_in().host(&world.info()).unwrap();
        let mut recorder = Recorder::create(folder.path(), &world, world.info().tick_seconds * 2.0).unwrap();
        let mut counts = vec![world.census().animals];
        for _ in 0..ticks {
            world.advance(&host).unwrap();
            recorder.record(&world).unwrap();
            counts.push(world.census().animals);
        }
        (Self { folder, world, counts }, recorder)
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
