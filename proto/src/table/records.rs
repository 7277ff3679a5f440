//! The layout of each record. `agent.proto` gives the same in words.

use bytemuck::{Pod, Zeroable, pod_read_unaligned};
use ecotone_contract::{Action, ActionKind, AgentId, Flags, Outcome, Sighting, Status, Vector};

use crate::v1;

const _: () = assert!(cfg!(target_endian = "little"), "records are copied as they lie in memory");

pub(super) type Point = [f32; 3];
pub(super) const NOWHERE: Point = [f32::NAN; 3];

pub(super) const CATCHABLE: u8 = 1;
pub(super) const THREAT: u8 = 2;
pub(super) const MATE: u8 = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BodyRecord {
    pub agent: u64,
    pub action_target: u64,
    pub position: Point,
    pub velocity: Point,
    pub heading: Point,
    pub action_point: Point,
    pub last_drink: Point,
    pub water: Point,
    pub burrow: Point,
    pub age_seconds: f32,
    pub action_id: u32,
    pub flags: u32,
    pub action_kind: u16,
    pub animal_count: u16,
    pub plant_count: u16,
    pub outcome_count: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct AnimalRecord {
    pub id: u64,
    pub position: Point,
    pub velocity: Point,
    pub distance: f32,
    pub flags: u16,
    pub species: u8,
    pub roles: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OutcomeRecord {
    pub action_id: u32,
    pub kind: u16,
    pub status: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DecisionRecord {
    pub agent: u64,
    pub target: u64,
    pub point: Point,
    pub action_id: u32,
    pub wake_after_seconds: f32,
    pub reason_arguments: [f32; 2],
    pub reason_code: u16,
    pub action_kind: u16,
}

#[inline]
pub(super) fn point(Vector { x, y, z }: Vector) -> Point {
    [x, y, z]
}

#[inline]
pub(super) fn somewhere(point: Point) -> Option<Vector> {
    (!point[0].is_nan()).then(|| point.into())
}

fn kind(number: u16) -> ActionKind {
    v1::ActionKind::try_from(i32::from(number)).unwrap_or_default().into()
}

/// An action from its fields in a record, where the kind 0 means none.
#[inline]
pub(super) fn action(id: u32, number: u16, point: Point, target: u64) -> Option<Action> {
    let mut action = Action::at(kind(number), point.into());
    (action.id, action.target) = (id, AgentId(target));
    (number != 0).then_some(action)
}

/// What has come over the network may lie at any address, so records are copied out.
pub(super) fn records<T: Pod>(array: &[u8]) -> impl ExactSizeIterator<Item = T> {
    array.chunks_exact(size_of::<T>()).map(pod_read_unaligned)
}

impl From<Sighting> for AnimalRecord {
    fn from(other: Sighting) -> Self {
        Self {
            id: other.id.0,
            position: point(other.position),
            velocity: point(other.velocity),
            distance: other.distance,
            flags: other.flags.bits() as u16,
            species: other.species,
            roles: u8::from(other.catchable) * CATCHABLE
                + u8::from(other.threat) * THREAT
                + u8::from(other.mate) * MATE,
        }
    }
}

impl From<AnimalRecord> for Sighting {
    fn from(record: AnimalRecord) -> Self {
        let mut other = Self::default();
        other.id = AgentId(record.id);
        other.species = record.species;
        other.distance = record.distance;
        other.position = record.position.into();
        other.velocity = record.velocity.into();
        other.flags = Flags::from_bits(record.flags.into());
        other.catchable = record.roles & CATCHABLE != 0;
        other.threat = record.roles & THREAT != 0;
        other.mate = record.roles & MATE != 0;
        other
    }
}

impl From<&Outcome> for OutcomeRecord {
    fn from(outcome: &Outcome) -> Self {
        let v1::Outcome { action_id, kind, status } = outcome.into();
        Self { action_id, kind: kind as u16, status: status as u16 }
    }
}

impl From<OutcomeRecord> for Outcome {
    fn from(record: OutcomeRecord) -> Self {
        let status = v1::OutcomeStatus::try_from(i32::from(record.status)).unwrap_or_default();
        Self::new(record.action_id, kind(record.kind), Status::from(status))
    }
}
