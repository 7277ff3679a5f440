//! Finds the agents near a point. The buckets' size follows the population, and results do not depend on it.

use super::{Point, State};
use crate::schema::{Schema, SpaceKind, Table};

const AGENTS_PER_BUCKET: f64 = 2.0;

#[derive(Default)]
pub(crate) struct Buckets {
    /// Columns and rows.
    counts: [usize; 2],
    /// Buckets to a unit of length.
    scales: [f64; 2],
    /// The agents' rows.
    members: Vec<Vec<u32>>,
    /// For each agent's row: its bucket plus 1, or 0; and its place there.
    homes: Vec<(u32, u32)>,
    /// The population that it was built for.
    population: u64,
}

impl Buckets {
    #[inline]
    pub fn is_built(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn place(&mut self, row: usize, position: Option<Point>) {
        if self.homes.len() <= row {
            self.homes.resize(row + 1, (0, 0));
        }
        let along = |point: Point, axis: usize| {
            ((point[axis] * self.scales[axis]) as usize).min(self.counts[axis] - 1)
        };
        let home = position.map_or(0, |point| along(point, 1) * self.counts[0] + along(point, 0) + 1);
        let (old_home, place) = self.homes[row];
        if home == old_home as usize {
            return;
        }
        if old_home != 0 {
            let bucket = &mut self.members[old_home as usize - 1];
            bucket.swap_remove(place as usize);
            if let Some(&moved) = bucket.get(place as usize) {
                self.homes[moved as usize].1 = place;
            }
        }
        self.homes[row] = (0, 0);
        if home != 0 {
            self.homes[row] = (home as u32, self.members[home - 1].len() as u32);
            self.members[home - 1].push(row as u32);
        }
    }
}

impl State {
    /// Builds the buckets, if the model needs them and the population has halved or doubled.
    pub fn refresh_buckets(&mut self, schema: &Schema) {
        let population = self.rows[0].living.max(8);
        let built_for = self.buckets.population;
        if !schema.needs_buckets
            || (self.buckets.is_built() && (built_for / 2..built_for * 2).contains(&population))
        {
            return;
        }
        let sides = self.geometry.size().map(|side| side as f64);
        let length = (sides[0] * sides[1] * AGENTS_PER_BUCKET / population as f64).sqrt();
        let counts = sides.map(|side| ((side / length) as usize).clamp(1, population as usize));
        self.buckets = Buckets {
            counts,
            scales: [0, 1].map(|axis| counts[axis] as f64 / sides[axis]),
            members: vec![Vec::new(); counts[0] * counts[1]],
            homes: Vec::new(),
            population,
        };
        for row in 1..self.rows[0].used {
            if self.is_alive(Table::Agents, row) && self.arrays[self.built_ins.cell].get(row) != 0 {
                let position = self.position(row);
                self.buckets.place(row, Some(position));
            }
        }
    }

    /// Visits, in no order, the agents of a class that are within `radius` of a point in the space, with their distances.
    /// Returns how many buckets and agents it looked at.
    #[inline]
    pub fn each_within(
        &self,
        schema: &Schema,
        class: usize,
        centre: Point,
        radius: f64,
        mut visit: impl FnMut(u32, f64),
    ) -> u64 {
        let Buckets { counts, scales, members, .. } = &self.buckets;
        if members.is_empty() {
            return 0;
        }
        let space = self.geometry.space;
        let reach = radius.min(1e12) + if space.kind == SpaceKind::HexGrid { 1.0 } else { 1e-6 };
        let span = |axis: usize| {
            let count = counts[axis] as i64;
            let [low, high] =
                [-reach, reach].map(|offset| ((centre[axis] + offset) * scales[axis]).floor() as i64);
            if !space.wraps {
                low.max(0)..=high.min(count - 1)
            } else if high.saturating_sub(low) >= count {
                0..=count - 1
            } else {
                low..=high
            }
        };
        let wrapped = |index: i64, count: usize| {
            if (index as usize) < count { index as usize } else { index.rem_euclid(count as i64) as usize }
        };
        let family = &schema.classes[class].family;
        let mut looked_at = 0;
        for north in span(1) {
            let first = wrapped(north, counts[1]) * counts[0];
            for east in span(0) {
                looked_at += 1;
                for &row in &members[first + wrapped(east, counts[0])] {
                    looked_at += 1;
                    let distance = self.geometry.distance(centre, self.position(row as usize));
                    if distance <= radius
                        && family.contains(&self.class_of(schema, Table::Agents, row as usize))
                    {
                        visit(row, distance);
                    }
                }
            }
        }
        looked_at
    }
}
