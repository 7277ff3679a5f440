//! What stands on tiles: wild trees, burrows and plants.

use ecotone_contract::Vector;
use glam::Vec3A;

use super::{Block, Land, SIDE};
use crate::{
    CameraError,
    bounds::{Bounds, Pose, facing},
    draw::InstanceStyle,
    frame::{Frame, Subject},
    model::ModelLibrary,
    noise::hash,
    shadow::{ScaledModel, ShadowMap},
};

/// The least and the greatest scale of an instance.
const SIZES: [f32; 2] = [0.85, 1.2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CoverKind {
    Tree,
    Burrow,
    Plant,
}

/// The models of what stands on tiles.
pub(super) struct CoverModels {
    broadleaf: ScaledModel,
    conifer: ScaledModel,
    burrow: ScaledModel,
    plant: ScaledModel,
    /// No tree or burrow reaches further from its foot, or has a greater radius.
    reach: f32,
    radius: f32,
}

impl CoverModels {
    pub(super) fn new(library: &mut ModelLibrary) -> Result<Self, CameraError> {
        let mut scaled = |name| library.built_in(name).map(|model| ScaledModel::new(model, 1.0));
        let broadleaf = scaled("broadleaf")?;
        let conifer = scaled("conifer")?;
        let burrow = scaled("burrow")?;
        let plant = scaled("plant")?;
        let most = |measure: fn(&ScaledModel) -> f32| {
            [&broadleaf, &conifer, &burrow].map(measure).into_iter().fold(0.0, f32::max)
        };
        let reach = most(ScaledModel::reach) * SIZES[1];
        let radius = most(|scaled| scaled.model.radius) * SIZES[1];
        Ok(Self { broadleaf, conifer, burrow, plant, reach, radius })
    }
}

impl Land {
    pub(crate) fn draw_cover<'a>(&'a self, frame: &mut Frame<'a>) {
        self.visit(frame.lens.eye, |block| {
            let is_seen = block.has_cover
                && frame
                    .visible_rect(&self.cover_bounds(block))
                    .is_some_and(|rect| !frame.is_too_small(self.cover_models.radius, rect.nearest));
            if is_seen && block.level == 0 {
                for (cover_kind, scaled, column, row) in self.cover(block) {
                    self.draw_on_tile(cover_kind, scaled, column, row, frame);
                }
            }
            is_seen
        });
    }

    /// `plants` holds the tiles that have one.
    pub(crate) fn draw_plants<'a>(&'a self, plants: &[u32], frame: &mut Frame<'a>) {
        let lens = &frame.lens;
        let plant = &self.cover_models.plant;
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
                self.draw_on_tile(CoverKind::Plant, plant, column, row, frame);
            }
        }
    }

    pub(crate) fn cast_shadows(&self, shadow_map: &mut ShadowMap) {
        self.visit(Vec3A::ZERO, |block| {
            let is_near = block.has_cover && shadow_map.is_shaded_by(&self.cover_bounds(block));
            if is_near && block.level == 0 {
                for (_, scaled, column, row) in
                    self.cover(block).filter(|(cover_kind, ..)| *cover_kind == CoverKind::Tree)
                {
                    shadow_map.add_shadow(scaled, self.foot(column, row), Vector::ZERO);
                }
            }
            is_near
        });
    }

    fn draw_on_tile<'a>(
        &self,
        cover_kind: CoverKind,
        scaled: &'a ScaledModel,
        column: usize,
        row: usize,
        frame: &mut Frame<'a>,
    ) {
        let tile = (row * self.width + column) as u32;
        let pose = Pose {
            position: self.foot(column, row),
            orientation: facing(hash(tile, 1) - 0.5, hash(tile, 2) - 0.5),
            scale: SIZES[0] + hash(tile, 3) * (SIZES[1] - SIZES[0]),
        };
        frame.draw_model(&scaled.model, &pose, &InstanceStyle::plain(Subject::Cover(cover_kind, tile)));
    }

    fn foot(&self, column: usize, row: usize) -> Vec3A {
        self.origin + Vec3A::new(column as f32 + 0.5, self.height(column, row), row as f32 + 0.5)
    }

    fn cover_bounds(&self, block: &Block) -> Bounds {
        self.bounds(block, block.low - 0.5, block.high + self.cover_models.reach, self.cover_models.radius)
    }

    /// The trees and burrows of one of the smallest blocks, with their columns and rows.
    fn cover(&self, block: &Block) -> impl Iterator<Item = (CoverKind, &ScaledModel, usize, usize)> {
        let mut left = self.covered[block.row / SIDE * self.levels[0].columns + block.column / SIDE];
        std::iter::from_fn(move || {
            if left == 0 {
                return None;
            }
            let bit = left.trailing_zeros() as usize;
            left &= left - 1;
            let (column, row) = (block.column + bit % SIDE, block.row + bit / SIDE);
            let tile = self.tile(column, row);
            // The viewer chooses in the same way.
            let is_conifer =
                tile.class > 2 || (tile.class == 2 && hash((row * self.width + column) as u32, 0) < 0.35);
            let (cover_kind, scaled) = match tile.cover {
                1 if is_conifer => (CoverKind::Tree, &self.cover_models.conifer),
                1 => (CoverKind::Tree, &self.cover_models.broadleaf),
                _ => (CoverKind::Burrow, &self.cover_models.burrow),
            };
            Some((cover_kind, scaled, column, row))
        })
    }
}
