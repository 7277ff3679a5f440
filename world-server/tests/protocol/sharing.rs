//! Agents passing between clients.

use std::time::Duration;

use ecotone_proto::v1::{self, ClientState, NoticeKind, play_request::Message, play_response};
use ecotone_world::Scenario;
use tonic::Code;

use crate::test_server::{
    AgentClient, TestServer, agents_in, hello, ids, options, patient, species, strip, tick_of,
};

fn greeting(name: &str, key: &str, claims: &[v1::Claim]) -> v1::Hello {
    v1::Hello {
        protocol_version: 1,
        name: name.into(),
        key: key.into(),
        claims: claims.into(),
        ..Default::default()
    }
}

async fn join(server: &TestServer, hello: v1::Hello) -> AgentClient {
    server.open(Message::Hello(hello)).await.unwrap()
}

fn thousand_rabbits() -> Scenario {
    let counts = ["rabbit.count=1000", "fox.count=0", "hawk.count=0"].map(|count| format!("species.{count}"));
    Scenario::load("meadow", &counts).unwrap()
}

#[tokio::test]
async fn shares_are_honoured_split_evenly_or_scaled_down() {
    let cases: [(&[f32], &[usize]); 4] = [
        (&[0.25], &[250]),
        (&[0.0, 0.0], &[500, 500]),
        (&[0.0, 0.6, 0.0], &[200, 600, 200]),
        (&[1.0, 0.25], &[800, 200]),
    ];
    for (shares, expected) in cases {
        let server = TestServer::start(&thousand_rabbits(), options(shares.len(), None));
        let mut clients = Vec::new();
        for &share in shares {
            clients.push(server.join(&[v1::Claim { share, ..species("rabbit", 0) }]).await);
        }
        for (client, &expected) in clients.iter_mut().zip(expected) {
            assert_eq!(client.whole_batch().await.granted.len(), expected, "{shares:?}");
        }
    }
}

#[tokio::test]
async fn a_newcomer_takes_no_more_agents_from_the_others_than_its_share() {
    let server = TestServer::start(&thousand_rabbits(), options(3, None));
    let claims = [species("rabbit", 1)];
    let mut clients = [server.join(&claims).await, server.join(&claims).await, server.join(&claims).await];
    let batches =
        [clients[0].whole_batch().await, clients[1].whole_batch().await, clients[2].whole_batch().await];
    let mut newcomer = server.join(&claims).await;
    for (client, batch) in clients.iter().zip(&batches) {
        client.answer(batch, &[]);
    }
    assert_eq!(newcomer.whole_batch().await.granted.len(), 250);
    for client in &mut clients {
        let batch = client.whole_batch().await;
        assert_eq!((batch.percepts.len(), batch.granted.len()), (250, 0));
    }
}

#[tokio::test]
async fn a_count_reserves_agents_and_replaces_the_dead() {
    let server = TestServer::start(&strip(&["species.rabbit.body.thirst_seconds=20"]), options(1, None));
    let one_rabbit = [v1::Claim { count: 1, ..species("rabbit", 0) }];
    let mut client = server.join(&one_rabbit).await;
    let mut batch = client.whole_batch().await;
    let [first] = batch.granted[..] else { panic!("{batch:?}") };

    let mut second = server.join(&one_rabbit).await;
    for claim in [&one_rabbit[0], &species("rabbit", 0), &ids(&[first])] {
        assert_eq!(
            server.open(hello(std::slice::from_ref(claim), false)).await.err().unwrap().code(),
            Code::AlreadyExists
        );
    }
    second.send(Message::Leave(v1::Leave {}));
    assert!(
        matches!(second.next().await.unwrap(), play_response::Message::Farewell(bye) if bye.state_hash.is_empty())
    );

    // Its own rabbit never drinks, and the server's does.
    while batch.deaths.is_empty() {
        batch = client.turn(&batch, &[]).await;
    }
    while batch.granted.is_empty() {
        batch = client.turn(&batch, &[]).await;
    }
    assert_eq!(batch.granted, [3 - first]);
}

#[tokio::test]
async fn memory_goes_with_its_agent_and_no_tick_passes_meanwhile() {
    let server = TestServer::start(&strip(&[]), options(1, None));
    let remembering = |claim| v1::Hello { keeps_memory: true, ..greeting("", "", &[claim]) };
    let mut old = join(&server, remembering(species("rabbit", 1))).await;
    let batch = old.whole_batch().await;
    let mut new = join(&server, remembering(ids(&[2]))).await;
    old.answer(&batch, &[]);
    assert_eq!(old.next().await.unwrap(), play_response::Message::Recall(v1::Recall { agents: vec![2] }));

    let memory = |agent| v1::Memory { agent, species: 0, mind: "test".into(), data: vec![4, 2] };
    old.send(Message::Memories(v1::Memories { more: false, memories: vec![memory(1), memory(2)] }));
    let kept = old.whole_batch().await;
    let taken = new.whole_batch().await;
    assert_eq!((&kept.released, &old.notices), (&vec![2], &vec![NoticeKind::NotYourAgent]));
    assert_eq!((tick_of(&taken), agents_in(&taken), taken.memories), (1, vec![2], vec![memory(2)]));
}

