//! Vicsek's rule, and the shape of his curve.

use std::f32::consts::TAU;

use ecotone_flock::*;

use crate::support::*;

fn settings(dims: u8, side: f32, noise: f32) -> Settings {
    Settings {
        space: Space::torus(dims, side),
        rule: Rule::Vicsek(Vicsek { noise, ..Vicsek::default() }),
        ..Settings::default()
    }
}

#[test]
fn a_boid_takes_the_mean_heading_in_range_with_its_own() {
    let boids = [
        boid(0, [5.0, 0.0, 5.0], [0.3, 0.0, 0.0]),
        boid(1, [5.9, 0.0, 5.0], [0.0, 0.0, 0.3]),
        boid(2, [5.0, 0.0, 6.1], [-0.3, 0.0, 0.0]),
    ];
    for backend in BACKENDS {
        let moved = run(backend, &settings(2, 10.0, 0.0), &boids, 1)[0];
        assert_near(moved.velocity, [0.2121, 0.0, 0.2121], backend);
        assert_near(moved.position, [5.0212, 0.0, 5.0212], backend);
    }
}

#[test]
fn noise_turns_headings_uniformly_by_up_to_half_of_eta() {
    let boids: Vec<Boid> =
        (0..2000).map(|id| boid(id, [id as f32 / 4.0, 0.0, 0.0], [0.3, 0.0, 0.0])).collect();
    for (backend, dims) in BACKENDS.into_iter().flat_map(|backend| [(backend, 2), (backend, 3)]) {
        let turned = run(backend, &settings(dims, 500.0, 6.0), &boids, 1);
        assert!(turned.iter().all(|boid| (length(boid.velocity) - 0.3).abs() < 1e-5));
        let mut angles: Vec<f32> =
            turned.iter().map(|boid| (boid.velocity[0] / 0.3).clamp(-1.0, 1.0).acos()).collect();
        angles.sort_by(f32::total_cmp);
        let uniform = |(rank, angle): (usize, &f32)| (angle - 3.0 * rank as f32 / 2000.0).abs() < 0.1;
        assert!(angles[1999] <= 3.001 && angles.iter().enumerate().all(uniform), "{backend} {dims}D");
    }
}

#[test]
fn polarisation_falls_from_one_to_chance_as_noise_rises() {
    for &backend in quick_or_full(&BACKENDS[..1], &BACKENDS) {
        let mut random = fastrand::Rng::with_seed(1);
        let boids: Vec<Boid> =
            (0..400).map(|id| boid(id, [(); 3].map(|()| 10.0 * random.f32()), [0.0; 3])).collect();
        let curve = [0.1, 1.0, 2.0, 3.0, 4.0, TAU].map(|noise| {
            with_flock(backend, &settings(2, 10.0, noise), &boids, |flock| {
                fly(flock, 0..1000);
                let sample = |index: u64| {
                    fly(flock, 1000 + 10 * index..1010 + 10 * index);
                    flock.measure(None).unwrap().polarisation
                };
                (0..100).map(sample).sum::<f64>() / 100.0
            })
        });
        assert!(curve[0] > 0.98 && curve.is_sorted_by(|a, b| a > b), "{backend}: {curve:?}");
        assert!((0.65..0.85).contains(&curve[2]), "{backend}: {curve:?}");
        // The mean of N random unit vectors is √(π / 4N) long.
        assert!((curve[5] - 0.0443).abs() < 0.008, "{backend}: {curve:?}");
    }
}
