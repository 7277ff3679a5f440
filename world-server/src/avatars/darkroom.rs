//! Renders pictures on threads of its own, so that no tick waits for one. A world without cameras starts none.

use std::sync::{Arc, OnceLock};

use ecotone_camera::Studio;
use ecotone_contract::{WorldInfo, internal::Scenery};
use ecotone_proto::v1;
use ecotone_world::{Terrain, World};
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::oneshot;
use tonic::Status;

use super::{shots::Job, wire};

pub(crate) struct Darkroom {
    info: WorldInfo,
    pub scenery: Arc<Scenery>,
    terrain: Arc<Terrain>,
    studio: OnceLock<Result<Studio, String>>,
    pool: OnceLock<Result<ThreadPool, String>>,
}

impl Darkroom {
    pub fn new(world: &World) -> Self {
        let (scenery, terrain) = (world.inspect().scenery().clone(), world.terrain().clone());
        Self { info: world.info(), scenery, terrain, studio: OnceLock::new(), pool: OnceLock::new() }
    }

    /// Loads the models, the first time.
    pub fn studio(&self) -> Result<&Studio, &String> {
        let studio = || Studio::new(&self.info, self.scenery.clone(), self.terrain.clone());
        self.studio.get_or_init(|| studio().map_err(|error| error.to_string())).as_ref()
    }

    /// The parts of one picture.
    pub async fn develop(self: Arc<Self>, job: Job) -> Result<Vec<v1::Picture>, Status> {
        let failed = |why: &str| Status::aborted(format!("a picture could not be rendered: {why}"));
        let ((done, developed), darkroom) = (oneshot::channel(), self.clone());
        self.pool.get_or_init(pool).as_ref().map_err(|why| failed(why))?.spawn_fifo(move || {
            if !done.is_closed() {
                let picture =
                    darkroom.studio().map(|studio| studio.shoot(&job.shot, &job.animals, &job.avatars));
                _ = done.send(
                    picture.map(|picture| wire::parts(job.heading, picture)).map_err(|why| failed(why)),
                );
            }
        });
        developed.await.map_err(|_| failed("the renderer failed"))?
    }
}

fn pool() -> Result<ThreadPool, String> {
    let threads = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    // Without a handler, a fault in one picture would end the whole run.
    let threads = threads.thread_name(|number| format!("camera-{number}")).panic_handler(drop);
    threads.build().map_err(|error| error.to_string())
}
