//! An avatar's route: a straight line where that is clear, else a shortest path on a grid that is drawn for the
//! purpose round its two ends, pulled taut. So its cost depends on the journey and not on the map.

use ecotone_contract::Vector;

use super::grid::{CELL, RouteGrid};
use crate::{area::Area, land::placed_map::Obstacles};

/// A further target is approached in stages of this length.
const HORIZON: f32 = 200.0;
/// How far the grid reaches beyond the two ends, in one try after another.
const MARGINS: [f32; 3] = [16.0, 64.0, 256.0];

#[derive(Clone, Debug)]
pub(crate) struct Route {
    /// The next is the last.
    pub corners: Vec<Vector>,
    pub ending: RouteEnd,
}

/// What lies at the end of a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RouteEnd {
    Target,
    /// The nearest point to the target that can be reached.
    Nearest,
    /// The planning horizon: another route follows.
    Onward,
}

/// Returns the route, and how many cells it took to find.
pub(super) fn plan(obstacles: &Obstacles, from: Vector, target: Vector, clearance: f32) -> (Route, usize) {
    let from = from.flat();
    let within = obstacles.bounds.confine(target);
    let distance = from.ground_distance(within);
    let (goal, ending) = if distance > HORIZON {
        (from + (within - from) * (HORIZON / distance), RouteEnd::Onward)
    } else {
        (within, if within == target.flat() { RouteEnd::Target } else { RouteEnd::Nearest })
    };
    // One that was made inside an obstacle can at least stay there.
    if distance == 0.0 || obstacles.is_clear(from, goal, clearance) {
        return (Route { corners: vec![goal], ending }, 0);
    }
    let mut path = Vec::new();
    let mut cells = 0;
    for margin in MARGINS {
        let grid = RouteGrid::draw(obstacles, Area::at(from).with(goal).widened(margin), clearance);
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
    if arrives {
        path.push(goal);
    }
    let gains = path.last().is_some_and(|last| last.ground_distance(within) < distance - 1.0);
    let ending = match ending {
        RouteEnd::Target if arrives => RouteEnd::Target,
        RouteEnd::Onward if gains => RouteEnd::Onward,
        _ => RouteEnd::Nearest,
    };
    (Route { corners: taut(obstacles, from, &path, clearance), ending }, cells)
}

/// The corners of a string laid along `path` and pulled tight, with the first last.
fn taut(obstacles: &Obstacles, mut from: Vector, mut path: &[Vector], clearance: f32) -> Vec<Vector> {
    let mut corners = Vec::new();
    while !path.is_empty() {
        // The first point needs no test: it is one step of the path, or the way out of an obstacle.
        let mut reach = 0;
        let mut hidden = path.len();
        while hidden - reach > 1 {
            let middle = reach.midpoint(hidden);
            if obstacles.is_clear(from, path[middle], clearance) {
                reach = middle;
            } else {
                hidden = middle;
            }
        }
        from = path[reach];
        corners.push(from);
        path = &path[reach + 1..];
    }
    corners.reverse();
    corners
}
