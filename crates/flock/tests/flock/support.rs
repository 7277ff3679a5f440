//! Flocks to test with, and ways to run them.

use std::sync::{LazyLock, Mutex, PoisonError};

use ecotone_flock::*;
use fastrand::Rng;

pub const BACKENDS: [Backend; 2] = [Backend::Cpu, Backend::Gpu];

pub const RULES: [Rule; 3] =
    [Rule::Reynolds, Rule::Flockers, Rule::Vicsek(Vicsek { radius: 6.0, speed: 3.0, noise: 2.0 })];

pub fn quick_or_full<T>(quick: T, full: T) -> T {
    if std::env::var_os("ECOTONE_FULL").is_some_and(|value| value == "1") { full } else { quick }
}

/// Lends a loaded flock. Compiling shaders is slow, so the tests take turns with one GPU flock for each rule.
pub fn with_flock<T>(
    backend: Backend,
    settings: &Settings,
    boids: &[Boid],
    work: impl FnOnce(&mut Flock) -> T,
) -> T {
    static GPUS: LazyLock<[Mutex<Option<Flock>>; 3]> = LazyLock::new(Default::default);
    let settings = Settings { backend, ..settings.clone() };
    let (mut own, mut shared);
    let flock = if backend == Backend::Gpu {
        let same_rule = |rule: &Rule| std::mem::discriminant(rule) == std::mem::discriminant(&settings.rule);
        shared =
            GPUS[RULES.iter().position(same_rule).unwrap()].lock().unwrap_or_else(PoisonError::into_inner);
        let flock = shared.get_or_insert_with(|| Flock::new(settings.clone()).unwrap());
        flock.load(&[]).unwrap();
        flock.configure(settings).unwrap();
        flock
    } else {
        own = Flock::new(settings).unwrap();
        &mut own
    };
    flock.load(boids).unwrap();
    work(flock)
}

pub fn fly(flock: &mut Flock, ticks: std::ops::Range<u64>) -> Vec<Boid> {
    for tick in ticks {
        flock.step(tick).unwrap();
    }
    let mut boids = Vec::new();
    flock.read(&mut boids).unwrap();
    boids
}

pub fn run(backend: Backend, settings: &Settings, boids: &[Boid], steps: u64) -> Vec<Boid> {
    with_flock(backend, settings, boids, |flock| fly(flock, 0..steps))
}

pub fn boid(id: u64, position: [f32; 3], velocity: [f32; 3]) -> Boid {
    Boid { id, position, velocity, ..Boid::default() }
}

/// A kind with no urges and no limits, to which a test adds one.
pub fn inert() -> Kind {
    Kind {
        min_speed: 0.0,
        max_speed: 1000.0,
        max_acceleration: 1000.0,
        view_degrees: 360.0,
        separation_weight: 0.0,
        alignment_weight: 0.0,
        cohesion_weight: 0.0,
        goal_weight: 0.0,
        cruise_weight: 0.0,
        wheel_weight: 0.0,
        noise: 0.0,
        height_weight: 0.0,
        border_weight: 0.0,
        obstacle_weight: 0.0,
        flee_weight: 0.0,
        attack_weight: 0.0,
        descent_weight: 0.0,
        ..Kind::default()
    }
}

/// From -100 to 100 along x and z, and from -50 to 50 along y.
pub fn sky(kinds: &[Kind]) -> Settings {
    Settings {
        space: Space::sky([-100.0, -50.0, -100.0], [100.0, 50.0, 100.0]),
        kinds: kinds.into(),
        ..Settings::default()
    }
}

pub fn length(vector: [f32; 3]) -> f32 {
    vector.iter().map(|part| part * part).sum::<f32>().sqrt()
}

pub fn apart(a: [f32; 3], b: [f32; 3]) -> f32 {
    length([0, 1, 2].map(|axis| a[axis] - b[axis]))
}

#[track_caller]
pub fn assert_near(found: [f32; 3], expected: [f32; 3], context: impl std::fmt::Debug) {
    assert!(apart(found, expected) < 1e-3, "{context:?}: {found:?} is not {expected:?}");
}

/// A flock that uses every feature. The seed's lowest bits choose 2D or 3D, and a torus or a sky.
pub fn varied_flock(seed: u64, rule: Rule, count: usize) -> (Settings, Vec<Boid>) {
    let mut random = Rng::with_seed(seed);
    let dims = 2 + (seed & 1) as u8;
    let wraps = seed & 2 != 0;
    let side = (count as f32 / if dims == 2 { 0.15 } else { 0.6 }).sqrt().ceil();
    let space = Space { dims, min: [-20.0, 0.0, 5.0], max: [side - 20.0, 40.0, side + 5.0], wraps };
    let point = |random: &mut Rng| {
        [0, 1, 2].map(|axis| space.min[axis] + random.f32() * (space.max[axis] - space.min[axis]))
    };
    let bird = Kind { fatigue_rate: 0.05, ..Kind::default() };
    let loner = Kind { perception: 15.0, view_degrees: 120.0, ..Kind::default() };
    let heights = (0..400).map(|_| random.f32().powi(8) * 20.0 - 2.0).collect();
    let settings = Settings {
        space,
        rule,
        seed,
        kinds: vec![bird, Kind { catch_distance: 0.7, ..Kind::hawk() }, loner],
        ground: (seed & 4 == 0).then_some(Ground {
            origin: [-15.0, 0.0],
            width: 20,
            depth: 20,
            heights,
            cell: 2.5,
        }),
        obstacles: (0..3).map(|_| Obstacle { centre: point(&mut random), radius: 4.0 }).collect(),
        wind: Wind { velocity: [1.0, 0.1, -0.5], gust_speed: 2.0, ..Wind::default() },
        ..Settings::default()
    };
    let boid = |index: usize| Boid {
        id: (index as u64) << 29,
        kind: [1, 2, 2].get(random.usize(..40)).copied().unwrap_or(0),
        position: point(&mut random),
        velocity: [(); 3].map(|()| 8.0 * random.f32() - 4.0),
        goal: (random.u8(..10) == 0).then(|| point(&mut random)),
        steering: (random.u8(..10) == 0).then(|| [(); 3].map(|()| 8.0 * random.f32() - 4.0)),
        speed_factor: 0.8 + 0.4 * random.f32(),
        sight_factor: 0.8 + 0.4 * random.f32(),
        influence: [5.0, 0.0].get(random.usize(..20)).copied().unwrap_or(1.0),
        fatigue: random.f32(),
        activity: [Activity::Landing, Activity::Resting, Activity::Caught]
            .get(random.usize(..20))
            .copied()
            .unwrap_or_default(),
    };
    (settings, (0..count).map(boid).collect())
}
