//! A server on a free port, and a client that a test steers message by message.

use std::{thread, time::Duration};

use ecotone_agent_runtime::Minds;
use ecotone_flock::Backend;
use ecotone_proto::{
    Channel, WorldAddress,
    v1::{
        self, agent_service_client::AgentServiceClient, operator_service_client::OperatorServiceClient,
        play_request, play_response, viewer_service_client::ViewerServiceClient,
    },
};
use ecotone_world::{Scenario, World};
use ecotone_world_server::{Access, Finished, LiveWorld, Options, Server};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};

use crate::viewer_client::ViewerClient;

/// Two rabbits (1 and 2) and a fox (3), on a strip of grass.
pub fn strip(changes: &[&str]) -> Scenario {
    let text = "terrain.drawing = '~.........................~'
        species.rabbit = { count = 2, grazes = ['grass'], founders.at = [[1.5, 0.5], [2.5, 0.5]] }
        species.fox = { count = 1, prey.rabbit = {}, founders.at = [[25.5, 0.5]] }";
    Scenario::parse(text, &changes.iter().map(|&change| change.into()).collect::<Vec<_>>()).unwrap()
}

/// Short lives, in which rabbits breed and hold territories.
pub fn warren() -> Scenario {
    let text = "terrain = { width = 40, depth = 40, scale = 20 }
        [species.rabbit]
        count = 30
        grazes = ['grass', 'sand']
        body = { maturity = 5, lifespan = [30, 60] }
        breeding = { urge_seconds = 5, gestation = 8, territory = 2 }";
    Scenario::parse(text, &[]).unwrap()
}

pub fn live(scenario: &Scenario) -> LiveWorld {
    built(scenario).unwrap()
}

fn built(scenario: &Scenario) -> Result<LiveWorld, String> {
    let world = World::new(scenario, Backend::Cpu).map_err(|error| error.to_string())?;
    let host = Minds::built_in().host(&world.info()).map_err(|error| error.to_string())?;
    Ok(LiveWorld::new(world, host))
}

pub fn paused() -> Options {
    let mut options = options(0, None);
    options.paused = true;
    options
}

/// As fast as possible, and for ever.
pub fn options(wait_for: usize, deadline_ms: Option<u64>) -> Options {
    let mut options = Options::default();
    options.wait_for = wait_for;
    options.deadline = deadline_ms.map(Duration::from_millis);
    options.pace = None;
    options
}

/// With a deadline that no test reaches. Unlike a world with none, it goes on when it loses a client.
pub fn patient(wait_for: usize) -> Options {
    options(wait_for, Some(3_600_000))
}

pub struct TestServer {
    pub address: WorldAddress,
    stop: oneshot::Sender<()>,
    thread: thread::JoinHandle<Finished>,
}

impl TestServer {
    pub fn start(scenario: &Scenario, options: Options) -> Self {
        Self::with_access(scenario, options, Access::default())
    }

    pub fn with_access(scenario: &Scenario, mut options: Options, access: Access) -> Self {
        let mut server = Server::bind(([127, 0, 0, 1], 0).into(), access).unwrap().renewing(built);
        let address = WorldAddress::new(&server.local_addr().to_string());
        let (stop, stopped) = oneshot::channel();
        let mut world = live(scenario);
        let stopped = futures_util::FutureExt::shared(stopped);
        let thread = thread::spawn(move || {
            loop {
                let stopped = stopped.clone();
                let mut finished = server.run(world, options, async { _ = stopped.await }).unwrap();
                let Some(successor) = finished.successor.take() else { return finished };
                world = *successor.0;
                options = successor.1;
            }
        });
        Self { address, stop, thread }
    }

    pub async fn viewer(&self) -> ViewerServiceClient<Channel> {
        ViewerServiceClient::new(self.channel().await)
    }

    pub async fn operator(&self) -> OperatorServiceClient<Channel> {
        OperatorServiceClient::new(self.channel().await)
    }

    pub async fn watch(&self) -> ViewerClient {
        ViewerClient::open(self.channel().await, None).await.unwrap()
    }

    /// Tries until the old run has made way for the new.
    pub async fn watch_again(&self) -> ViewerClient {
        loop {
            let Ok((channel, _)) = self.address.connect().await else { continue };
            if let Ok(viewer) = ViewerClient::open(channel, None).await {
                return viewer;
            }
        }
    }

    pub async fn step(&self, steps: u32) {
        let request = v1::SteerRequest { protocol_version: 1, steps, ..Default::default() };
        self.operator().await.steer(request).await.unwrap();
    }

    pub async fn channel(&self) -> Channel {
        self.address.connect().await.unwrap().0
    }

