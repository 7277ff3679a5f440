//! When pictures are taken, and how they travel.

use ecotone_proto::v1::{self, ReceiptStatus, ShootMode, drive_response::Message, order::Kind};

use crate::{
    avatar_client::{AvatarClient, create, look, orchard},
    test_server::{TestServer, options},
};

fn shoot(mode: ShootMode, period_seconds: f32) -> Kind {
    Kind::Shoot(v1::Shoot { mode: mode.into(), period_seconds, ..Default::default() })
}

fn resize(side: u32) -> Kind {
    Kind::Adjust(v1::CameraChange { width: Some(side), height: Some(side), ..Default::default() })
}

fn with_everything() -> Kind {
    Kind::Shoot(v1::Shoot { depth: true, ids: true, ..Default::default() })
}

#[tokio::test]
async fn pictures_come_once_or_at_their_exact_rate_until_they_are_stopped() {
    let server = TestServer::start(&orchard(), options(1, None));
    let mut driver = AvatarClient::join(&server, "", true).await.unwrap();
    driver.give("a", [create("Spawner 1"), resize(8), shoot(ShootMode::Periodic, 9.0)]);
    driver.give("a", [shoot(ShootMode::Periodic, 0.25), shoot(ShootMode::Unspecified, 0.0)]);
    while driver.turn(0.0).await.0 < 10 {}
    driver.give("a", [shoot(ShootMode::Stop, 0.0)]);
    assert_eq!(driver.turn(20.0).await.0, 210);
    let taken: Vec<_> =
        driver.pictures.iter().map(|one| (one.order_id, one.moment.as_ref().unwrap().tick)).collect();
    assert_eq!(taken, [(5, 0), (4, 3), (4, 5), (4, 8), (4, 10)]);
    assert!(driver.pictures.iter().all(|one| one.jpeg.starts_with(&[0xff, 0xd8]) && one.ids.is_empty()));

    for period in [0.0, -1.0, f32::NAN, 2e6] {
        assert!(driver.ask("a", shoot(ShootMode::Periodic, period)).await.problem.contains("period"));
    }
    let second_camera = Kind::Shoot(v1::Shoot { camera: 1, ..Default::default() });
    assert!(driver.ask("a", second_camera).await.problem.contains("no camera 1"));
}

#[tokio::test]
async fn a_large_picture_comes_in_parts_that_an_ordinary_client_accepts() {
    let server = TestServer::start(&orchard(), options(1, None));
    let mut driver = AvatarClient::join(&server, "", true).await.unwrap();
    driver.give("a", [create("Spawner 2"), resize(800), with_everything()]);
    driver.receipts().await;
    assert!(driver.pictures.iter().map(|part| part.more).eq([true, true, false]));
    let bytes = |of: fn(&v1::Picture) -> usize| driver.pictures.iter().map(of).sum::<usize>();
    assert_eq!([bytes(|part| part.depth.len()), bytes(|part| part.ids.len())], [4 * 800 * 800; 2]);
    assert_eq!(bytes(|part| part.things.iter().map(|thing| thing.pixels as usize).sum()), 800 * 800);
}

#[tokio::test]
async fn receipts_overtake_pictures_and_more_than_fit_are_refused() {
    let server = TestServer::start(&orchard(), options(9, None));
    let mut driver = AvatarClient::join(&server, "", false).await.unwrap();
    driver.give("a", [create("Spawner 2"), resize(2048), with_everything(), with_everything(), look()]);
    let receipts = driver.receipts().await.receipts;
    let refused: Vec<_> = receipts.iter().filter(|one| one.status() == ReceiptStatus::Refused).collect();
    assert!(refused.len() == 1 && refused[0].order_id == 4 && refused[0].problem.contains("on their way"));
    assert!(driver.pictures.is_empty());
}

#[tokio::test]
async fn a_client_that_does_not_read_holds_up_no_tick_and_learns_how_many_pictures_it_lost() {
    let server = TestServer::start(&orchard(), options(0, None));
    let mut driver = AvatarClient::join(&server, "", false).await.unwrap();
    let periodic = v1::Shoot {
        mode: ShootMode::Periodic.into(),
        period_seconds: 0.1,
        camera: 0,
        depth: true,
        ids: true,
    };
    driver.give("a", [create("Spawner 2"), resize(32), Kind::Shoot(periodic)]);
    let mut tick = driver.receipts().await.moment.unwrap().tick;
    // That is more pictures than its queue and the network's buffers hold.
    while server.status().await.moment.unwrap().tick < tick + 5000 {}
    loop {
        let Message::Picture(picture) = driver.next().await.unwrap() else { panic!() };
        tick += 1 + u64::from(picture.skipped);
        assert_eq!(picture.moment.unwrap().tick, tick);
        if picture.skipped > 0 {
            return;
        }
    }
}
