//! The cells that one route is searched for on.

use ecotone_contract::Vector;

use crate::{
    area::Area,
    land::{
        placed_map::Obstacles,
        route,
        terrain::{EACH_ROW, Tile, TileSet},
    },
};

pub(super) const CELL: f32 = 0.5;
/// Keeps a step between two open cells from grazing what lies between them.
const PADDING: f32 = 0.1;
/// Of two points that are about as near to a target, the one nearer to the start is taken.
const START_WEIGHT: f32 = 0.05;

pub(super) struct RouteGrid {
    corner: Vector,
    pub size: [usize; 2],
    open: TileSet,
}

impl RouteGrid {
    pub fn draw(obstacles: &Obstacles, area: Area, clearance: f32) -> Self {
        let cells = |length: f32| (length / CELL) as usize + 1;
        let size = [cells(area.high.x - area.low.x), cells(area.high.z - area.low.z)];
        let mut grid = Self { corner: area.low, size, open: TileSet::empty(size[0], size[1]) };
        grid.open_within(obstacles.bounds);
        obstacles.any_near(area.widened(CELL), clearance, |shape| {
            let shape = shape.widened(PADDING);
            for cell in grid.cells(shape.area()) {
                if grid.open.contains(cell) && shape.holds(grid.centre(cell)) {
                    grid.open.remove(cell);
                }
            }
            false
        });
        grid
    }

    /// Opens the cells whose middles are in `bounds`, a patch at a time.
    fn open_within(&mut self, Area { low, high }: Area) {
        let masks = |count: usize, first: u64, step: usize, is_in: &dyn Fn(Vector) -> bool| {
            let mut masks = vec![0; count.div_ceil(8)];
            for at in (0..count).filter(|&at| is_in(self.centre(Tile::new(at, at)))) {
                masks[at / 8] |= first << (at % 8 * step);
            }
            masks
        };
        let columns = masks(self.size[0], EACH_ROW, 1, &|point| (low.x..=high.x).contains(&point.x));
        let rows = masks(self.size[1], 0xff, 8, &|point| (low.z..=high.z).contains(&point.z));
        self.open.patches =
            rows.iter().flat_map(|row| columns.iter().map(move |column| row & column)).collect();
    }

    fn cells(&self, Area { low, high }: Area) -> impl Iterator<Item = Tile> + use<> {
        let [low, high] = [low, high].map(|point| (point - self.corner) * (1.0 / CELL));
        let columns = low.x as usize..((high.x + 1.0) as usize).min(self.size[0]);
        let rows = low.z as usize..((high.z + 1.0) as usize).min(self.size[1]);
        rows.flat_map(move |z| columns.clone().map(move |x| Tile::new(x, z)))
    }

    fn centre(&self, cell: Tile) -> Vector {
        self.corner + cell.centre() * CELL
    }

    /// The path to as near `goal` as it gets, and whether a wider grid would get no nearer.
    pub fn search(&self, from: Vector, goal: Vector) -> Option<(Vec<Vector>, bool)> {
        let start = self.best(&self.open, from, |point| point.ground_distance(from))?;
        let reached = self.open.joined_to(start);
        let miss = |point: Vector| point.ground_distance(goal) + START_WEIGHT * point.ground_distance(from);
        let end = self.best(&reached, goal, miss)?;
        let ideal = self.best(&self.open, goal, miss)?;
        let path = route::shortest(&self.open, self.size, start, end)?;
        let is_final = end == ideal || !self.has_edge_in(&reached);
        Some((path.into_iter().map(|cell| self.centre(cell)).collect(), is_final))
    }

    /// No point may cost less than its distance from `near`, so only those round it need be tried.
    fn best(&self, cells: &TileSet, near: Vector, cost: impl Fn(Vector) -> f32) -> Option<Tile> {
        let last = self.last();
        let mut reach = 2.0 * CELL;
        loop {
            let Area { low, high } = Area::at(near).widened(reach + CELL);
            let [low, high] = [low, high].map(|point| {
                let cell = (point - self.corner) * (1.0 / CELL);
                Tile::new((cell.x as usize).min(last.x as usize), (cell.z as usize).min(last.z as usize))
            });
            let costs = cells.within(low, high).map(|cell| (cost(self.centre(cell)), cell));
            // The bits of a number that is not negative sort as it does.
            let best = costs.min_by_key(|(cost, _)| cost.to_bits());
            if best.is_some_and(|(cost, _)| cost <= reach) || (low, high) == (Tile::new(0, 0), last) {
                return best.map(|(_, cell)| cell);
            }
            reach = best.map_or(2.0 * reach, |(cost, _)| cost);
        }
    }

    fn has_edge_in(&self, cells: &TileSet) -> bool {
        let first = Tile::new(0, 0);
        let last = self.last();
        let mut corners = [Tile { x: 0, ..last }, Tile { z: 0, ..last }].into_iter();
        corners.any(|corner| cells.within(first, corner).chain(cells.within(corner, last)).next().is_some())
    }

    fn last(&self) -> Tile {
        Tile::new(self.size[0] - 1, self.size[1] - 1)
    }
}
