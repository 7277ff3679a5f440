//! `ViewerService.Watch`.

use ecotone_proto::v1;
use ecotone_world::{Cause, FlockGauge, Scenario, World};
use tonic::Code;

use crate::{
    test_server::{TestServer, ids, live, options, patient, paused, strip, warren},
    viewer_client::{ViewerClient, numbers},
};

/// A run that waits for one client, who leaves at once, so that viewers can be there from the start.
async fn watched_run(scenario: &Scenario, ticks: u64) -> (ViewerClient, World) {
    let mut options = patient(1);
    options.ticks = Some(ticks);
    let server = TestServer::start(scenario, options);
    let mut viewer = server.watch().await;
    let _frozen = server.watch().await;
    viewer.next().await.unwrap();
    let starter = async { server.join(&[ids(&[1])]).await.batch().await };
    tokio::join!(viewer.follow(), starter).0.unwrap();
    let world = server.finished().await.world;
    viewer.assert_equals(&world);
    (viewer, world)
}

#[tokio::test]
async fn a_keyframe_and_its_deltas_add_up_to_the_world() {
    let (viewer, world) = watched_run(&Scenario::load("meadow", &[]).unwrap(), 1000).await;
    assert!(viewer.frames[0].keyframe && viewer.frames.iter().any(|frame| !frame.keyframe));
    let census = viewer.last().census.as_ref().unwrap();
    assert_eq!((&census.animals, census.born[0]), (&world.census().animals, world.born(0)));
    let eaten = viewer.scene.causes.iter().position(|cause| cause == "eaten").unwrap();
    assert_eq!(census.dead[eaten], world.dead(0, Cause::Eaten));
    let every_count = (0..census.animals.len() as u8)
        .flat_map(|species| Cause::ALL.iter().map(move |&cause| (species, cause)));
    let expected: Vec<_> = every_count.map(|(species, cause)| world.dead(species, cause)).collect();
    assert!(expected.iter().any(|&count| count > 0), "nothing died");
    assert_eq!(census.dead, expected);
    assert!(viewer.history.iter().map(|sample| sample.tick).eq((0..=1000).step_by(10)));
}

#[tokio::test]
async fn boids_are_shown_and_measured() {
    let (ViewerClient { frames, .. }, world) =
        watched_run(&Scenario::load("vicsek", &[]).unwrap(), 300).await;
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
    let frames = watched_run(&Scenario::load("meadow", &large).unwrap(), 3).await.0.frames;
    assert_eq!(
        frames[..3].iter().map(|part| (part.keyframe, part.more)).collect::<Vec<_>>(),
        [(true, true), (false, true), (false, false)]
    );
}

#[tokio::test]
async fn a_long_history_is_thinned() {
    let mut options = patient(1);
    options.ticks = Some(5001);
    let server = TestServer::start(
        &strip(&["tick=1", "species.fox.body={upkeep=0,thirst_seconds=1e9,lifespan=[1e6,1e6]}"]),
        options,
    );
    let mut client = server.join(&[crate::test_server::species("fox", 5000)]).await;
    let first = client.batch().await;
    client.turn(&first, &[]).await;
    let mut viewer = server.watch().await;
    viewer.next().await.unwrap();
    let ticks: Vec<_> = viewer.history.iter().map(|sample| sample.tick).collect();
    assert!((513..=1024).contains(&ticks.len()) && ticks[0] == 0 && ticks[ticks.len() - 1] > 4992);
    assert!(ticks.windows(2).all(|pair| (1..16).contains(&(pair[1] - pair[0]))), "{ticks:?}");
    // Which later samples have traits depends on the machine's speed.
    assert_eq!(viewer.history[0].trait_means.len(), 12);
}

