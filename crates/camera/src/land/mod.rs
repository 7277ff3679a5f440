//! The terrain, as a quadtree of square blocks of tiles.

mod cover;
mod ground_shader;
mod surface;

use std::sync::Arc;

use ecotone_contract::{
    WorldInfo,
    internal::{Ground, TileView},
};
use glam::{Vec3, Vec3A};

use self::cover::CoverModels;
pub(crate) use self::{cover::CoverKind, ground_shader::GroundShader};
use crate::{CameraError, bounds::Bounds, model::ModelLibrary};

/// The tiles along the side of the smallest block.
const SIDE: usize = 8;

pub(crate) struct Land {
    ground: Arc<dyn Ground>,
    /// The south-west corner.
    origin: Vec3A,
    width: usize,
    depth: usize,
    water_level: f32,
    is_flat: bool,
    is_stepped: bool,
    /// From the smallest blocks up to one for the whole map.
    levels: Vec<QuadtreeLevel>,
    /// For each of the smallest blocks, a bit for each tile that has a tree or a burrow.
    covered: Vec<u64>,
    cover_models: CoverModels,
}

struct QuadtreeLevel {
    columns: usize,
    rows: usize,
    blocks: Vec<BlockSummary>,
}

#[derive(Clone, Copy)]
struct BlockSummary {
    /// The range of heights of the block's tiles, and of those just to its north and east.
    low: u16,
    high: u16,
    has_cover: bool,
}

/// One square of the tree.
#[derive(Clone, Copy)]
struct Block {
    level: usize,
    /// Its south-west tile.
    column: usize,
    row: usize,
    low: f32,
    high: f32,
    has_cover: bool,
}

impl Land {
    pub(crate) fn new(
        world: &WorldInfo,
        ground: Arc<dyn Ground>,
        library: &mut ModelLibrary,
    ) -> Result<Self, CameraError> {
        let is_flat = ground.is_flat();
        let mut land = Self {
            origin: Vec3A::new(world.origin_x as f32, 0.0, world.origin_z as f32),
            width: world.width as usize,
            depth: world.depth as usize,
            water_level: if is_flat { 0.0 } else { ground.water_level() },
            is_flat,
            is_stepped: ground.is_stepped(),
            ground,
            levels: Vec::new(),
            covered: Vec::new(),
            cover_models: CoverModels::new(library)?,
        };
        let (columns, rows) = (land.width.div_ceil(SIDE), land.depth.div_ceil(SIDE));
        let (blocks, covered) =
            (0..columns * rows).map(|at| land.summarise(at % columns * SIDE, at / columns * SIDE)).unzip();
        if columns * rows > 0 {
            land.levels.push(QuadtreeLevel { columns, rows, blocks });
        }
        while let Some(level) = land.levels.last()
            && level.blocks.len() > 1
        {
            land.levels.push(level.halved());
        }
        land.covered = covered;
        Ok(land)
    }

    fn summarise(&self, column: usize, row: usize) -> (BlockSummary, u64) {
        let mut summary = BlockSummary::NOTHING;
        let mut covered = 0;
        for north in 0..(SIDE + 1).min(self.depth - row) {
            for east in 0..(SIDE + 1).min(self.width - column) {
                let tile = self.ground.tile(column + east, row + north);
                let has_cover = tile.cover != 0 && east < SIDE && north < SIDE;
                if has_cover {
                    covered |= 1 << (north * SIDE + east);
                }
                summary = summary.with(BlockSummary { low: tile.height, high: tile.height, has_cover });
            }
        }
        (summary, covered)
    }

    /// The nearest tile to this one that is on the map, which must have some.
    #[inline]
    fn tile(&self, column: usize, row: usize) -> TileView {
        self.ground.tile(column.min(self.width - 1), row.min(self.depth - 1))
    }

    #[inline]
    fn height(&self, column: usize, row: usize) -> f32 {
        f32::from(self.tile(column, row).height) * TileView::HEIGHT_UNIT
    }

    /// Calls `enter` with each block, nearest to `eye` first. Its quarters follow it only if that returns true.
    fn visit(&self, eye: Vec3A, mut enter: impl FnMut(&Block) -> bool) {
        let Some(top) = self.levels.len().checked_sub(1) else { return };
        let mut waiting = vec![(top, 0, 0)];
        let eye = eye - self.origin;
        while let Some((level, x, z)) = waiting.pop() {
            let QuadtreeLevel { columns, rows, blocks } = &self.levels[level];
            if x >= *columns || z >= *rows {
                continue;
            }
            let BlockSummary { low, high, has_cover } = blocks[z * columns + x];
            let side = SIDE << level;
            let [low, high] = [low, high].map(|height| f32::from(height) * TileView::HEIGHT_UNIT);
            if enter(&Block { level, column: x * side, row: z * side, low, high, has_cover }) && level > 0 {
                let nearer = |eye: f32, block: usize| usize::from(eye > (block * side + side / 2) as f32);
                let (east, north) = (nearer(eye.x, x), nearer(eye.z, z));
                let quarters = [(1, 1), (0, 1), (1, 0), (0, 0)];
                waiting.extend(quarters.map(|(a, b)| (level - 1, 2 * x + (east ^ a), 2 * z + (north ^ b))));
            }
        }
    }

    /// The box round a block between two heights, and `margin` beyond its sides.
    #[inline]
    fn bounds(&self, block: &Block, low: f32, high: f32, margin: f32) -> Bounds {
        let origin = Vec3::from(self.origin);
        let side = SIDE << block.level;
        let [east, north] = [(block.column + side).min(self.width), (block.row + side).min(self.depth)];
        Bounds {
            low: origin + Vec3::new(block.column as f32 - margin, low, block.row as f32 - margin),
            high: origin + Vec3::new(east as f32 + margin, high, north as f32 + margin),
        }
    }
}

impl QuadtreeLevel {
    fn halved(&self) -> Self {
        let (columns, rows) = (self.columns.div_ceil(2), self.rows.div_ceil(2));
        let mut blocks = vec![BlockSummary::NOTHING; columns * rows];
        for (at, &quarter) in self.blocks.iter().enumerate() {
            let whole = &mut blocks[at / self.columns / 2 * columns + at % self.columns / 2];
            *whole = whole.with(quarter);
        }
        Self { columns, rows, blocks }
    }
}

impl BlockSummary {
    const NOTHING: Self = Self { low: u16::MAX, high: 0, has_cover: false };

    fn with(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            has_cover: self.has_cover | other.has_cover,
        }
    }
}