    pub async fn status(&self) -> v1::StatusResponse {
        let request = v1::StatusRequest { protocol_version: 1 };
        self.operator().await.status(request).await.unwrap().into_inner()
    }

    pub async fn open(&self, first: play_request::Message) -> Result<AgentClient, Status> {
        let (requests, queued) = mpsc::unbounded_channel();
        requests.send(v1::PlayRequest { message: Some(first) }).unwrap();
        let responses =
            AgentServiceClient::new(self.channel().await).play(UnboundedReceiverStream::new(queued)).await?;
        let mut client = AgentClient { requests, responses: responses.into_inner(), notices: Vec::new() };
        assert!(matches!(client.next().await?, play_response::Message::Welcome(_)));
        Ok(client)
    }

    pub async fn join(&self, claims: &[v1::Claim]) -> AgentClient {
        self.open(hello(claims, false)).await.unwrap()
    }

    /// Waits for the run to reach its last tick.
    pub async fn finished(self) -> Finished {
        tokio::task::spawn_blocking(|| self.thread.join().unwrap()).await.unwrap()
    }

    pub async fn stop(mut self) -> Finished {
        self.stop = oneshot::channel().0;
        self.finished().await
    }
}

pub fn hello(claims: &[v1::Claim], detached: bool) -> play_request::Message {
    play_request::Message::Hello(v1::Hello {
        protocol_version: 1,
        claims: claims.into(),
        detached,
        ..Default::default()
    })
}

pub fn species(name: &str, every_ticks: u32) -> v1::Claim {
    v1::Claim { species: name.into(), every_ticks, ..Default::default() }
}

pub fn ids(ids: &[u64]) -> v1::Claim {
    v1::Claim { ids: ids.into(), every_ticks: 1, ..Default::default() }
}

pub fn tick_of(batch: &v1::Percepts) -> u64 {
    batch.moment.as_ref().unwrap().tick
}

pub fn agents_in(batch: &v1::Percepts) -> Vec<u64> {
    let mut agents: Vec<_> = batch.percepts.iter().map(|percept| percept.agent).collect();
    agents.sort_unstable();
    agents
}

pub fn order(agent: u64, id: u32, kind: v1::ActionKind, target: u64) -> v1::Decision {
    let action =
        v1::Action { id, kind: kind.into(), point: Some(v1::Vector { x: 1.0, y: 0.0, z: 0.0 }), target };
    v1::Decision { agent, action: Some(action), ..Default::default() }
}

pub struct AgentClient {
    requests: mpsc::UnboundedSender<v1::PlayRequest>,
    responses: Streaming<v1::PlayResponse>,
    /// Those that [`AgentClient::batch`] has passed over.
    pub notices: Vec<v1::NoticeKind>,
}

impl AgentClient {
    pub fn send(&self, message: play_request::Message) {
        self.requests.send(v1::PlayRequest { message: Some(message) }).unwrap();
    }

    pub fn answer(&self, batch: &v1::Percepts, decisions: &[v1::Decision]) {
        let answer =
            v1::Decisions { moment: batch.moment.clone(), decisions: decisions.into(), ..Default::default() };
        self.send(play_request::Message::Decisions(answer));
    }

    pub async fn next(&mut self) -> Result<play_response::Message, Status> {
        let response = tokio::time::timeout(Duration::from_secs(120), self.responses.message()).await;
        Ok(response.expect("the server has gone quiet")?.expect("the stream has ended").message.unwrap())
    }

    pub async fn batch(&mut self) -> v1::Percepts {
        loop {
            match self.next().await.unwrap() {
                play_response::Message::Percepts(batch) => return batch,
                play_response::Message::Notice(notice) => self.notices.push(notice.kind()),
                other => panic!("{other:?}"),
            }
        }
    }

    /// The next batch, with its parts joined.
    pub async fn whole_batch(&mut self) -> v1::Percepts {
        let mut whole = self.batch().await;
        while std::mem::take(&mut whole.more) {
            prost::Message::merge(&mut whole, &*prost::Message::encode_to_vec(&self.batch().await)).unwrap();
        }
        whole
    }

    /// Answers with `decisions`, and returns the next batch.
    pub async fn turn(&mut self, batch: &v1::Percepts, decisions: &[v1::Decision]) -> v1::Percepts {
        if batch.answer_expected {
            self.answer(batch, decisions);
        }
        self.whole_batch().await
    }

    /// Reads on until the server ends the stream with an error.
    pub async fn failure(mut self) -> Status {
        loop {
            if let Err(status) = self.next().await {
                return status;
            }
        }
    }
}