#[tokio::test]
async fn a_client_that_comes_back_gets_its_own_agents() {
    let server = TestServer::start(&thousand_rabbits(), options(3, None));
    let claims = [species("rabbit", 1)];
    let mut ann = join(&server, greeting("ann", "", &claims)).await;
    let mut bob = join(&server, greeting("bob", "key", &claims)).await;
    let mut clock = join(&server, greeting("clock", "", &claims)).await;
    let anns = ann.whole_batch().await.granted;
    let bobs = bob.whole_batch().await.granted;
    let batch = clock.whole_batch().await;

    // One has died, and the other's link is cut, which the server cannot know.
    drop(ann);
    let mut new_bob = join(&server, greeting("bob again", "key", &claims)).await;
    assert_eq!(bob.failure().await.code(), Code::Aborted);
    let batch = clock.turn(&batch, &[]).await;
    let again = new_bob.whole_batch().await;
    assert!(again.granted.len() == 500 && bobs.iter().all(|agent| again.granted.contains(agent)));

    let mut new_ann = join(&server, greeting("ann", "", &claims)).await;
    clock.answer(&batch, &[]);
    new_bob.answer(&again, &[]);
    assert_eq!(new_ann.whole_batch().await.granted, anns);
}

#[tokio::test]
async fn a_silent_client_is_named_and_then_taken_for_dead() {
    let waiting = TestServer::start(&strip(&[]), options(1, None));
    let mut client = join(&waiting, greeting("slow\x1b[2J", "", &[species("fox", 0)])).await;
    client.whole_batch().await;
    let status = waiting.status().await;
    let [listed] = &status.clients[..] else { panic!("{status:?}") };
    assert_eq!(
        (&*listed.name, listed.state(), listed.agents, status.server_agents),
        ("slow[2J", ClientState::Awaited, 1, 2)
    );

    let mut options = options(1, Some(10));
    options.patience = Duration::from_millis(50);
    options.pace = Some(5.0);
    let server = TestServer::start(&strip(&[]), options);
    assert_eq!(server.join(&[]).await.failure().await.code(), Code::Unavailable);
    let status = server.status().await;
    assert_eq!((status.clients.len(), status.server_agents, status.missed_deadlines), (0, 3, 1));
}

#[tokio::test]
async fn a_client_cannot_hold_agents_by_ignoring_a_recall() {
    let mut options = options(1, Some(10));
    options.patience = Duration::from_millis(50);
    options.pace = Some(5.0);
    let server = TestServer::start(&strip(&[]), options);
    let mut client =
        join(&server, v1::Hello { detached: true, keeps_memory: true, ..greeting("", "", &[]) }).await;
    client.whole_batch().await;
    client.send(Message::Leave(v1::Leave {}));
    assert!(client.failure().await.message().contains("Recall"));
    assert_eq!(server.status().await.server_agents, 3);
}

#[tokio::test]
async fn a_namesake_with_other_claims_inherits_nothing() {
    let server = TestServer::start(&strip(&[]), patient(2));
    let mut old = join(&server, greeting("x", "", &[species("rabbit", 1)])).await;
    let mut clock = server.join(&[ids(&[3])]).await;
    old.whole_batch().await;
    let batch = clock.whole_batch().await;
    drop(old);
    let batch = clock.turn(&batch, &[]).await;
    let mut new = join(&server, greeting("x", "", &[ids(&[1])])).await;
    clock.answer(&batch, &[]);
    assert_eq!(new.whole_batch().await.granted, [1]);
}

#[tokio::test]
async fn the_same_key_ends_a_stream_that_is_leaving() {
    let server = TestServer::start(&strip(&[]), options(1, None));
    let hello = v1::Hello { keeps_memory: true, ..greeting("", "key", &[species("rabbit", 1)]) };
    let mut old = join(&server, hello.clone()).await;
    let batch = old.whole_batch().await;
    old.send(Message::Leave(v1::Leave {}));
    old.answer(&batch, &[]);
    assert!(matches!(old.next().await.unwrap(), play_response::Message::Recall(_)));
    let mut new = join(&server, hello).await;
    assert_eq!(
        (old.failure().await.code(), agents_in(&new.whole_batch().await)),
        (Code::Aborted, vec![1, 2])
    );
}