#[tokio::test]
async fn a_plant_shrinks_while_it_is_eaten_and_then_goes() {
    let server = TestServer::start(&warren(), paused());
    let mut reference_world = live(&warren());
    let first_bite = |world: &World| {
        let mut bites = Vec::new();
        world.inspect().each_figure(|_, status| bites.extend(status.bite)).unwrap();
        bites.first().map(|&(tile, _)| u64::from(tile))
    };
    let tile =
        std::iter::repeat_with(|| reference_world.advance().map(|()| first_bite(&reference_world)).unwrap())
            .flatten()
            .next()
            .unwrap();
    let mut viewer = server.watch().await;
    let mut shares = Vec::new();
    for (tick, steps) in
        (reference_world.tick()..).zip([reference_world.tick() as u32].into_iter().chain([1; 100]))
    {
        server.step(steps).await;
        viewer.until(|viewer| viewer.tick() == tick).await;
        let grazing = viewer.last().grazing.as_ref().unwrap();
        let Some((row, _)) = numbers(&grazing.tile_gaps).find(|&(_, bitten)| bitten == tile) else { break };
        shares.push(grazing.left[row]);
    }
    assert!(shares[0] > 90 && shares.len() > 2 && shares.is_sorted_by(|one, next| one > next), "{shares:?}");
    assert!(!viewer.plants.contains(&tile));
}

#[tokio::test]
async fn an_arrival_says_which_way_it_faces() {
    let server = TestServer::start(&warren(), paused());
    let mut viewer = server.watch().await;
    viewer.next().await.unwrap();
    let figures = live(&warren()).snapshot().unwrap().figures;
    let arrivals = viewer.last().arrivals.as_ref().unwrap();
    assert_eq!(arrivals.headings.len(), figures.len());
    for (row, id) in numbers(&arrivals.id_gaps) {
        let [east, north] = figures.iter().find(|figure| figure.id.0 == id).unwrap().heading;
        let (sin, cos) = (arrivals.headings[row] as f32 / 128.0 * std::f32::consts::TAU).sin_cos();
        assert!(sin * east + cos * north > 0.999 * east.hypot(north));
    }
}

#[tokio::test]
async fn messages_go_to_those_who_ask_for_them() {
    let server = TestServer::start(&strip(&[]), options(1, None));
    let focus = Some(v1::Focus { messages: true, ..Default::default() });
    let mut viewers =
        [ViewerClient::open(server.channel().await, focus).await.unwrap(), server.watch().await];
    for viewer in &mut viewers {
        viewer.next().await.unwrap();
    }
    let mut client = server.join(&[ids(&[1])]).await;
    let message = ecotone_contract::Message::new(ecotone_contract::Recipient::Kin, "tell", "fox(near)");
    let decision = ecotone_contract::Decision::carry_on().saying(message);
    let batch = client.batch().await;
    client.turn(&batch, &[v1::Decision::of(ecotone_contract::AgentId(1), &decision)]).await;
    for viewer in &mut viewers {
        viewer.until(|viewer| viewer.tick() == 1).await;
    }
    let heard = v1::Delivery { tick: 1, sender: 1, hearer: 2, text: "tell fox(near)".into() };
    assert_eq!(viewers.map(|viewer| viewer.last().messages.clone()), [vec![heard], vec![]]);
}

#[tokio::test]
async fn one_viewer_too_many_is_refused_until_another_goes() {
    let server = TestServer::start(&strip(&[]), options(1, None));
    let request = v1::WatchRequest { protocol_version: 1, ..Default::default() };
    let mut streams = Vec::new();
    // HTTP/2 limits the streams of one connection.
    let mut viewers = [server.viewer().await, server.viewer().await];
    for number in 0..256 {
        streams.push(viewers[number % 2].watch(request.clone()).await.unwrap());
    }
    let refusal = viewers[0].watch(request).await.unwrap_err();
    assert_eq!(
        (refusal.code(), refusal.message()),
        (Code::ResourceExhausted, "the world has 256 viewers already")
    );
    streams.pop();
    tokio::time::timeout(std::time::Duration::from_secs(120), server.watch_again()).await.unwrap();
}

#[tokio::test]
async fn another_version_is_refused() {
    let server = TestServer::start(&strip(&[]), options(1, None));
    let refusal = server.viewer().await.watch(v1::WatchRequest::default()).await.unwrap_err();
    assert_eq!(refusal.code(), Code::FailedPrecondition);
}
