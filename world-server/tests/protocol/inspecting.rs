//! A viewer's questions: `Inspect`, `Survey`, `Peek` and `GetModel`.

use ecotone_contract::{AgentId, Flags};
use ecotone_proto::v1::{self, SurveyKind, get_model_request::Of};
use ecotone_world::Scenario;
use tonic::{Code, Status};

use crate::{
    avatar_client::{AvatarClient, create, move_to, orchard},
    test_server::{TestServer, ids, live, options, order, paused, strip, warren},
};

async fn inspect(server: &TestServer, agent: u64) -> Result<v1::InspectResponse, Status> {
    Ok(server.viewer().await.inspect(v1::InspectRequest { protocol_version: 1, agent }).await?.into_inner())
}

async fn survey(server: &TestServer, kind: SurveyKind) -> v1::SurveyResponse {
    let request = v1::SurveyRequest { protocol_version: 1, kind: kind.into() };
    server.viewer().await.survey(request).await.unwrap().into_inner()
}

fn holds(enclosure: &v1::Box, [x, y, z]: [f32; 3], margin: f32) -> bool {
    let low = enclosure.low.unwrap();
    let high = enclosure.high.unwrap();
    let is_between = |at: f32, low: f32, high: f32| (low - margin..=high + margin).contains(&at);
    is_between(x, low.x, high.x)
        && is_between(z, low.z, high.z)
        && (low.y == high.y || is_between(y, low.y, high.y))
}

#[tokio::test]
async fn an_animal_is_shown_as_its_mind_perceives_it() {
    let server = TestServer::start(&strip(&[]), options(1, None));
    let mut client = server.join(&[ids(&[3])]).await;
    let first = client.batch().await;
    let batch = client.turn(&first, &[order(3, 1, v1::ActionKind::GoTo, 0)]).await;
    let body = batch.percepts[0].body.as_ref().unwrap();
    let fox = inspect(&server, 3).await.unwrap();
    assert_eq!(
        (&fox.needs, &fox.traits, fox.flags, fox.age_seconds),
        (&body.needs, &body.traits, body.flags, body.age_seconds)
    );
    assert_eq!(
        (fox.action(), fox.controller, fox.position.unwrap().x),
        (v1::ActionKind::GoTo, 1, body.position.unwrap().x)
    );
    assert!(
        fox.speed > 0.0 && fox.vision > 0.0 && (fox.route.last().unwrap().x - 1.0).abs() < 0.6,
        "{fox:?}"
    );
    let rabbit = inspect(&server, 1).await.unwrap();
    assert_eq!((rabbit.controller, &*rabbit.controller_name, rabbit.mother), (0, "reactive", 0));
    assert_eq!(inspect(&server, 4).await.unwrap_err().code(), Code::NotFound);
}

#[tokio::test]
async fn families_regions_territories_and_visits_are_the_worlds() {
    let server = TestServer::start(&warren(), paused());
    let mut reference_world = live(&warren());
    let mut births = Vec::new();
    for _ in 0..300 {
        reference_world.advance().unwrap();
        births.extend(reference_world.births().iter().cloned());
    }
    server.step(300).await;
    let mut viewer = server.watch().await;
    viewer.until(|viewer| viewer.tick() == 300).await;

    let birth = births.iter().rfind(|birth| viewer.animals.contains_key(&birth.agent.0)).unwrap();
    let child = inspect(&server, birth.agent.0).await.unwrap();
    assert_eq!([child.mother, child.father].map(AgentId), [birth.mother, birth.father]);
    let mother = reference_world.specimens(0).find(|one| one.flags.has(Flags::PREGNANT)).unwrap();
    let pregnancy = inspect(&server, mother.id.0).await.unwrap().pregnancy.unwrap();
    assert!(pregnancy.litter > 0 && pregnancy.father > 0 && pregnancy.seconds_left <= 16.0, "{pregnancy:?}");

    let territories = survey(&server, SurveyKind::Territories).await.territories;
    assert!(territories.iter().any(|one| one.holder == mother.id.0 && one.radius == 2.0), "{territories:?}");
    let regions = survey(&server, SurveyKind::Regions).await.boxes;
    assert_eq!(regions.iter().map(|region| region.count as usize).sum::<usize>(), viewer.animals.len());
    for (&id, animal) in &viewer.animals {
        assert!(
            regions
                .iter()
                .any(|one| one.species == animal.species && holds(one, viewer.position_of(id), 0.02))
        );
    }
    let visits = survey(&server, SurveyKind::Visits).await.visits.unwrap();
    let studied = viewer.history.iter().filter(|sample| !sample.trait_means.is_empty());
    let counted: u64 = visits.species[0].counts.iter().map(|&count| u64::from(count)).sum();
    assert_eq!(counted, studied.map(|sample| sample.animals[0]).sum::<u64>());
}

