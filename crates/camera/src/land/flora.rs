//! What stands on tiles: wild trees, burrows and plants.

use ecotone_contract::Vector;
use glam::Vec3A;

use super::{Block, Land, SIDE};
use crate::{
    CameraError,
    bounds::{Bounds, Pose, facing},
    draw::Coat,
    frame::{Frame, Subject},
    model::Library,
    noise::hash,
    shadow::{Prop, Sheet},
};

/// The least and the greatest scale of a copy.
const SIZES: [f32; 2] = [0.85, 1.2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wild {
    Tree,
    Burrow,
    Plant,
}

pub(super) struct Flora {
    broadleaf: Prop,
    conifer: Prop,
    burrow: Prop,
    plant: Prop,
    /// No tree or burrow reaches further from its foot, or has a greater radius.
    reach: f32,
    radius: f32,
}

impl Flora {
    pub(super) fn new(library: &mut Library) -> Result<Self, CameraError> {
        let mut prop = |name| library.own(name).map(|model| Prop::new(model, 1.0));
        let (broadleaf, conifer, burrow, plant) =
            (prop("broadleaf")?, prop("conifer")?, prop("burrow")?, prop("plant")?);
        let most = |measure: fn(&Prop) -> f32| {
            [&broadleaf, &conifer, &burrow].map(measure).into_iter().fold(0.0, f32::max)
        };
        let (reach, radius) = (most(Prop::reach) * SIZES[1], most(|prop| prop.model.radius) * SIZES[1]);
        Ok(Self { broadleaf, conifer, burrow, plant, reach, radius })
    }
}

impl Land {
    pub(crate) fn draw_cover<'a>(&'a self, frame: &mut Frame<'a>) {
        self.visit(frame.lens.eye, |block| {
            let is_seen = block.has_cover
                && frame
                    .sees(&self.cover_bounds(block))
                    .is_some_and(|window| !frame.is_speck(self.flora.radius, window.nearest));
            if is_seen && block.level == 0 {
                self.cover(block)
                    .for_each(|(wild, prop, column, row)| self.draw_wild(wild, prop, column, row, frame));
            }
            is_seen
        });
    }

    /// `plants` are tiles.
    pub(crate) fn draw_plants<'a>(&'a self, plants: &[u32], frame: &mut Frame<'a>) {
        let (lens, plant) = (&frame.lens, &self.flora.plant);
        // The list is of the whole map, so most of it must be passed over quickly.
        let depth = (plant.model.radius * SIZES[1] * 2.0 * lens.focal).min(lens.far);
        let corners = [(0, 0), (lens.width, 0), (0, lens.height), (lens.width, lens.height)];
        let view = Bounds::of(
            corners
                .map(|(column, row)| (lens.ray(column, row) * depth).into())
                .into_iter()
                .chain([glam::Vec3::ZERO]),
        );
        let margin = Vec3A::splat(2.0 + depth / lens.focal);
        let view = Bounds::around(view.centre() + lens.eye - self.origin, view.half() + margin);
        let span = |low: f32, high: f32, tiles: usize| (low as usize).min(tiles)..(high as usize).min(tiles);
        let (columns, rows) =
            (span(view.low.x, view.high.x, self.width), span(view.low.z, view.high.z, self.depth));
        let tiles = rows.start * self.width..rows.end * self.width;
        for &tile in plants.iter().filter(|&&tile| tiles.contains(&(tile as usize))) {
            let (column, row) = ((tile % self.width as u32) as usize, (tile / self.width as u32) as usize);
            if columns.contains(&column) && frame.may_see(self.foot(column, row), plant.reach() * SIZES[1]) {
                self.draw_wild(Wild::Plant, plant, column, row, frame);
            }
        }
    }

    pub(crate) fn shade(&self, sheet: &mut Sheet) {
        self.visit(Vec3A::ZERO, |block| {
            let is_near = block.has_cover && sheet.is_under(&self.cover_bounds(block));
            if is_near && block.level == 0 {
                for (_, prop, column, row) in self.cover(block).filter(|(wild, ..)| *wild == Wild::Tree) {
                    sheet.press(prop, self.foot(column, row), Vector::ZERO);
                }
            }
            is_near
        });
    }

    fn draw_wild<'a>(&self, wild: Wild, prop: &'a Prop, column: usize, row: usize, frame: &mut Frame<'a>) {
        let tile = (row * self.width + column) as u32;
        let pose = Pose {
            position: self.foot(column, row),
            turn: facing(hash(tile, 1) - 0.5, hash(tile, 2) - 0.5),
            scale: SIZES[0] + hash(tile, 3) * (SIZES[1] - SIZES[0]),
        };
        frame.model(&prop.model, &pose, &Coat::plain(Subject::Wild(wild, tile)));
    }

    fn foot(&self, column: usize, row: usize) -> Vec3A {
        self.origin + Vec3A::new(column as f32 + 0.5, self.height(column, row), row as f32 + 0.5)
    }

    fn cover_bounds(&self, block: &Block) -> Bounds {
        self.bounds(block, block.low - 0.5, block.high + self.flora.reach, self.flora.radius)
    }

    /// The trees and burrows of one of the smallest blocks, with their columns and rows.
    fn cover(&self, block: &Block) -> impl Iterator<Item = (Wild, &Prop, usize, usize)> {
        let mut left = self.covered[block.row / SIDE * self.levels[0].columns + block.column / SIDE];
        std::iter::from_fn(move || {
            let bit = (left != 0).then(|| left.trailing_zeros() as usize)?;
            left &= left - 1;
            let (column, row) = (block.column + bit % SIDE, block.row + bit / SIDE);
            let tile = self.tile(column, row);
            // The viewer chooses in the same way.
            let is_conifer =
                tile.class > 2 || (tile.class == 2 && hash((row * self.width + column) as u32, 0) < 0.35);
            let (wild, prop) = match tile.cover {
                1 if is_conifer => (Wild::Tree, &self.flora.conifer),
                1 => (Wild::Tree, &self.flora.broadleaf),
                _ => (Wild::Burrow, &self.flora.burrow),
            };
            Some((wild, prop, column, row))
        })
    }
}
