//! The shape of the ground and the water. A block is drawn as 8 by 8 cells, and larger blocks are used further away.

use glam::Vec3A;

use super::{Block, Land, SIDE};
use crate::{
    colour::hex,
    draw::ProjectedVertex,
    frame::{Frame, GROUND, Subject, WATER},
};

/// A block is split while a cell of it would span more pixels than this.
const CELL_PIXELS: f32 = 9.0;
/// The outward direction of each side of a cell, and the side's corners from left to right as they are seen from
/// outside.
const SIDES: [([isize; 2], [[usize; 2]; 2]); 4] = [
    ([0, -1], [[0, 0], [1, 0]]),
    ([1, 0], [[1, 0], [1, 1]]),
    ([0, 1], [[1, 1], [0, 1]]),
    ([-1, 0], [[0, 1], [0, 0]]),
];

impl Land {
    pub(crate) fn draw_surface(&self, frame: &mut Frame) {
        let eye = frame.lens.eye;
        if !self.is_flat {
            self.visit(eye, |block| {
                // A smooth block's last corners are up to two tiles beyond it.
                let bounds = self.bounds(block, self.water_level, block.high, 2.0);
                if block.high < self.water_level || frame.visible_rect(&bounds).is_none() {
                    return false;
                }
                let pixel = self.bounds(block, block.low, block.high, 0.0).distance(eye) / frame.lens.focal;
                let is_level = block.low == block.high;
                let is_fine =
                    (1 << block.level) as f32 <= CELL_PIXELS * pixel || block.high - block.low < pixel / 2.0;
                if block.level > 0 && !is_level && !is_fine {
                    return true;
                }
                let cells = if is_level { 1 } else { SIDE };
                if self.is_stepped {
                    self.draw_steps(block, cells, frame);
                } else {
                    self.draw_slopes(block, cells, frame);
                }
                false
            });
        }
        let rays = frame.lens.rays.transpose().y_axis;
        let face = if self.is_flat { GROUND } else { WATER };
        frame.canvas.fill_plane(rays / (self.water_level - eye.y), 1.0 / frame.lens.near, face);
    }

    fn draw_slopes(&self, block: &Block, cells: usize, frame: &mut Frame) {
        let step = (SIDE << block.level) / cells;
        // Corners are at the middles of tiles, but the outermost are moved to the edge of the map.
        let along = |tile: usize, tiles: usize| match tile {
            0 => 0.0,
            _ if tile + 1 >= tiles => tiles as f32,
            _ => tile as f32 + 0.5,
        };
        let point = |x: usize, z: usize| {
            let (column, row) = (block.column + x * step, block.row + z * step);
            self.origin
                + Vec3A::new(along(column, self.width), self.height(column, row), along(row, self.depth))
        };
        let corner =
            |point: Vec3A, frame: &Frame| ProjectedVertex::new(frame.lens.to_lens_space(point), &frame.lens);
        let mut corners = std::mem::take(&mut frame.corners);
        corners.clear();
        for z in 0..=cells {
            corners.extend((0..=cells).map(|x| corner(point(x, z), frame)));
        }
        let at = |x: usize, z: usize| &corners[z * (cells + 1) + x];
        for (x, z) in (0..cells).flat_map(|z| (0..cells).map(move |x| (x, z))) {
            draw_quad([at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)], GROUND, frame);
        }
        // A skirt closes the cracks beside a block of another size. At the map's edge it goes down to the water.
        let side = cells * step;
        let is_edge = block.column == 0
            || block.row == 0
            || block.column + side + 1 >= self.width
            || block.row + side + 1 >= self.depth;
        let drop = if is_edge { f32::MAX } else { (4 << block.level) as f32 };
        for ([east, north], [from, to]) in SIDES {
            let nth = |n: usize| [0, 1].map(|axis| from[axis] * (cells - n) + to[axis] * n);
            let [x, z] = nth(0);
            if (frame.lens.eye - point(x, z)).dot(Vec3A::new(east as f32, 0.0, north as f32)) <= 0.0 {
                continue;
            }
            let skirt_bottom = |[x, z]: [usize; 2], frame: &Frame| {
                let top = point(x, z);
                corner(top.with_y((top.y - drop).max(self.water_level).min(top.y)), frame)
            };
            let mut left = skirt_bottom(nth(0), frame);
            for (one, next) in (0..cells).map(|n| (nth(n), nth(n + 1))) {
                let right = skirt_bottom(next, frame);
                draw_quad([&left, at(one[0], one[1]), at(next[0], next[1]), &right], GROUND, frame);
                left = right;
            }
        }
        frame.corners = corners;
    }

    fn draw_steps(&self, block: &Block, cells: usize, frame: &mut Frame) {
        let step = (SIDE << block.level) / cells;
        for (x, z) in (0..cells).flat_map(|z| (0..cells).map(move |x| (x, z))) {
            let (column, row) = (block.column + x * step, block.row + z * step);
            let top = self.height(column, row);
            if column >= self.width || row >= self.depth || top < self.water_level {
                continue;
            }
            let corner = |[east, north]: [usize; 2], y: f32, frame: &Frame| {
                let (x, z) = ((column + east * step).min(self.width), (row + north * step).min(self.depth));
                ProjectedVertex::new(
                    frame.lens.to_lens_space(self.origin + Vec3A::new(x as f32, y, z as f32)),
                    &frame.lens,
                )
            };
            draw_quad(
                [[0, 0], [0, 1], [1, 1], [1, 0]].map(|at| corner(at, top, frame)).each_ref(),
                GROUND,
                frame,
            );
            for ([east, north], [from, to]) in SIDES {
                // A cliff at a block's side goes down to the water, whatever the next block is like.
                let is_inner = x.wrapping_add_signed(east) < cells && z.wrapping_add_signed(north) < cells;
                let next = [(column, east), (row, north)]
                    .map(|(at, way)| at.wrapping_add_signed(way * step as isize));
                let is_beside = is_inner && next[0] < self.width && next[1] < self.depth;
                let foot = if is_beside {
                    self.height(next[0], next[1]).max(self.water_level)
                } else {
                    self.water_level
                };
                // The wall starts just under the top, so that it never shows between two blocks of one height.
                let wall_top = top - 0.01;
                if foot >= wall_top {
                    continue;
                }
                let wall = [(from, foot), (from, wall_top), (to, wall_top), (to, foot)]
                    .map(|(at, y)| corner(at, y, frame));
                if draw_quad(wall.each_ref(), frame.faces.len(), frame) {
                    let normal = Vec3A::new(east as f32, 0.0, north as f32);
                    frame.add_flat(Subject::Ground, hex(0x94714e), normal, wall[0].at.z);
                }
            }
        }
    }
}

/// Draws the front of four corners that go clockwise, and says whether it won a pixel.
#[inline]
fn draw_quad([a, b, c, d]: [&ProjectedVertex; 4], face: usize, frame: &mut Frame) -> bool {
    let mut won = false;
    for corners in [[a, b, c], [a, c, d]] {
        won |= ProjectedVertex::is_front_facing(corners) == Some(true)
            && frame.draw_triangle(corners, face, None);
    }
    won
}