#[tokio::test]
async fn every_boid_is_in_the_search_and_clusters_are_those_measured() {
    for search in ["grid", "kd-tree"] {
        let changes = [
            "species.starling.count=500".into(),
            "species.hawk.count=0".into(),
            format!("sky.search={search}"),
        ];
        let server = TestServer::start(&Scenario::load("murmuration", &changes).unwrap(), paused());
        let mut viewer = server.watch().await;
        viewer.next().await.unwrap();
        let boxes = survey(&server, SurveyKind::Search).await.boxes;
        let roots: Vec<_> = boxes.iter().take_while(|node| node.depth == 0).collect();
        assert_eq!(
            (roots.iter().map(|root| root.count).sum::<u32>(), roots.len() == boxes.len()),
            (500, search == "grid")
        );
        assert!(viewer.animals.keys().all(|&id| roots.iter().any(|root| holds(
            root,
            viewer.position_of(id),
            0.02
        ))));

        let clusters = survey(&server, SurveyKind::Clusters).await.boxes;
        let loners = 500 - clusters.iter().map(|cluster| u64::from(cluster.count)).sum::<u64>();
        assert!(!clusters.is_empty() && clusters.is_sorted_by_key(|cluster| u32::MAX - cluster.count));
        assert_eq!(clusters.len() as u64 + loners, viewer.last().flocks[0].clusters);
    }
}

#[tokio::test]
async fn a_map_its_models_and_its_avatars_are_shown() {
    let server = TestServer::start(&orchard(), paused());
    let mut driver = AvatarClient::join(&server, "", false).await.unwrap();
    let mut viewer = server.watch().await;
    let spawner = driver.welcome.spawners[0].clone();
    let start = spawner.position.unwrap();
    driver.ask("ann", create(&spawner.name)).await;
    viewer.until(|viewer| !viewer.avatars.is_empty()).await;
    driver.give("ann", [move_to(start.x + 3.0, start.z)]);
    driver.ask("ann", crate::avatar_client::look()).await;
    server.step(100).await;
    viewer.until(|viewer| viewer.tick() == 100).await;

    let mut service = server.viewer().await;
    let tractor = &viewer.avatars[&1];
    let peek = |camera| v1::PeekRequest { protocol_version: 1, avatar: "ann".into(), camera };
    assert!(service.peek(peek(0)).await.unwrap().into_inner().jpeg.starts_with(&[0xff, 0xd8]));
    assert_eq!(service.peek(peek(9)).await.unwrap_err().code(), Code::NotFound);
    let model = |of| v1::GetModelRequest { protocol_version: 1, of: Some(of) };
    let parts =
        service.get_model(model(Of::AvatarType(tractor.face.r#type))).await.unwrap().into_inner().parts;
    assert!(parts.iter().any(|part| part.role() == v1::PartRole::Paint));
    assert!(
        parts.iter().all(|part| part.positions.len() % 9 == 0 && part.positions.len() == part.colours.len())
    );
    assert_eq!(service.get_model(model(Of::Prefab(9999))).await.unwrap_err().code(), Code::NotFound);

    let position = viewer.position(tractor.units);
    let heading = tractor.heading;
    let positions: Vec<_> = viewer.objects.iter().flat_map(|some| some.positions.clone()).collect();
    drop((viewer, driver, service));
    let world = server.stop().await.world;
    let real = world.avatars().get("ann").unwrap();
    assert!((real.position - position.into()).length() < 0.02 && (real.position.x - start.x).abs() > 1.0);
    assert_eq!(heading, real.heading.round() as i32 % 360);
    assert!(
        world.inspect().scenery().objects.iter().flat_map(|one| <[f32; 3]>::from(one.position)).eq(positions)
    );
}
