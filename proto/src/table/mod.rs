//! Percepts and decisions as arrays of records, which are many times faster than plain messages.

mod decisions;
mod percepts;
mod records;

/// The arrays of a table do not have the lengths that its records and counts call for.
#[derive(Debug, thiserror::Error)]
#[error("a table's length is not that of its records")]
pub struct MalformedTable;

#[cfg(test)]
mod tests {
    use ecotone_contract::{ActionKind, Outcome, Percept, Status};

    use super::records::{AnimalRecord, BodyRecord, DecisionRecord, OutcomeRecord};
    use crate::v1;

    #[test]
    fn records_have_the_sizes_that_the_specification_gives() {
        let specification = include_str!("../../proto/ecotone/v1/agent.proto");
        let sizes = [
            size_of::<BodyRecord>(),
            size_of::<AnimalRecord>(),
            size_of::<OutcomeRecord>(),
            size_of::<DecisionRecord>(),
        ];
        assert_eq!(sizes, [120, 40, 8, 48]);
        assert!(sizes.iter().all(|size| specification.contains(&format!(" of {size} bytes"))));
    }

    #[test]
    fn arrays_that_are_too_short_are_refused() {
        let (mut table, mut percept) = (v1::PerceptTable::default(), Percept::default());
        percept.outcomes = &const { [Outcome::new(7, ActionKind::Hunt, Status::Missed)] };
        table.push(&percept, false);
        let mut outcomes = Vec::new();
        table.read(0, |_| true, |read| outcomes.extend_from_slice(read.outcomes)).unwrap();
        assert_eq!(outcomes, percept.outcomes);
        table.outcomes.pop();
        assert!(table.read(0, |_| true, |_| ()).is_err());
        assert!(v1::Decisions { table: vec![0; 49], ..Default::default() }.read().is_err());
    }
}
