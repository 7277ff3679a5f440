//! The columns and the rows of a sweep's tables.

use ecotone_flock::Backend;

use super::{Cell, Column, Kind};
use crate::sweep::{Design, Outcome, Run, Status, Value};

/// The table of runs.
pub(super) struct Layout<'a> {
    design: &'a Design,
    /// For each key, the narrowest that holds all its values.
    kinds: Vec<Kind>,
}

impl<'a> Layout<'a> {
    pub fn of(design: &'a Design) -> Self {
        let kind = |place| {
            let all = |test: fn(&Value) -> bool| {
                design.sets.iter().filter_map(|set| design.value(set, place)).all(test)
            };
            if all(|value| value.0.is_integer()) {
                Kind::Whole
            } else if all(|value| value.number().is_some()) {
                Kind::Decimal
            } else if all(|value| value.0.is_bool()) {
                Kind::Truth
            } else {
                Kind::Text
            }
        };
        Self { design, kinds: (0..design.keys.len()).map(kind).collect() }
    }

    pub fn run_columns(&self) -> Vec<Column> {
        let mut all = columns([("run_id", Kind::Text), ("set_id", Kind::Text), ("seed", Kind::Whole)]);
        let keys = self.design.keys.iter().zip(&self.kinds);
        all.extend(keys.map(|(key, &kind)| Column { name: key.name.clone(), kind }));
        all.extend(columns([
            ("status", Kind::Text),
            ("state_hash", Kind::Text),
            ("ticks", Kind::Whole),
            ("seconds", Kind::Decimal),
            ("plant_count", Kind::Whole),
        ]));
        for species in &self.design.species {
            let facts = [("count", Kind::Whole), ("extinct_at", Kind::Decimal), ("censored", Kind::Truth)];
            all.extend(facts.map(|(fact, kind)| Column { name: format!("{}_{fact}", species.name), kind }));
        }
        all.extend(columns([("adapter", Kind::Text)]).into_iter().filter(|_| self.names_adapters()));
        all.extend(columns([("error", Kind::Text)]));
        all
    }

    pub fn row_columns(&self) -> Vec<Column> {
        columns([("row", Kind::Whole)]).into_iter().chain(self.run_columns()).collect()
    }

    /// A run of the set that this row of the user's file gives.
    pub fn sheet_row(&self, row: usize, run: Run, status: &Status) -> Vec<Cell> {
        [whole(Some(row as u64))].into_iter().chain(self.run_row(run, status)).collect()
    }

    /// A run that has no outcome has no counts and no extinctions.
    pub fn run_row(&self, run: Run, status: &Status) -> Vec<Cell> {
        let (design, set) = (self.design, self.design.set(run));
        let (word, outcome, error) = match status {
            Status::Ok(outcome) => ("ok", Some(outcome), None),
            Status::Failed(error) => ("failed", None, Some(error.clone())),
            Status::Missing => ("missing", None, None),
            Status::Damaged(why) => ("missing", None, Some(format!("its file is damaged: {why}"))),
        };
        let count = |species: &str| {
            whole(outcome.and_then(|outcome| outcome.population(species)?.counts.last().copied()))
        };

        let mut row =
            vec![Cell::Text(design.run_id(run)), Cell::Text(set.id.clone()), whole(Some(design.seed(run)))];
        row.extend(
            self.kinds.iter().enumerate().map(|(place, &kind)| value_cell(design.value(set, place), kind)),
        );
        row.extend([
            Cell::Text(word.into()),
            outcome.map_or(Cell::Empty, |outcome| Cell::Text(outcome.state_hash.clone())),
            whole(outcome.map(|outcome| outcome.ticks)),
            outcome.map_or(Cell::Empty, |outcome| Cell::Decimal(outcome.seconds_at(outcome.ticks))),
            count("plant"),
        ]);
        for species in &design.species {
            let fate = outcome.and_then(|outcome| {
                Some(
                    outcome
                        .population(&species.name)
                        .filter(|one| one.has_founders())?
                        .extinct_at_tick
                        .map(|tick| outcome.seconds_at(tick)),
                )
            });
            row.extend([
                count(&species.name),
                fate.flatten().map_or(Cell::Empty, Cell::Decimal),
                fate.map_or(Cell::Empty, |extinction| Cell::Truth(extinction.is_none())),
            ]);
        }
        if self.names_adapters() {
            row.push(outcome.and_then(|outcome| outcome.adapter.clone()).map_or(Cell::Empty, Cell::Text));
        }
        row.push(error.map_or(Cell::Empty, Cell::Text));
        row
    }

    /// Each GPU gives a history of its own.
    fn names_adapters(&self) -> bool {
        self.design.terms.backend != Backend::Cpu
    }
}

pub(super) fn series_columns() -> Vec<Column> {
    columns([
        ("run_id", Kind::Text),
        ("tick", Kind::Whole),
        ("seconds", Kind::Decimal),
        ("species", Kind::Text),
        ("count", Kind::Whole),
    ])
}

pub(super) fn series(run_id: &str, outcome: &Outcome) -> impl Iterator<Item = [Cell; 5]> {
    let samples = outcome.populations.first().map_or(0, |plants| plants.counts.len());
    (0..samples).flat_map(move |sample| {
        let tick = outcome.tick_of(sample);
        outcome.populations.iter().map(move |population| {
            [
                Cell::Text(run_id.into()),
                whole(Some(tick)),
                Cell::Decimal(outcome.seconds_at(tick)),
                Cell::Text(population.species.clone()),
                whole(Some(population.counts[sample])),
            ]
        })
    })
}

fn columns<const N: usize>(named: [(&str, Kind); N]) -> Vec<Column> {
    named.map(|(name, kind)| Column { name: name.into(), kind }).into()
}

fn whole(number: Option<u64>) -> Cell {
    number.and_then(|number| number.try_into().ok()).map_or(Cell::Empty, Cell::Whole)
}

fn value_cell(value: Option<&Value>, kind: Kind) -> Cell {
    let cell = value.and_then(|value| match kind {
        Kind::Whole => value.0.as_integer().map(Cell::Whole),
        Kind::Decimal => value.number().map(Cell::Decimal),
        Kind::Truth => value.0.as_bool().map(Cell::Truth),
        Kind::Text => Some(Cell::Text(value.to_string())),
    });
    cell.unwrap_or(Cell::Empty)
}
