//! A world as a viewer rebuilds it from its stream.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use ecotone_contract::internal::Ground;
use ecotone_proto::{
    Channel,
    v1::{self, viewer_service_client::ViewerServiceClient, watch_response::Message},
};
use ecotone_world::World;
use tonic::{Status, Streaming};

#[derive(Debug, Default)]
pub struct Animal {
    pub species: u32,
    pub flags: u32,
    units: [i32; 3],
    pub attributes: BTreeMap<i32, u32>,
}

#[derive(Debug, Default)]
pub struct Avatar {
    pub face: v1::AvatarFace,
    pub units: [i32; 3],
    pub heading: i32,
}

pub struct ViewerClient {
    stream: Streaming<v1::WatchResponse>,
    pub scene: v1::Scene,
    heights: Vec<u8>,
    pub objects: Vec<v1::MapObjects>,
    pub animals: BTreeMap<u64, Animal>,
    pub plants: BTreeSet<u64>,
    pub avatars: BTreeMap<u64, Avatar>,
    pub history: Vec<v1::Census>,
    /// Every part so far.
    pub frames: Vec<v1::Frame>,
}

pub fn numbers(gaps: &[u64]) -> impl Iterator<Item = (usize, u64)> {
    let sums = gaps.iter().scan(0, |sum, gap| {
        *sum += gap;
        Some(*sum)
    });
    sums.enumerate()
}

fn moved(units: &mut [i32; 3], moves: &v1::Moves, row: usize) {
    *units = [units[0] + moves.dx[row], units[1] + moves.dy[row], units[2] + moves.dz[row]];
}

impl ViewerClient {
    pub async fn open(channel: Channel, focus: Option<v1::Focus>) -> Result<Self, Status> {
        let request = v1::WatchRequest { protocol_version: 1, max_frames_per_second: 60, focus };
        let stream = ViewerServiceClient::new(channel).watch(request).await?.into_inner();
        Ok(Self {
            stream,
            scene: v1::Scene::default(),
            heights: Vec::new(),
            objects: Vec::new(),
            animals: BTreeMap::new(),
            plants: BTreeSet::new(),
            avatars: BTreeMap::new(),
            history: Vec::new(),
            frames: Vec::new(),
        })
    }

    /// Reads one whole frame. False at the end of the stream.
    pub async fn next(&mut self) -> Result<bool, Status> {
        loop {
            let response = tokio::time::timeout(Duration::from_secs(120), self.stream.message()).await;
            let Some(response) = response.expect("the server has gone quiet")? else { return Ok(false) };
            match response.message.unwrap() {
                Message::Scene(scene) => self.scene = scene,
                Message::TerrainRows(rows) => self.heights.extend(rows.heights),
                Message::MapObjects(objects) => self.objects.push(objects),
                Message::Frame(frame) => {
                    self.apply(&frame);
                    if !self.frames.push_mut(frame).more {
                        return Ok(true);
                    }
                }
            }
        }
    }

    /// Reads at least one frame, and on until `enough`.
    pub async fn until(&mut self, enough: impl Fn(&Self) -> bool) {
        loop {
            assert!(self.next().await.unwrap(), "the stream has ended");
            if enough(self) {
                return;
            }
        }
    }

    pub async fn follow(&mut self) -> Result<(), Status> {
        while self.next().await? {}
        Ok(())
    }

    pub fn last(&self) -> &v1::Frame {
        self.frames.last().unwrap()
    }

    pub fn tick(&self) -> u64 {
        self.last().moment.as_ref().unwrap().tick
    }

    pub fn position(&self, units: [i32; 3]) -> [f32; 3] {
        units.map(|units| units as f32 * self.scene.position_unit)
    }

    pub fn position_of(&self, id: u64) -> [f32; 3] {
        self.position(self.animals[&id].units)
    }

    /// Each animal that it holds is one of the world's, to within half a unit, and it has all the plants.
    pub fn assert_within(&self, world: &World) {
        let snapshot = world.snapshot().unwrap();
        let terrain = world.terrain();
        let figures: BTreeMap<_, _> = snapshot.figures.iter().map(|figure| (figure.id.0, figure)).collect();
        for (id, animal) in &self.animals {
            let figure = figures[id];
            let shown = self.position_of(*id);
            assert_eq!((animal.species, animal.flags), (figure.species.into(), figure.flags.bits()));
            let mut errors =
                <[f32; 3]>::from(figure.position).into_iter().zip(shown).map(|(real, shown)| real - shown);
            assert!(
                errors.all(|error| error.abs() <= 0.501 * self.scene.position_unit),
                "{figure:?} at {shown:?}"
            );
        }
        assert_eq!(self.tick(), world.tick());
        assert!(self.plants == snapshot.plants.iter().map(|&tile| tile.into()).collect());
        let heights = (0..terrain.depth())
            .flat_map(|z| (0..terrain.width()).map(move |x| terrain.tile(x, z)))
            .flat_map(|tile| tile.height.to_le_bytes());
        assert!(heights.eq(self.heights.iter().copied()));
    }

    pub fn assert_equals(&self, world: &World) {
        self.assert_within(world);
        assert_eq!(self.animals.len() as u64, world.census().animals.iter().sum::<u64>());
    }

    fn apply(&mut self, frame: &v1::Frame) {
        if frame.keyframe {
            self.animals.clear();
            self.plants.clear();
            self.avatars.clear();
            self.history.clear();
        }
        for (_, id) in numbers(&frame.removed_gaps) {
            assert!(self.animals.remove(&id).is_some());
        }
        let new = frame.arrivals.as_ref().unwrap();
        let moves = frame.moves.as_ref().unwrap();
        for (row, id) in numbers(&new.id_gaps) {
            let units = [new.x[row], new.y[row], new.z[row]];
            let animal =
                Animal { species: new.species[row], flags: new.flags[row], units, ..Animal::default() };
            assert!(self.animals.insert(id, animal).is_none());
        }
        for (row, id) in numbers(&moves.id_gaps) {
            moved(&mut self.animals.get_mut(&id).unwrap().units, moves, row);
        }
        let flags = frame.flag_changes.as_ref().unwrap();
        for (row, id) in numbers(&flags.id_gaps) {
            self.animals.get_mut(&id).unwrap().flags = flags.flags[row];
        }
        for changes in &frame.attribute_changes {
            for (row, id) in numbers(&changes.id_gaps) {
                self.animals.get_mut(&id).unwrap().attributes.insert(changes.attribute, changes.values[row]);
            }
        }
        for (_, tile) in numbers(&frame.sprouted_gaps) {
            assert!(self.plants.insert(tile));
        }
        for (_, tile) in numbers(&frame.eaten_gaps) {
            assert!(self.plants.remove(&tile));
        }
        self.history.extend(frame.history.iter().cloned());

        let Some(avatars) = &frame.avatars else { return };
        for face in &avatars.faces {
            self.avatars.entry(face.number).or_default().face = face.clone();
        }
        let moves = avatars.moves.as_ref().unwrap();
        for (row, number) in numbers(&moves.id_gaps) {
            let avatar = self.avatars.get_mut(&number).unwrap();
            moved(&mut avatar.units, moves, row);
            avatar.heading = (avatar.heading + avatars.turns[row]).rem_euclid(360);
        }
        for (_, number) in numbers(&avatars.removed_gaps) {
            assert!(self.avatars.remove(&number).is_some());
        }
    }
}
