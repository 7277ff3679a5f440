//! A table as Parquet.

use std::{fs::File, io::BufWriter, path::Path, sync::Arc};

use parquet::{
    basic::{Compression, LogicalType, Repetition, Type as Physical},
    data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type},
    errors::Result as Written,
    file::{
        properties::WriterProperties,
        writer::{SerializedColumnWriter, SerializedFileWriter},
    },
    schema::types::Type,
};

use super::{Cell, Column, Kind, TableFile};
use crate::{LabError, sweep::files::Draft};

/// A group of rows is held in memory until it has about this many cells.
const CELLS_PER_GROUP: usize = 100_000;

pub(super) struct ParquetFile {
    writer: SerializedFileWriter<BufWriter<File>>,
    columns: Vec<Pending>,
    rows: usize,
    draft: Draft,
}

/// The cells of one column that have not been written. Only the list of its kind is used.
struct Pending {
    kind: Kind,
    /// For each row, 1 if it has a value.
    levels: Vec<i16>,
    texts: Vec<ByteArray>,
    wholes: Vec<i64>,
    decimals: Vec<f64>,
    truths: Vec<bool>,
}

impl ParquetFile {
    pub fn create(path: &Path, columns: &[Column]) -> Result<Self, LabError> {
        let draft = Draft::of(path);
        let (file, properties) =
            (draft.create()?, WriterProperties::builder().set_compression(Compression::SNAPPY));
        let writer = schema(columns)
            .and_then(|schema| SerializedFileWriter::new(file, schema.into(), properties.build().into()))
            .map_err(|error| draft.failure(error))?;
        Ok(Self {
            writer,
            columns: columns.iter().map(|column| Pending::new(column.kind)).collect(),
            rows: 0,
            draft,
        })
    }

    fn write_group(&mut self) -> Written<()> {
        if std::mem::take(&mut self.rows) == 0 {
            return Ok(());
        }
        let mut group = self.writer.next_row_group()?;
        for pending in &mut self.columns {
            let cells = std::mem::replace(pending, Pending::new(pending.kind));
            group.next_column()?.map(|column| cells.write(column)).transpose()?;
        }
        group.close().map(drop)
    }
}

impl TableFile for ParquetFile {
    fn add(&mut self, row: &[Cell]) -> Result<(), LabError> {
        self.columns.iter_mut().zip(row).for_each(|(column, cell)| column.add(cell));
        self.rows += 1;
        if self.rows * self.columns.len() >= CELLS_PER_GROUP {
            self.write_group().map_err(|error| self.draft.failure(error))?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), LabError> {
        self.write_group().map_err(|error| self.draft.failure(error))?;
        let file = self.writer.into_inner().map_err(|error| self.draft.failure(error))?;
        self.draft.keep_file(file)
    }
}

fn schema(columns: &[Column]) -> Written<Type> {
    let field = |column: &Column| {
        let (physical, logical) = match column.kind {
            Kind::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
            Kind::Whole => (Physical::INT64, None),
            Kind::Decimal => (Physical::DOUBLE, None),
            Kind::Truth => (Physical::BOOLEAN, None),
        };
        let field = Type::primitive_type_builder(&column.name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
    };
    Type::group_type_builder("schema").with_fields(columns.iter().map(field).collect::<Written<_>>()?).build()
}

impl Pending {
    fn new(kind: Kind) -> Self {
        Self { kind, levels: vec![], texts: vec![], wholes: vec![], decimals: vec![], truths: vec![] }
    }

    fn add(&mut self, cell: &Cell) {
        self.levels.push((!matches!(cell, Cell::Empty)).into());
        match cell {
            Cell::Empty => {}
            Cell::Text(text) => self.texts.push(text.as_str().into()),
            Cell::Whole(number) => self.wholes.push(*number),
            Cell::Decimal(number) => self.decimals.push(*number),
            Cell::Truth(truth) => self.truths.push(*truth),
        }
    }

    fn write(&self, column: SerializedColumnWriter) -> Written<()> {
        match self.kind {
            Kind::Text => self.write_as::<ByteArrayType>(column, &self.texts),
            Kind::Whole => self.write_as::<Int64Type>(column, &self.wholes),
            Kind::Decimal => self.write_as::<DoubleType>(column, &self.decimals),
            Kind::Truth => self.write_as::<BoolType>(column, &self.truths),
        }
    }

    fn write_as<T: DataType>(&self, mut column: SerializedColumnWriter, values: &[T::T]) -> Written<()> {
        column.typed::<T>().write_batch(values, Some(&self.levels), None)?;
        column.close()
    }
}
