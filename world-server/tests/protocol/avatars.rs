//! Orders, receipts and turns.

use ecotone_proto::v1::{
    self, ClientState,
    ReceiptStatus::{Done, Existed, Nearest, Refused, Replaced},
    drive_request::Message,
    order::Kind,
};
use tonic::Code;

use crate::{
    access::with_tokens,
    avatar_client::{AvatarClient, create, look, move_to, orchard},
    test_server::{TestServer, options},
};

#[tokio::test]
async fn each_order_gets_one_receipt_and_a_move_gets_its_own_when_it_ends() {
    let server = TestServer::start(&orchard(), options(1, None));
    let mut driver = AvatarClient::join(&server, "", true).await.unwrap();
    assert_eq!((driver.welcome.spawners.len(), driver.welcome.types[0].name.as_str()), (7, "Tractor"));
    let nan = move_to(f32::NAN, 0.0);
    driver.give("a", [move_to(0.0, 9.0), create("Spawner 1"), move_to(0.0, 9.0), move_to(0.0, 2.0), nan]);
    // Two units at an acceleration of 2 take two seconds.
    assert_eq!(
        driver.turn(0.0).await,
        (19, vec![(1, Refused), (2, Done), (3, Replaced), (5, Refused), (4, Done)])
    );
    driver.give("a", [move_to(6.0, 9.0)]);
    assert_eq!(driver.turn(0.0).await.1, [(6, Nearest)]);

    let [stop, remove] = [Kind::Stop(v1::Nothing {}), Kind::Remove(v1::Nothing {})];
    let away = || move_to(0.0, 30.0);
    driver.give("a", [away(), stop, away(), create("Spawner 2"), away(), remove, look()]);
    let statuses = [Replaced, Done, Replaced, Existed, Replaced, Done, Refused];
    assert_eq!(driver.turn(0.1).await.1, (7..).zip(statuses).collect::<Vec<_>>());
    assert!(server.stop().await.world.avatars().get("a").is_none());
}

#[tokio::test]
async fn a_lockstep_client_holds_the_world_and_is_woken_when_it_asks() {
    let server = TestServer::start(&orchard(), options(1, None));
    let mut driver = AvatarClient::join(&server, "", true).await.unwrap();
    driver.give("a", [create("Spawner 1")]);
    assert_eq!([driver.turn(2.5).await.0, driver.turn(0.001).await.0], [25, 26]);
    let mut status = server.status().await;
    while status.clients[0].state() != ClientState::Awaited {
        status = server.status().await;
    }
    assert_eq!((status.moment.unwrap().tick, status.clients[0].avatars, status.server_agents), (26, 1, 10));
    assert_eq!(server.stop().await.world.tick(), 26);
}

#[tokio::test]
async fn with_a_deadline_the_world_waits_once_for_a_lockstep_client_and_never_for_another() {
    for (lockstep, missed) in [(true, 1), (false, 0)] {
        let mut options = options(1, Some(20));
        options.ticks = Some(50);
        let server = TestServer::start(&orchard(), options);
        let _silent = AvatarClient::join(&server, "", lockstep).await.unwrap();
        assert_eq!(server.finished().await.missed_deadlines, missed);
    }
}

#[tokio::test]
async fn an_avatar_belongs_to_one_stream_and_outlives_it() {
    let server = TestServer::start(&orchard(), options(9, None));
    let mut first = AvatarClient::join(&server, "key", false).await.unwrap();
    first.ask("a", create("Spawner 2")).await;
    let mut rival = AvatarClient::join(&server, "other", false).await.unwrap();
    for kind in [create("Spawner 1"), move_to(0.0, 0.0), look()] {
        let receipt = rival.ask("a", kind).await;
        assert_eq!((receipt.status(), receipt.state), (Refused, None));
    }
    let mut second = AvatarClient::join(&server, "key", false).await.unwrap();
    assert_eq!(first.failure().await.code(), Code::Aborted);
    let receipt = second.ask("a", create("Spawner 1")).await;
    assert_eq!((receipt.status(), receipt.state.unwrap().position.unwrap().x), (Existed, 12.0));

    drop(second);
    while rival.ask("a", create("Spawner 1")).await.status() != Existed {}
}

#[tokio::test]
async fn a_token_decides_who_may_drive_how_many_and_whose() {
    let tokens = "token = [
        { name = 'one', secret = 'secret-of-the-one', role = 'agent', most_agents = 1 },
        { name = 'other', secret = 'secret-of-the-other', role = 'agent' },
        { name = 'class', secret = 'secret-of-the-class', role = 'agent', species = ['rabbit'] },
        { name = 'screen', secret = 'secret-of-the-screen', role = 'viewer' },
    ]";
    let mut server = TestServer::with_access(&orchard(), options(9, None), with_tokens(tokens).unwrap());
    let mut join = async |name: &str| {
        server.address = server.address.clone().token(&format!("secret-of-the-{name}"));
        AvatarClient::join(&server, "same", false).await
    };
    for name in ["class", "screen"] {
        assert_eq!(join(name).await.err().unwrap().code(), Code::PermissionDenied);
    }
    let mut one = join("one").await.unwrap();
    let mut other = join("other").await.unwrap();
    assert_eq!(one.ask("a", create("Spawner 1")).await.status(), Done);
    assert!(one.ask("b", create("Spawner 1")).await.problem.contains("allows 1"));
    let _successor = join("one").await.unwrap();
    assert!(other.ask("a", create("Spawner 1")).await.problem.contains("another token"));
}

#[tokio::test]
async fn a_client_that_breaks_the_protocol_or_stops_reading_is_dropped_and_the_world_goes_on() {
    let server = TestServer::start(&orchard(), options(9, None));
    let driver = AvatarClient::join(&server, "", false).await.unwrap();
    driver.send(Message::Hello(v1::AvatarHello::default()));
    assert_eq!(driver.failure().await.code(), Code::InvalidArgument);

    let mut driver = AvatarClient::join(&server, "", false).await.unwrap();
    driver.give("a", vec![look(); 4097]);
    assert_eq!(driver.failure().await.code(), Code::ResourceExhausted);

    let mut driver = AvatarClient::join(&server, "", false).await.unwrap();
    for _ in 0..25 {
        driver.give(&"a".repeat(256), vec![look(); 4096]);
    }
    while !server.status().await.clients.is_empty() {}
    assert!(driver.failure().await.message().contains("stopped reading"));
}
