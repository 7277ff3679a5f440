//! `ViewerService.Watch`.

use std::collections::{BTreeMap, BTreeSet};

use ecotone_proto::v1::{self, viewer_service_client::ViewerServiceClient, watch_response::Message};
use ecotone_world::{FlockGauge, Scenario, World};
use tonic::{Code, Streaming};

use crate::bench::{Bench, options, strip};

/// A world as a viewer rebuilds it.
#[derive(Debug, Default, PartialEq)]
struct Mirror {
    /// Species, flags and position.
    animals: BTreeMap<u64, (u32, u32, [i32; 3])>,
    plants: BTreeSet<u64>,
    heights: Vec<u8>,
}

fn numbers(gaps: &[u64]) -> impl Iterator<Item = (usize, u64)> {
    let sums = gaps.iter().scan(0, |sum, gap| {
        *sum += gap;
        Some(*sum)
    });
    sums.enumerate()
}

impl Mirror {
    fn apply(&mut self, frame: &v1::Frame) {
        if frame.keyframe {
            (self.animals, self.plants) = Default::default();
        }
        numbers(&frame.removed_gaps).for_each(|(_, id)| assert!(self.animals.remove(&id).is_some()));
        let (new, moves, flags) = (
            frame.arrivals.as_ref().unwrap(),
            frame.moves.as_ref().unwrap(),
            frame.flag_changes.as_ref().unwrap(),
        );
        for (row, id) in numbers(&new.id_gaps) {
            assert!(
                self.animals
                    .insert(id, (new.species[row], new.flags[row], [new.x[row], new.y[row], new.z[row]]))
                    .is_none()
            );
        }
        for (row, id) in numbers(&moves.id_gaps) {
            let [x, y, z] = &mut self.animals.get_mut(&id).unwrap().2;
            (*x, *y, *z) = (*x + moves.dx[row], *y + moves.dy[row], *z + moves.dz[row]);
        }
        numbers(&flags.id_gaps).for_each(|(row, id)| self.animals.get_mut(&id).unwrap().1 = flags.flags[row]);
        numbers(&frame.sprouted_gaps).for_each(|(_, tile)| assert!(self.plants.insert(tile)));
        numbers(&frame.eaten_gaps).for_each(|(_, tile)| assert!(self.plants.remove(&tile)));
    }

    /// Reads to the end of the stream, and returns its frames.
    async fn follow(&mut self, mut stream: Streaming<v1::WatchResponse>) -> Vec<v1::Frame> {
        let mut frames = Vec::new();
        while let Some(response) = stream.message().await.unwrap() {
            match response.message.unwrap() {
                Message::Scene(scene) => assert_eq!(scene.position_unit, 1.0 / 64.0),
                Message::TerrainRows(rows) => self.heights.extend(rows.heights),
                Message::Frame(frame) => {
                    self.apply(&frame);
                    frames.push(frame);
                }
            }
        }
        frames
    }

    fn of(world: &World) -> Self {
        let (snapshot, terrain) = (world.snapshot().unwrap(), world.terrain());
        let animals = snapshot.figures.iter().map(|one| {
            (
                one.id.0,
                (
                    one.species.into(),
                    one.flags.bits(),
                    <[f32; 3]>::from(one.position).map(|at| (at * 64.0 + 0.5) as i32),
                ),
            )
        });
        Self {
            animals: animals.collect(),
            plants: snapshot.plants.iter().map(|&tile| tile.into()).collect(),
            heights: (0..terrain.depth())
                .flat_map(|z| terrain.row(z))
                .flat_map(|tile| tile.height.to_le_bytes())
                .collect(),
        }
    }
}

async fn watch(bench: &Bench) -> Streaming<v1::WatchResponse> {
    let request = v1::WatchRequest { protocol_version: 1, max_frames_per_second: 60 };
    ViewerServiceClient::new(bench.channel().await).watch(request).await.unwrap().into_inner()
}

