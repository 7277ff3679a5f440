//! The fields of `Body` that have an array of their own in a table, such as `needs`.
//!
//! Records never change, so every new field is such a column. `build.rs` lists them: they are the fields that the
//! messages `Body` and `PerceptTable` both have.

use bytemuck::{bytes_of, cast_slice};
use ecotone_contract::{Body, Vector};

use super::{
    concat,
    records::{read_optional_point, records, write_optional_point},
};
use crate::v1;

macro_rules! body_columns {
    ($($field:ident),*) => {
        /// Every column of one table, decoded.
        pub(super) struct Columns { $($field: Column,)* }

        impl Columns {
            pub fn decode(table: &v1::PerceptTable) -> Self {
                Self { $($field: Column::decode(&table.$field, table.count()),)* }
            }

            #[inline]
            pub fn read_into<'a>(&'a self, row: usize, body: &mut Body<'a>) {
                $(body.$field = ColumnValue::read(self.$field.row(row));)*
            }
        }

        #[inline]
        pub(super) fn push(table: &mut v1::PerceptTable, body: &Body) {
            $(body.$field.write(&mut table.$field);)*
        }

        #[inline]
        pub(super) fn byte_count(table: &v1::PerceptTable) -> usize {
            [$(table.$field.len()),*].iter().sum()
        }

        /// A table with the columns of `tables` end to end, and nothing else.
        pub(super) fn joined(tables: &[v1::PerceptTable]) -> v1::PerceptTable {
            v1::PerceptTable { $($field: concat(tables, |table| &table.$field),)* ..Default::default() }
        }
    };
}
include!(concat!(env!("OUT_DIR"), "/body_columns.rs"));

/// Equally many numbers for each agent.
struct Column {
    numbers: Vec<f32>,
    width: usize,
}

impl Column {
    fn decode(array: &[u8], rows: usize) -> Self {
        let numbers: Vec<f32> = records(array).collect();
        Self { width: numbers.len() / rows.max(1), numbers }
    }

    #[inline]
    fn row(&self, row: usize) -> &[f32] {
        &self.numbers[row * self.width..][..self.width]
    }
}

/// What one agent can have in a column: a list of numbers, a number, or a point that may be absent.
trait ColumnValue<'a> {
    fn write(self, array: &mut Vec<u8>);

    /// `numbers` is empty if the server is older than the column.
    fn read(numbers: &'a [f32]) -> Self;
}

impl<'a> ColumnValue<'a> for &'a [f32] {
    #[inline]
    fn write(self, array: &mut Vec<u8>) {
        array.extend_from_slice(cast_slice(self));
    }

    #[inline]
    fn read(numbers: &'a [f32]) -> Self {
        numbers
    }
}

impl ColumnValue<'_> for f32 {
    fn write(self, array: &mut Vec<u8>) {
        array.extend_from_slice(bytes_of(&self));
    }

    fn read(numbers: &[f32]) -> Self {
        numbers.first().copied().unwrap_or(0.0)
    }
}

impl ColumnValue<'_> for Option<Vector> {
    fn write(self, array: &mut Vec<u8>) {
        array.extend_from_slice(bytes_of(&write_optional_point(self)));
    }

    fn read(numbers: &[f32]) -> Self {
        read_optional_point(*numbers.first_chunk()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip<T: Copy + for<'a> ColumnValue<'a>>(values: [T; 2]) -> [T; 2] {
        let mut array = Vec::new();
        for value in values {
            value.write(&mut array);
        }
        let column = Column::decode(&array, 2);
        [0, 1].map(|row| T::read(column.row(row)))
    }

    #[test]
    fn numbers_and_points_come_back_as_they_were_written() {
        assert_eq!(round_trip([0.5_f32, -2.0]), [0.5, -2.0]);
        let points = [None, Some(Vector::new(1.0, 2.0, 3.0))];
        assert_eq!(round_trip(points), points);
    }

    #[test]
    fn a_column_that_the_server_lacks_gives_the_default() {
        let missing = Column::decode(&[], 2);
        assert_eq!(f32::read(missing.row(1)), 0.0);
        assert_eq!(Option::<Vector>::read(missing.row(1)), None);
    }
}
