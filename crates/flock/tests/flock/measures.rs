//! Polarisation, dispersion, clusters and stability.

use ecotone_flock::*;

use crate::support::*;

fn measure(settings: &Settings, boids: &[Boid], kind: Option<u8>) -> Measures {
    with_flock(Backend::Cpu, settings, boids, |flock| flock.measure(kind).unwrap())
}

#[test]
fn a_small_flock_has_its_exact_measures() {
    let boids = [
        boid(0, [0.0; 3], [2.0, 0.0, 0.0]),
        boid(1, [6.0, 0.0, 0.0], [0.0, 0.0, 5.0]),
        boid(2, [30.0, 0.0, 0.0], [9.0, 0.0, 0.0]),
        Boid { kind: 1, ..boid(3, [1.0; 3], [1.0; 3]) },
        Boid { activity: Activity::Resting, ..boid(4, [2.0; 3], [0.0; 3]) },
    ];
    for backend in BACKENDS {
        with_flock(backend, &sky(&[inert(), inert()]), &boids, |flock| {
            let measures = flock.measure(Some(0)).unwrap();
            assert_eq!((measures.count, measures.clusters, measures.mean_neighbours), (3, 2, 2.0 / 3.0));
            assert!((measures.polarisation - 5f64.sqrt() / 3.0).abs() < 1e-12);
            // The distances are 6, 24 and 30.
            assert!((measures.dispersion - 104f64.sqrt()).abs() < 1e-12);
            assert_eq!(flock.measure(None).unwrap().clusters, 3);
            assert_eq!(flock.measure(Some(9)).unwrap(), Measures::default());
        });
    }
}

#[test]
fn a_chain_is_one_cluster_even_across_a_seam() {
    let settings = Settings { space: Space::torus(2, 1000.0), ..sky(&[inert()]) };
    let mut chain: Vec<Boid> =
        (0..200).map(|id| boid(id, [id as f32 * 5.0, 0.0, 7.0], [1.0, 0.0, 0.0])).collect();
    chain.remove(100);
    assert_eq!(measure(&settings, &chain, None).clusters, 1);
    chain.remove(50);
    assert_eq!(measure(&settings, &chain, None).clusters, 2);
}

#[test]
fn a_large_flock_has_its_dispersion_sampled_whatever_its_order() {
    let mut line: Vec<Boid> = (0..5000).map(|id| boid(id, [id as f32 * 0.02, 0.0, 0.0], [0.0; 3])).collect();
    let settings = sky(&[Kind { perception: 0.1, ..inert() }]);
    let measures = measure(&settings, &line, None);
    // Two uniform points on a line of 100 are apart by a standard deviation of 100 / √18.
    assert!((measures.dispersion - 23.57).abs() < 0.4, "{measures:?}");
    line.reverse();
    assert_eq!(measure(&settings, &line, None), measures);
}

#[test]
fn stability_is_the_spread_of_each_measure() {
    let mut window = [Measures::default(); 2];
    window[0].count = 9;
    window[1].count = 9;
    window[1].polarisation = 0.5;
    window[1].dispersion = 8.0;
    window[1].clusters = 6;
    let stability = Stability::over(&window);
    assert_eq!((stability.polarisation, stability.dispersion, stability.clusters), (0.25, 4.0, 3.0));
    window[0].count = 1;
    assert_eq!(Stability::over(&window).dispersion, 0.0, "a lone bird has no dispersion");
    assert_eq!(Stability::over(&[]), Stability::default());
}
