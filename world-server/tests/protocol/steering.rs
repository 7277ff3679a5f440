//! Pausing, stepping and replacing a world, and moving within a recording.

use ecotone_proto::v1;
use ecotone_recording::{Plan, Playback, Recording};
use ecotone_world_server::{Access, Server};
use tonic::{Code, Status};

use crate::{
    test_server::{TestServer, ids, live, options, paused, strip, warren},
    viewer_client::ViewerClient,
};

async fn renew(server: &TestServer, scenario: &str, changes: &[&str]) -> Result<String, Status> {
    let changes = changes.iter().map(|&change| change.into()).collect();
    let request = v1::RenewRequest { protocol_version: 1, scenario: scenario.into(), changes };
    Ok(server.operator().await.renew(request).await?.into_inner().run_id)
}

fn steering() -> v1::SteerRequest {
    v1::SteerRequest { protocol_version: 1, ..Default::default() }
}

#[tokio::test]
async fn a_world_pauses_steps_and_takes_settings_meanwhile() {
    let server = TestServer::start(&warren(), options(0, None));
    let mut viewer = server.watch().await;
    let mut operator = server.operator().await;
    viewer.until(|viewer| viewer.tick() > 0).await;
    operator.steer(v1::SteerRequest { paused: Some(true), pace: Some(50.0), ..steering() }).await.unwrap();
    let changes = vec!["sky.wind.gust_speed=1.5".into()];
    let tick = operator
        .set(v1::SetRequest { protocol_version: 1, changes })
        .await
        .unwrap()
        .into_inner()
        .moment
        .unwrap()
        .tick;
    server.step(3).await;
    viewer.until(|viewer| viewer.tick() >= tick + 3).await;
    assert_eq!(viewer.last().transport, Some(v1::Transport { paused: true, pace: 50.0 }));

    let request = v1::GetSettingsRequest { protocol_version: 1, scenario: String::new() };
    let settings = operator.get_settings(request).await.unwrap().into_inner();
    assert_eq!(
        [&settings.values["sky.wind.gust_speed"], &settings.values["species.rabbit.count"]],
        ["1.5", "30"]
    );
    let refused = [
        (Some(f64::NAN), None, Code::InvalidArgument),
        (Some(-1.0), None, Code::InvalidArgument),
        (None, Some(0), Code::FailedPrecondition),
    ];
    for (pace, seek, code) in refused {
        let request = v1::SteerRequest { pace, seek, paused: Some(false), ..steering() };
        assert_eq!(operator.steer(request).await.unwrap_err().code(), code);
    }
    drop((viewer, operator));
    assert_eq!(server.stop().await.world.tick(), tick + 3);
}

#[tokio::test]
async fn a_pause_holds_the_tick_that_waits_for_an_avatars_turn() {
    let server = TestServer::start(&crate::avatar_client::orchard(), options(1, None));
    let mut driver = crate::avatar_client::AvatarClient::join(&server, "", true).await.unwrap();
    let tick = driver.turn(0.1).await.0;
    server.operator().await.steer(v1::SteerRequest { paused: Some(true), ..steering() }).await.unwrap();
    driver.send(v1::drive_request::Message::Orders(v1::Orders { end_turn: true, ..Default::default() }));
    driver.ask("nobody", crate::avatar_client::look()).await;
    assert_eq!(server.status().await.moment.unwrap().tick, tick);
}

#[tokio::test]
async fn a_paused_world_shows_who_has_taken_an_animal_over() {
    let server = TestServer::start(&strip(&[]), paused());
    let focus = v1::Focus { attributes: vec![v1::Attribute::Controller.into()], ..Default::default() };
    let mut viewer = ViewerClient::open(server.channel().await, Some(focus)).await.unwrap();
    viewer.next().await.unwrap();
    let _client = server.join(&[ids(&[2])]).await;
    viewer.until(|viewer| viewer.animals[&2].attributes.values().eq(&[1])).await;
    assert_eq!(viewer.tick(), 0);
}

