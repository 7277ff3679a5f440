//! The tables' records, which `build.rs` generates from `agent.proto`, and their conversions.

use bytemuck::{Pod, pod_read_unaligned};
use ecotone_contract::{Action, ActionKind, AgentId, Flags, Outcome, Sighting, Status, Vector};

const _: () = assert!(cfg!(target_endian = "little"), "records are copied as they lie in memory");

include!(concat!(env!("OUT_DIR"), "/records.rs"));

pub(super) type Point = [f32; 3];

/// Stands for no action: in a record, the kind 0 means none.
pub(super) const NO_ACTION: Action = Action::at(ActionKind::Unknown, Vector::ZERO);

#[inline]
pub(super) fn write_optional_point(point: Option<Vector>) -> Point {
    point.map_or([f32::NAN; 3], Into::into)
}

#[inline]
pub(super) fn read_optional_point(point: Point) -> Option<Vector> {
    if point[0].is_nan() { None } else { Some(point.into()) }
}

#[inline]
fn read_kind(number: u16) -> ActionKind {
    ActionKind::from_number(number.into()).unwrap_or(ActionKind::Unknown)
}

#[inline]
pub(super) fn read_action(id: u32, kind: u16, point: Point, target: u64) -> Option<Action> {
    if kind == 0 {
        return None;
    }
    let mut action = Action::at(read_kind(kind), point.into());
    action.id = id;
    action.target = AgentId(target);
    Some(action)
}

/// Bytes from the network may be unaligned, so each record is copied out.
pub(super) fn records<T: Pod>(array: &[u8]) -> impl ExactSizeIterator<Item = T> {
    array.chunks_exact(size_of::<T>()).map(pod_read_unaligned)
}

impl From<Sighting> for AnimalRecord {
    fn from(other: Sighting) -> Self {
        Self {
            id: other.id.0,
            position: other.position.into(),
            velocity: other.velocity.into(),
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
        Self {
            action_id: outcome.action_id,
            kind: outcome.kind.number().into(),
            status: outcome.status.number().into(),
        }
    }
}

impl From<OutcomeRecord> for Outcome {
    fn from(record: OutcomeRecord) -> Self {
        let status = Status::from_number(record.status.into()).unwrap_or(Status::Unknown);
        Self::new(record.action_id, read_kind(record.kind), status)
    }
}