/// A run that waits for one client, who leaves at once, so that viewers can be there from the start.
async fn watched_run(scenario: &Scenario, ticks: u64) -> (Mirror, Vec<v1::Frame>, World) {
    let mut options = options(1, None);
    options.ticks = Some(ticks);
    let bench = Bench::start(scenario, options);
    let (stream, _frozen, mut mirror) = (watch(&bench).await, watch(&bench).await, Mirror::default());
    let starter = async { bench.join(&[crate::bench::ids(&[1])]).await.batch().await };
    let (frames, _) = tokio::join!(mirror.follow(stream), starter);
    (mirror, frames, bench.finished().await.world)
}

#[tokio::test]
async fn a_keyframe_and_its_deltas_add_up_to_the_world() {
    let (mirror, frames, world) = watched_run(&Scenario::load("meadow", &[]).unwrap(), 1000).await;
    assert!(mirror == Mirror::of(&world));
    assert!(frames[0].keyframe && frames.iter().any(|frame| !frame.keyframe));
    assert_eq!(frames[frames.len() - 1].census.as_ref().unwrap().animals, world.census().animals);
    let since_keyframe = &frames[frames.iter().rposition(|frame| frame.keyframe).unwrap()..];
    let sampled: Vec<_> =
        since_keyframe.iter().flat_map(|frame| &frame.history).map(|sample| sample.tick).collect();
    assert_eq!(sampled, (0..=1000).step_by(10).collect::<Vec<_>>());
}

#[tokio::test]
async fn boids_are_shown_and_measured() {
    let (mirror, frames, world) = watched_run(&Scenario::load("vicsek", &[]).unwrap(), 300).await;
    assert!(mirror == Mirror::of(&world));
    let [first, last] = [0, frames.len() - 1].map(|frame| frames[frame].flocks[0]);
    let measures = FlockGauge::default().read(&world).unwrap()[0].measures;
    assert_eq!(
        (last.tick, last.airborne, last.polarisation, last.dispersion, last.clusters),
        (300, 400, measures.polarisation, measures.dispersion, measures.clusters as u64)
    );
    assert!(first.polarisation_sd == 0.0 && last.polarisation_sd > 0.0);
}

#[tokio::test]
async fn a_large_world_comes_in_parts() {
    let large = ["terrain.width=800", "terrain.depth=700", "terrain.octaves=1", "species.rabbit.count=70000"]
        .map(String::from);
    let (mirror, frames, world) = watched_run(&Scenario::load("meadow", &large).unwrap(), 3).await;
    assert!(mirror == Mirror::of(&world));
    assert_eq!(
        frames[..3].iter().map(|part| (part.keyframe, part.more)).collect::<Vec<_>>(),
        [(true, true), (false, true), (false, false)]
    );
}

#[tokio::test]
async fn a_long_history_is_thinned() {
    let mut options = options(1, None);
    options.ticks = Some(5001);
    let bench = Bench::start(
        &strip(&["tick=1", "species.fox.body={upkeep=0,thirst_seconds=1e9,lifespan=[1e6,1e6]}"]),
        options,
    );
    let mut client = bench.join(&[crate::bench::species("fox", 5000)]).await;
    let first = client.batch().await;
    client.turn(&first, &[]).await;
    let mut stream = watch(&bench).await;
    let history = loop {
        if let Some(Message::Frame(frame)) = stream.message().await.unwrap().unwrap().message {
            break frame.history;
        }
    };
    assert_eq!(
        history.iter().map(|sample| sample.tick).collect::<Vec<_>>(),
        (0..=5000).step_by(4).collect::<Vec<_>>()
    );
}

#[tokio::test]
async fn another_version_is_refused() {
    let bench = Bench::start(&strip(&[]), options(1, None));
    let refusal =
        ViewerServiceClient::new(bench.channel().await).watch(v1::WatchRequest::default()).await.unwrap_err();
    assert_eq!(refusal.code(), Code::FailedPrecondition);
}