#[tokio::test]
async fn a_new_world_takes_the_place_of_the_old_and_a_reset_repeats_it() {
    let server = TestServer::start(&strip(&[]), paused());
    let mut old = server.watch().await;
    let client = server.join(&[ids(&[1])]).await;
    let run_id = renew(&server, "rabbits", &["seed=7", "terrain.width=50"]).await.unwrap();
    assert_eq!(old.follow().await.unwrap_err().code(), Code::Unavailable);
    assert_eq!(client.failure().await.code(), Code::Unavailable);

    let changes = ["seed=7", "terrain.width=50"].map(String::from);
    let mut reference_world = live(&ecotone_world::Scenario::load("rabbits", &changes).unwrap());
    for _ in 0..20 {
        reference_world.advance().unwrap();
    }
    let mut expected = run_id;
    for _ in 0..2 {
        let mut viewer = server.watch_again().await;
        server.step(20).await;
        viewer.until(|viewer| viewer.tick() == 20).await;
        viewer.assert_equals(&reference_world);
        assert_eq!(viewer.last().moment.as_ref().unwrap().run_id, expected);
        expected = renew(&server, "", &[]).await.unwrap();
    }
}

#[tokio::test]
async fn a_world_that_is_refused_leaves_the_run_alone() {
    let server = TestServer::start(&strip(&[]), paused());
    let cases = [
        ("Cargo.toml", "seed=1", "built-in"),
        ("", "terrain.widht=3", "width"),
        ("", "species.fox.mind=../secret.asl", "command line"),
        ("", "species={wolf={mind='a.ASL',grazes=['grass']}}", "command line"),
        ("rabbits", "terrain.height_map=a.png", "command line"),
        ("rabbits", "map.folder=.", "command line"),
        ("", "avatars.Tractor.appearance.model=a.glb", "command line"),
        ("", "species.fox.mind=nobody", "no mind"),
    ];
    let before = server.status().await.moment;
    for (scenario, change, cause) in cases {
        let refusal = renew(&server, scenario, &[change]).await.unwrap_err();
        assert!(
            refusal.code() == Code::InvalidArgument && refusal.message().contains(cause),
            "{change}: {refusal}"
        );
    }
    assert_eq!(server.status().await.moment, before);
}

#[tokio::test]
async fn a_recording_shows_any_tick_and_damage_costs_only_its_segment() {
    let folder = tempfile::TempDir::new().unwrap();
    let mut plan = Plan::default();
    plan.checkpoint_seconds = 5.0;
    let mut world = live(&warren()).record(folder.path(), plan, None).unwrap();
    for _ in 0..220 {
        world.advance().unwrap();
    }
    world.finish().unwrap();
    std::fs::write(folder.path().join("log/0000000150.checkpoint"), "spoilt").unwrap();

    let recording = &*Box::leak(Box::new(Recording::open(folder.path()).unwrap()));
    let server = Server::bind(([127, 0, 0, 1], 0).into(), Access::default()).unwrap();
    let address = ecotone_proto::WorldAddress::new(&server.local_addr().to_string());
    let timeline = v1::Timeline { last_tick: 220, ..Default::default() };
    let (_stop, stopped) = tokio::sync::oneshot::channel::<()>();
    std::thread::spawn(move || {
        server.play(Playback::open(recording, 0).unwrap(), timeline, async { _ = stopped.await })
    });
    let channel = address.connect().await.unwrap().0;
    let mut operator = v1::operator_service_client::OperatorServiceClient::new(channel.clone());
    operator.steer(v1::SteerRequest { paused: Some(true), ..steering() }).await.unwrap();
    let mut viewer = ViewerClient::open(channel, None).await.unwrap();
    viewer.next().await.unwrap();

    for (seek, shown) in [(77, 77), (90, 90), (13, 13), (9999, 220), (120, 120), (160, 100), (149, 149)] {
        operator.steer(v1::SteerRequest { seek: Some(seek), ..steering() }).await.unwrap();
        viewer.until(|viewer| viewer.last().keyframe).await;
        let mut reference_world = live(&warren());
        for _ in 0..shown {
            reference_world.advance().unwrap();
        }
        viewer.assert_equals(&reference_world);
    }
    // Playing passes the spoilt checkpoint by, and going back from there meets it again.
    operator.steer(v1::SteerRequest { steps: 11, ..steering() }).await.unwrap();
    viewer.until(|viewer| viewer.tick() == 160).await;
    operator.steer(v1::SteerRequest { seek: Some(159), ..steering() }).await.unwrap();
    viewer.until(|viewer| viewer.tick() == 100).await;

    operator
        .steer(v1::SteerRequest { paused: Some(false), pace: Some(0.0), seek: Some(201), ..steering() })
        .await
        .unwrap();
    viewer.until(|viewer| viewer.tick() == 220 && viewer.last().transport.unwrap().paused).await;
    let change = v1::SetRequest { protocol_version: 1, changes: vec!["sky.wind.gust_speed=1".into()] };
    assert_eq!(operator.set(change).await.unwrap_err().code(), Code::FailedPrecondition);
}
