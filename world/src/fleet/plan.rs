//! An avatar's route: a straight line where that is clear, else a shortest path on a grid that is drawn for the
//! purpose round its two ends, pulled taut. So its cost depends on the journey and not on the map.

use ecotone_contract::Vector;
use serde::{Deserialize, Serialize};

use crate::{
    route,
    site::{Area, Obstacles},
    terrain::{Tile, TileSet},
};

/// A further target is approached in stages of this length.
const HORIZON: f32 = 200.0;
/// How far the grid reaches beyond the two ends, in one try after another.
const MARGINS: [f32; 3] = [16.0, 64.0, 256.0];
const CELL: f32 = 0.5;
/// Keeps a step between two open cells from grazing what lies between them.
const PADDING: f32 = 0.1;
/// Of two points that are about as near to a target, the one nearer to the start is taken.
const HOMESICKNESS: f32 = 0.05;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Route {
    /// The next is the last.
    pub corners: Vec<Vector>,
    pub ending: Ending,
}

/// What lies at the end of a route.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Ending {
    Target,
    /// The nearest point to the target that can be reached.
    Nearest,
    /// The end of a stage.
    Onward,
}

/// Returns the route, and how many cells it took to find.
pub(super) fn plan(obstacles: &Obstacles, from: Vector, target: Vector, clearance: f32) -> (Route, usize) {
    let (from, within) = (from.flat(), obstacles.bounds.confine(target));
    let distance = from.ground_distance(within);
    let (goal, ending) = if distance > HORIZON {
        (from + (within - from) * (HORIZON / distance), Ending::Onward)
    } else {
        (within, if within == target.flat() { Ending::Target } else { Ending::Nearest })
    };
    // One that was made inside an obstacle can at least stay there.
    if distance == 0.0 || obstacles.is_clear(from, goal, clearance) {
        return (Route { corners: vec![goal], ending }, 0);
    }
    let (mut path, mut cells) = (Vec::new(), 0);
    for margin in MARGINS {
        let grid = Grid::draw(obstacles, Area::at(from).with(goal).widened(margin), clearance);
        cells += grid.size[0] * grid.size[1];
        let Some((found, is_final)) = grid.search(from, goal) else { continue };
        path = found;
        if is_final {
            break;
        }
    }
    let is_beside = |&last: &Vector| last.ground_distance(goal) < 4.0 * CELL;
    let arrives =
        path.last().is_some_and(|last| is_beside(last) && obstacles.is_clear(*last, goal, clearance));
    path.extend(arrives.then_some(goal));
    let gains = path.last().is_some_and(|last| last.ground_distance(within) < distance - 1.0);
    let ending = match ending {
        Ending::Target if arrives => Ending::Target,
        Ending::Onward if gains => Ending::Onward,
        _ => Ending::Nearest,
    };
    (Route { corners: taut(obstacles, from, &path, clearance), ending }, cells)
}

/// The corners of a string laid along `path` and pulled tight, with the first last.
fn taut(obstacles: &Obstacles, mut from: Vector, mut path: &[Vector], clearance: f32) -> Vec<Vector> {
    let mut corners = Vec::new();
    while !path.is_empty() {
        // The first point needs no test: it is one step of the path, or the way out of an obstacle.
        let (mut reach, mut hidden) = (0, path.len());
        while hidden - reach > 1 {
            let middle = reach.midpoint(hidden);
            *(if obstacles.is_clear(from, path[middle], clearance) { &mut reach } else { &mut hidden }) =
                middle;
        }
        (from, path) = (*corners.push_mut(path[reach]), &path[reach + 1..]);
    }
    corners.reverse();
    corners
}

struct Grid {
    corner: Vector,
    size: [usize; 2],
    open: TileSet,
}

impl Grid {
    fn draw(obstacles: &Obstacles, area: Area, clearance: f32) -> Self {
        let cells = |length: f32| (length / CELL) as usize + 1;
        let size = [cells(area.high.x - area.low.x), cells(area.high.z - area.low.z)];
        let mut grid = Self { corner: area.low, size, open: TileSet::empty(size[0], size[1]) };
        for cell in grid.cells(area) {
            if obstacles.bounds.holds(grid.centre(cell)) {
                grid.open.insert(cell);
            }
        }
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
    fn search(&self, from: Vector, goal: Vector) -> Option<(Vec<Vector>, bool)> {
        let start = self.best(&self.open, |point| point.ground_distance(from))?;
        let (reached, leaks) = self.flood(start);
        let miss = |point: Vector| point.ground_distance(goal) + HOMESICKNESS * point.ground_distance(from);
        let (end, ideal) = (self.best(&reached, miss)?, self.best(&self.open, miss)?);
        let path = route::shortest(&self.open, self.size, start, end)?;
        Some((path.into_iter().map(|cell| self.centre(cell)).collect(), end == ideal || !leaks))
    }

    fn best(&self, cells: &TileSet, cost: impl Fn(Vector) -> f32) -> Option<Tile> {
        // The bits of a number that is not negative sort as it does.
        cells.tiles().min_by_key(|&cell| cost(self.centre(cell)).to_bits())
    }

    /// The cells that are joined to `start`, and whether any is at the edge.
    fn flood(&self, start: Tile) -> (TileSet, bool) {
        let (mut unseen, mut front, mut leaks) = (self.open.clone(), vec![start], false);
        let mut reached = TileSet::empty(self.size[0], self.size[1]);
        while let Some(cell) = front.pop() {
            reached.insert(cell);
            leaks |= cell.x.min(cell.z) == 0
                || cell.x as usize + 1 == self.size[0]
                || cell.z as usize + 1 == self.size[1];
            front.extend(cell.edge_neighbours().filter(|&next| unseen.remove(next)));
        }
        (reached, leaks)
    }
}
