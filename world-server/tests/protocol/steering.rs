//! Pausing, stepping and replacing a world, and moving within a recording.

use ecotone_proto::v1;
use ecotone_recording::{Plan, Playback, Recording};
use ecotone_world_server::{Access, Server};
use tonic::{Code, Status};

use crate::{
    bench::{Bench, ids, live, options, paused, strip, warren},
    mirror::Mirror,
};

async fn renew(bench: &Bench, scenario: &str, changes: &[&str]) -> Result<String, Status> {
    let changes = changes.iter().map(|&change| change.into()).collect();
    let request = v1::RenewRequest { protocol_version: 1, scenario: scenario.into(), changes };
    Ok(bench.operator().await.renew(request).await?.into_inner().run_id)
}

fn steering() -> v1::SteerRequest {
    v1::SteerRequest { protocol_version: 1, ..Default::default() }
}

#[tokio::test]
async fn a_world_pauses_steps_and_takes_settings_meanwhile() {
    let bench = Bench::start(&warren(), options(0, None));
    let (mut mirror, mut operator) = (bench.watch().await, bench.operator().await);
    mirror.until(|mirror| mirror.tick() > 0).await;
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
    bench.step(3).await;
    mirror.until(|mirror| mirror.tick() >= tick + 3).await;
    assert_eq!(mirror.last().transport, Some(v1::Transport { paused: true, pace: 50.0 }));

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
    drop((mirror, operator));
    assert_eq!(bench.stop().await.world.tick(), tick + 3);
}

#[tokio::test]
async fn a_pause_holds_the_tick_that_waits_for_an_avatars_turn() {
    let bench = Bench::start(&crate::driver::orchard(), options(1, None));
    let mut driver = crate::driver::Driver::join(&bench, "", true).await.unwrap();
    let tick = driver.turn(0.1).await.0;
    bench.operator().await.steer(v1::SteerRequest { paused: Some(true), ..steering() }).await.unwrap();
    driver.send(v1::drive_request::Message::Orders(v1::Orders { end_turn: true, ..Default::default() }));
    driver.ask("nobody", crate::driver::look()).await;
    assert_eq!(bench.status().await.moment.unwrap().tick, tick);
}

#[tokio::test]
async fn a_paused_world_shows_who_has_taken_an_animal_over() {
    let bench = Bench::start(&strip(&[]), paused());
    let focus = v1::Focus { attributes: vec![v1::Attribute::Controller.into()], ..Default::default() };
    let mut mirror = Mirror::open(bench.channel().await, Some(focus)).await.unwrap();
    mirror.next().await.unwrap();
    let _client = bench.join(&[ids(&[2])]).await;
    mirror.until(|mirror| mirror.animals[&2].attributes.values().eq(&[1])).await;
    assert_eq!(mirror.tick(), 0);
}

#[tokio::test]
async fn a_new_world_takes_the_place_of_the_old_and_a_reset_repeats_it() {
    let bench = Bench::start(&strip(&[]), paused());
    let (mut old, client) = (bench.watch().await, bench.join(&[ids(&[1])]).await);
    let run_id = renew(&bench, "rabbits", &["seed=7", "terrain.width=50"]).await.unwrap();
    assert_eq!(old.follow().await.unwrap_err().code(), Code::Unavailable);
    assert_eq!(client.failure().await.code(), Code::Unavailable);

    let changes = ["seed=7", "terrain.width=50"].map(String::from);
    let mut twin = live(&ecotone_world::Scenario::load("rabbits", &changes).unwrap());
    (0..20).for_each(|_| twin.advance().unwrap());
    let mut expected = run_id;
    for _ in 0..2 {
        let mut mirror = bench.watch_again().await;
        bench.step(20).await;
        mirror.until(|mirror| mirror.tick() == 20).await;
        mirror.assert_equals(&twin);
        assert_eq!(mirror.last().moment.as_ref().unwrap().run_id, expected);
        expected = renew(&bench, "", &[]).await.unwrap();
    }
}

#[tokio::test]
async fn a_world_that_is_refused_leaves_the_run_alone() {
    let bench = Bench::start(&strip(&[]), paused());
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
    let before = bench.status().await.moment;
    for (scenario, change, cause) in cases {
        let refusal = renew(&bench, scenario, &[change]).await.unwrap_err();
        assert!(
            refusal.code() == Code::InvalidArgument && refusal.message().contains(cause),
            "{change}: {refusal}"
        );
    }
    assert_eq!(bench.status().await.moment, before);
}

#[tokio::test]
async fn a_recording_shows_any_tick_and_damage_costs_only_its_segment() {
    let (folder, mut plan) = (tempfile::TempDir::new().unwrap(), Plan::default());
    plan.checkpoint_seconds = 5.0;
    let mut world = live(&warren()).record(folder.path(), plan, None).unwrap();
    (0..220).for_each(|_| world.advance().unwrap());
    world.finish().unwrap();
    std::fs::write(folder.path().join("log/0000000150.checkpoint"), "spoilt").unwrap();

    let recording = &*Box::leak(Box::new(Recording::open(folder.path()).unwrap()));
    let server = Server::bind(([127, 0, 0, 1], 0).into(), Access::default()).unwrap();
    let address = ecotone_proto::WorldAddress::new(&server.local_addr().to_string());
    let (timeline, (_stop, stopped)) =
        (v1::Timeline { last_tick: 220, ..Default::default() }, tokio::sync::oneshot::channel::<()>());
    std::thread::spawn(move || {
        server.play(Playback::open(recording, 0).unwrap(), timeline, async { _ = stopped.await })
    });
    let channel = address.connect().await.unwrap().0;
    let mut operator = v1::operator_service_client::OperatorServiceClient::new(channel.clone());
    operator.steer(v1::SteerRequest { paused: Some(true), ..steering() }).await.unwrap();
    let mut mirror = Mirror::open(channel, None).await.unwrap();
    mirror.next().await.unwrap();

    for (seek, shown) in [(77, 77), (90, 90), (13, 13), (9999, 220), (120, 120), (160, 100), (149, 149)] {
        operator.steer(v1::SteerRequest { seek: Some(seek), ..steering() }).await.unwrap();
        mirror.until(|mirror| mirror.last().keyframe).await;
        let mut twin = live(&warren());
        (0..shown).for_each(|_| twin.advance().unwrap());
        mirror.assert_equals(&twin);
    }
    // Playing passes the spoilt checkpoint by, and going back from there meets it again.
    operator.steer(v1::SteerRequest { steps: 11, ..steering() }).await.unwrap();
    mirror.until(|mirror| mirror.tick() == 160).await;
    operator.steer(v1::SteerRequest { seek: Some(159), ..steering() }).await.unwrap();
    mirror.until(|mirror| mirror.tick() == 100).await;

    operator
        .steer(v1::SteerRequest { paused: Some(false), pace: Some(0.0), seek: Some(201), ..steering() })
        .await
        .unwrap();
    mirror.until(|mirror| mirror.tick() == 220 && mirror.last().transport.unwrap().paused).await;
    let change = v1::SetRequest { protocol_version: 1, changes: vec!["sky.wind.gust_speed=1".into()] };
    assert_eq!(operator.set(change).await.unwrap_err().code(), Code::FailedPrecondition);
}
