//! The variables of a class, as the rows of a table.

use super::Simulation;
use crate::{
    model::Scalar,
    schema::{Role, SpaceKind, Table},
    types::{ClassId, Type},
};

impl Simulation {
    fn class_named(&self, name: &str) -> Option<ClassId> {
        self.model()
            .program()
            .schema
            .classes
            .iter()
            .position(|class| class.name == name && !class.is_built_in)
    }

    fn has_places(&self, table: Table) -> bool {
        table == Table::Cells || (table == Table::Agents && self.space().kind != SpaceKind::None)
    }

    /// The user's variables of a class. A vector takes two columns.
    fn shown_variables(&self, class: ClassId) -> impl Iterator<Item = usize> {
        let schema = &self.model().program().schema;
        schema.classes[class]
            .variables
            .iter()
            .copied()
            .filter(|&id| matches!(schema.variables[id].role, Role::Plain | Role::Parameter))
    }

    /// The headings of the table of one of [`Model::classes`](crate::Model::classes).
    pub fn columns(&self, class: &str) -> Vec<String> {
        let schema = &self.model().program().schema;
        let Some(class) = self.class_named(class) else { return Vec::new() };
        let table = schema.classes[class].table;
        let mut columns: Vec<String> = Vec::new();
        if table.is_mortal() {
            columns.push("id".into());
        }
        if table == Table::Links {
            columns.extend(["source".into(), "target".into()]);
        } else if self.has_places(table) {
            columns.extend(["x".into(), "y".into()]);
        }
        for variable in self.shown_variables(class).map(|id| &schema.variables[id]) {
            match variable.ty {
                Type::Record(0, _) if variable.list.is_none() => {
                    columns.extend(["x", "y"].map(|axis| format!("{}.{axis}", variable.name)))
                }
                _ => columns.push(variable.name.clone()),
            }
        }
        columns
    }

    /// Hands `visit` the row of each of that class and its subclasses, in the order of their ids.
    pub fn each_row<E>(
        &self,
        class: &str,
        mut visit: impl FnMut(&[Option<Scalar>]) -> Result<(), E>,
    ) -> Result<(), E> {
        let schema = &self.model().program().schema;
        let state = &self.state;
        let Some(class) = self.class_named(class) else { return Ok(()) };
        let table = schema.classes[class].table;
        let rows = if table.is_mortal() {
            state.arrays[schema.classes[class].members].items().into()
        } else {
            state.rows_of(schema, class)
        };
        let mut cells = Vec::new();
        for row in rows.into_iter().map(|row: u32| row as usize) {
            cells.clear();
            if table.is_mortal() {
                cells.push(Some(Scalar::Int(state.id_of(table, row) as i64)));
            }
            if table == Table::Links {
                cells.extend(
                    state.ends_of(row).map(|end| Some(Scalar::Int(state.id_of(Table::Agents, end) as i64))),
                );
            } else if self.has_places(table) {
                cells.extend(self.place_cells(table, row));
            }
            for id in self.shown_variables(class) {
                let variable = &schema.variables[id];
                let words: Vec<_> =
                    variable.columns.iter().map(|&(array, _)| state.arrays[array].get(row)).collect();
                match variable.ty {
                    _ if variable.list.is_some() => cells.push(self.model().scalar(
                        state,
                        &Type::StoredList(id, variable.ty.clone().into()),
                        &[row as u64],
                    )),
                    Type::Record(0, _) => {
                        cells.extend(words.iter().map(|&word| Some(Scalar::Float(f64::from_bits(word)))))
                    }
                    _ => cells.push(self.model().scalar(state, &variable.ty, &words)),
                }
            }
            visit(&cells)?;
        }
        Ok(())
    }

    fn place_cells(&self, table: Table, row: usize) -> [Option<Scalar>; 2] {
        let state = &self.state;
        let cell = if table == Table::Cells { row } else { state.arrays[state.built_ins.cell].row(row) };
        if cell == 0 {
            [None, None]
        } else if table == Table::Agents && self.space().kind.is_continuous() {
            state.position(row).map(|part| Some(Scalar::Float(part)))
        } else {
            state.geometry.coordinates(cell).map(|part| Some(Scalar::Int(part)))
        }
    }
}
