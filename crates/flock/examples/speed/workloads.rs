//! Flocks under the full rule.

use ecotone_flock::{Boid, Ground, Kind, Settings, Space};
use fastrand::Rng;

const BIRDS_PER_HAWK: usize = 2000;

/// A torus filled evenly, with about 30 neighbours each.
pub fn even(count: usize) -> (Settings, Vec<Boid>) {
    let side = (count as f32 / 0.0154).cbrt();
    let mut random = Rng::with_seed(1);
    let boids = scatter(count, |_| [(); 3].map(|()| random.f32() * side));
    (Settings { space: Space::torus(3, side), ..birds_and_hawks() }, boids.collect())
}

/// Clumps of 1,000 with about as many neighbours, in a torus that is 99.9% empty.
pub fn clumped(count: usize) -> (Settings, Vec<Boid>) {
    let side = (count as f32 / 0.0000197).cbrt();
    let mut random = Rng::with_seed(1);
    let mut corner = [0.0; 3];
    let boids = scatter(count, |index| {
        if index % 1000 == 0 {
            corner = [(); 3].map(|()| random.f32() * side);
        }
        corner.map(|at| at + 37.0 * random.f32())
    });
    (Settings { space: Space::torus(3, side), ..birds_and_hawks() }, boids.collect())
}

/// A world's birds: flocks of 50 over a map of 300 by 300 for every 200 birds, up to 4,000 a side.
pub fn thin(count: usize) -> (Settings, Vec<Boid>) {
    let side = (300.0 * (count as f32 / 200.0).sqrt()).min(4000.0);
    let mut random = Rng::with_seed(1);
    let mut corner = [0.0; 2];
    let boids = scatter(count, |index| {
        if index % 50 == 0 {
            corner = [(); 2].map(|()| random.f32() * (side - 20.0));
        }
        let [x, z] = corner.map(|at| at + 20.0 * random.f32());
        [x, hills(x, z) + 8.0 + 14.0 * random.f32(), z]
    });
    (landscape(side), boids.collect())
}

fn birds_and_hawks() -> Settings {
    Settings { kinds: vec![Kind::default(), Kind::hawk()], ..Settings::default() }
}

fn landscape(side: f32) -> Settings {
    let cells = side.ceil() as usize;
    let mut random = Rng::with_seed(2);
    let height = |cell: usize| {
        let tree = if random.f32() < 0.03 { 5.0 } else { 0.0 };
        hills((cell % cells) as f32, (cell / cells) as f32) + tree
    };
    let heights = (0..cells * cells).map(height).collect();
    Settings {
        space: Space::sky([0.0; 3], [side, 80.0, side]),
        ground: Some(Ground { width: cells, depth: cells, heights, ..Ground::default() }),
        ..birds_and_hawks()
    }
}

fn hills(x: f32, z: f32) -> f32 {
    6.0 + 3.0 * ((x / 23.0).sin() + (z / 31.0).cos())
}

/// Birds that differ in speed and sight, and a few hawks, all flying level in random directions.
fn scatter(count: usize, mut place: impl FnMut(usize) -> [f32; 3]) -> std::vec::IntoIter<Boid> {
    let mut random = Rng::with_seed(3);
    let boid = |index: usize| {
        let (sine, cosine) = (random.f32() * std::f32::consts::TAU).sin_cos();
        Boid {
            id: index as u64,
            kind: u8::from(index.is_multiple_of(BIRDS_PER_HAWK)),
            position: place(index),
            velocity: [5.0 * cosine, 0.0, 5.0 * sine],
            speed_factor: 0.95 + 0.1 * random.f32(),
            sight_factor: 0.95 + 0.1 * random.f32(),
            ..Boid::default()
        }
    };
    (0..count).map(boid).collect::<Vec<_>>().into_iter()
}
