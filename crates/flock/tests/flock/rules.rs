//! Each urge and limit on its own, against figures worked out from its definition, on both backends.

use ecotone_flock::*;

use crate::support::*;

const ORIGIN: [f32; 3] = [0.0; 3];
const EAST: [f32; 3] = [4.0, 0.0, 0.0];

#[track_caller]
fn assert_acceleration(settings: &Settings, boids: &[Boid], expected: [f32; 3]) {
    for backend in BACKENDS {
        let after = run(backend, settings, boids, 1)[0].velocity;
        assert_near(
            [0, 1, 2].map(|axis| (after[axis] - boids[0].velocity[axis]) / settings.step_seconds),
            expected,
            backend,
        );
    }
}

/// A boid flying east, two in its sight of 8, and one beyond.
fn quartet() -> [Boid; 4] {
    [
        boid(0, ORIGIN, EAST),
        boid(1, [2.0, 0.0, 0.0], [0.0, 0.0, 6.0]),
        boid(2, [-4.0, 3.0, 0.0], [2.0, 2.0, 0.0]),
        boid(3, [0.0, 0.0, 8.0], [9.0; 3]),
    ]
}

#[test]
fn separation_sums_inverse_distances_within_its_radius() {
    let kind = Kind { separation_weight: 3.0, ..inert() };
    assert_acceleration(&sky(&[kind]), &quartet(), [-1.5, 0.0, 0.0]);
    assert_acceleration(&sky(&[Kind { separation_radius: 6.0, ..kind }]), &quartet(), [-1.02, -0.36, 0.0]);
}

#[test]
fn alignment_is_the_mean_velocity_less_its_own() {
    assert_acceleration(&sky(&[Kind { alignment_weight: 2.0, ..inert() }]), &quartet(), [-6.0, 2.0, 6.0]);
}

#[test]
fn cohesion_is_the_offset_to_the_centroid() {
    assert_acceleration(&sky(&[Kind { cohesion_weight: 2.0, ..inert() }]), &quartet(), [-2.0, 3.0, 0.0]);
}

#[test]
fn the_cone_of_view_hides_what_is_behind() {
    // The second neighbour is 143.1 degrees from straight ahead.
    let cone = |view_degrees| sky(&[Kind { cohesion_weight: 1.0, view_degrees, ..inert() }]);
    assert_acceleration(&cone(286.0), &quartet(), [2.0, 0.0, 0.0]);
    assert_acceleration(&cone(287.0), &quartet(), [-1.0, 1.5, 0.0]);
}

#[test]
fn a_leader_weighs_more() {
    let mut boids = quartet();
    boids[1].influence = 3.0;
    assert_acceleration(&sky(&[Kind { cohesion_weight: 1.0, ..inert() }]), &boids, [0.5, 0.75, 0.0]);
    assert_acceleration(&sky(&[Kind { alignment_weight: 1.0, ..inert() }]), &boids, [-3.5, 0.5, 4.5]);
}

#[test]
fn a_boid_flocks_with_airborne_boids_of_its_kind_within_its_own_sight() {
    let settings = sky(&[Kind { cohesion_weight: 1.0, ..inert() }, inert()]);
    let changes: [fn(&mut [Boid; 4]); 3] = [
        |boids| boids[2].kind = 1,
        |boids| boids[2].activity = Activity::Resting,
        |boids| boids[0].sight_factor = 0.5,
    ];
    for change in changes {
        let mut boids = quartet();
        change(&mut boids);
        assert_acceleration(&settings, &boids, [2.0, 0.0, 0.0]);
    }
}

#[test]
fn a_boid_can_heed_only_its_nearest() {
    let settings = sky(&[Kind { cohesion_weight: 1.0, nearest: 1, ..inert() }]);
    assert_near(run(Backend::Cpu, &settings, &quartet(), 1)[0].velocity, [4.2, 0.0, 0.0], "nearest");
}

#[test]
fn neighbours_and_flight_cross_the_seam_of_a_torus() {
    for dims in [2, 3] {
        let settings =
            Settings { space: Space::torus(dims, 50.0), ..sky(&[Kind { cohesion_weight: 1.0, ..inert() }]) };
        let boids = [boid(0, [49.9, 0.0, 1.0], EAST), boid(1, [1.9, 0.0, 48.0], EAST)];
        for backend in BACKENDS {
            assert_near(run(backend, &settings, &boids, 1)[0].position, [0.32, 0.0, 0.97], backend);
        }
    }
}

#[test]
fn acceleration_and_speed_are_limited() {
    let pulled = Kind { cohesion_weight: 100.0, max_acceleration: 5.0, ..inert() };
    assert_acceleration(
        &sky(&[pulled]),
        &[boid(0, ORIGIN, EAST), boid(1, [0.0, 3.0, 4.0], EAST)],
        [0.0, 3.0, 4.0],
    );
    let bounded = sky(&[Kind { min_speed: 5.0, max_speed: 6.0, ..inert() }]);
    assert_acceleration(&bounded, &[boid(0, ORIGIN, EAST)], [10.0, 0.0, 0.0]);
    assert_acceleration(&bounded, &[Boid { speed_factor: 0.5, ..boid(0, ORIGIN, EAST) }], [-10.0, 0.0, 0.0]);
}

#[test]
fn a_goal_turns_a_boid_to_it_at_cruising_speed() {
    let settings = sky(&[Kind { goal_weight: 0.5, max_speed: 10.0, ..inert() }]);
    assert_acceleration(
        &settings,
        &[Boid { goal: Some([0.0, 30.0, 40.0]), ..boid(0, ORIGIN, EAST) }],
        [-2.0, 1.5, 2.0],
    );
}

#[test]
fn steering_replaces_every_urge_but_not_the_limits() {
    let mut boids = quartet();
    boids[0].steering = Some([4.0, 0.3, 0.4]);
    boids[0].goal = Some([50.0; 3]);
    let kind = Kind { cohesion_weight: 1.0, goal_weight: 1.0, noise: 3.0, ..inert() };
    assert_acceleration(&sky(&[kind]), &boids, [0.0, 3.0, 4.0]);
    assert_acceleration(&sky(&[Kind { max_acceleration: 1.0, ..kind }]), &boids, [0.0, 0.6, 0.8]);
}

#[test]
fn a_boid_left_alone_levels_out_and_wheels() {
    let cruising = sky(&[Kind { cruise_weight: 1.0, max_speed: 20.0, ..inert() }]);
    assert_acceleration(&cruising, &[boid(0, ORIGIN, [4.0, 3.0, 0.0])], [4.0, -3.0, 0.0]);
    // A quarter of the wave's length along x, and none along z.
    assert_acceleration(
        &sky(&[Kind { wheel_weight: 2.0, ..inert() }]),
        &[boid(0, [57.5, 0.0, 0.0], EAST)],
        [0.0, 0.0, -1.0],
    );
}

#[test]
fn a_boid_returns_to_its_band_of_heights() {
    let settings = sky(&[Kind { height_weight: 4.0, min_height: 8.0, max_height: 22.0, ..inert() }]);
    for (height, lift) in [(2.0, 3.0), (15.0, 0.0), (26.0, -2.0), (80.0, -4.0)] {
        assert_acceleration(&settings, &[boid(0, [0.0, height - 50.0, 0.0], EAST)], [0.0, lift, 0.0]);
    }
}

#[test]
fn borders_push_inwards_and_cannot_be_crossed() {
    let settings = sky(&[Kind { border_weight: 8.0, border_margin: 20.0, ..inert() }]);
    assert_acceleration(&settings, &[boid(0, [95.0, 35.0, -90.0], EAST)], [-6.0, -2.0, 4.0]);
    for backend in BACKENDS {
        let bounced = run(backend, &sky(&[inert()]), &[boid(0, [99.9, 0.0, 0.0], EAST)], 1)[0];
        assert_near(bounced.position, [100.0, 0.0, 0.0], backend);
        assert_near(bounced.velocity, [-4.0, 0.0, 0.0], backend);
    }
}

#[test]
fn wind_carries_a_boid_without_changing_its_airspeed() {
    let wind = Wind { velocity: [0.0, 1.0, 2.0], gust_speed: 3.0, gust_size: 100.0, ..Wind::default() };
    for backend in BACKENDS {
        // At the crest of the gust along z, and half way down to the trough of that along x.
        let carried =
            run(backend, &Settings { wind, ..sky(&[inert()]) }, &[boid(0, [25.0, 0.0, 62.5], EAST)], 1)[0];
        assert_near(carried.position, [25.175, 0.1, 63.0], backend);
        assert_near(carried.velocity, EAST, backend);
    }
}

#[test]
fn noise_has_its_size_and_no_bias() {
    let boids: Vec<Boid> = (0..2000).map(|id| boid(id, [id as f32 * 0.04, 0.0, 0.0], ORIGIN)).collect();
    for backend in BACKENDS {
        let kicked = run(backend, &sky(&[Kind { noise: 10.0, ..inert() }]), &boids, 1);
        assert!(kicked.iter().all(|boid| (length(boid.velocity) - 1.0).abs() < 1e-4));
        let mean = [0, 1, 2].map(|axis| kicked.iter().map(|boid| boid.velocity[axis]).sum::<f32>() / 2000.0);
        assert!(length(mean) < 0.06, "{backend}: {mean:?}");
    }
}

#[test]
fn prey_flee_the_predators_that_they_see() {
    let settings = sky(&[Kind { flee_weight: 10.0, flee_radius: 12.0, ..inert() }, Kind::hawk()]);
    let hawk = |id, position| Boid { kind: 1, ..boid(id, position, EAST) };
    assert_acceleration(
        &settings,
        &[boid(0, ORIGIN, EAST), hawk(1, [0.0, 6.0, 8.0]), hawk(2, [12.0, 0.0, 0.0])],
        [0.0, -6.0, -8.0],
    );
}

#[test]
fn a_predator_turns_to_the_nearest_prey_unless_it_has_a_goal() {
    let settings =
        sky(&[inert(), Kind { predator: true, attack_weight: 2.0, max_speed: 10.0, ..inert() }, inert()]);
    let mut boids = [
        Boid { kind: 1, ..boid(0, ORIGIN, EAST) },
        boid(1, [6.0, 0.0, 0.0], EAST),
        Boid { kind: 2, ..boid(2, [0.0, 3.0, 4.0], EAST) },
    ];
    assert_acceleration(&settings, &boids, [-8.0, 12.0, 16.0]);
    boids[0].goal = Some(ORIGIN);
    assert_acceleration(&settings, &boids, [0.0; 3]);
}

#[test]
fn a_blocked_boid_takes_the_first_clear_ray() {
    // The sphere and the probe together fill 30 degrees either side of straight ahead.
    let obstacles = vec![Obstacle { centre: [5.0, 0.0, 0.0], radius: 2.1 }];
    let mut settings = Settings { obstacles, ..sky(&[Kind { obstacle_weight: 1.0, ..inert() }]) };
    // Ray 21 is the first of the sphere with 1 - 2i/300 below cos 30°.
    let ahead = 0.86_f32;
    let angle = 21.0 * std::f32::consts::PI * (3.0 - 5f32.sqrt());
    let across = (1.0 - ahead * ahead).sqrt();
    assert_acceleration(
        &settings,
        &[boid(0, ORIGIN, EAST)],
        [ahead, across * angle.sin(), -across * angle.cos()],
    );
    assert_acceleration(&settings, &[boid(0, ORIGIN, [-4.0, 0.0, 0.0])], [0.0; 3]);
    // The fan has a ray every 1.2 degrees, and this disc fills 30.7.
    settings.space.dims = 2;
    settings.obstacles[0].radius = 2.15;
    let (sine, cosine) = 31.2_f32.to_radians().sin_cos();
    assert_acceleration(&settings, &[boid(0, ORIGIN, EAST)], [cosine, 0.0, -sine]);
}

#[test]
fn a_boid_climbs_over_a_line_of_trees_and_never_enters_the_ground() {
    let heights = (0..200).map(|x| if (120..124).contains(&x) { 3.0 } else { -10.0 }).collect();
    let ground = Ground { origin: [-100.0; 2], width: 200, depth: 1, heights, cell: 1.0 };
    let kind =
        Kind { obstacle_weight: 40.0, min_speed: 4.0, max_speed: 4.0, max_acceleration: 12.0, ..inert() };
    let settings = Settings { ground: Some(ground), ..sky(&[kind]) };
    for backend in BACKENDS {
        with_flock(backend, &settings, &[boid(0, [10.0, 1.0, 0.0], EAST)], |flock| {
            let path: Vec<_> = (0..50).map(|tick| fly(flock, tick..tick + 1)[0].position).collect();
            assert!(path.windows(2).all(|leg| apart(leg[0], leg[1]) < 0.401), "{backend}: it hit the trees");
            assert!(path[49][0] > 24.0 && path[49][1] > 3.0, "{backend}: {:?}", path[49]);
        });
        let diver = run(
            backend,
            &Settings { kinds: vec![inert()], ..settings.clone() },
            &[boid(0, [0.0, -9.9, 0.0], [0.0, -4.0, 0.0])],
            1,
        );
        assert_near(diver[0].position, [0.0, -10.0, 0.0], backend);
    }
}

#[test]
fn weights_can_change_between_steps() {
    for backend in BACKENDS {
        with_flock(
            backend,
            &sky(&[inert()]),
            &[boid(0, ORIGIN, EAST), boid(1, [0.0, 2.0, 0.0], EAST)],
            |flock| {
                fly(flock, 0..3);
                flock.configure(sky(&[Kind { cohesion_weight: 5.0, ..inert() }])).unwrap();
                assert_near(fly(flock, 3..4)[0].position, [1.6, 0.1, 0.0], backend);
            },
        );
    }
}

#[test]
fn coincident_boids_part_and_stay_finite() {
    let boids: Vec<Boid> = (0..20).map(|id| boid(id, ORIGIN, ORIGIN)).collect();
    for (rule, dims) in RULES.into_iter().flat_map(|rule| [(rule, 2), (rule, 3)]) {
        let mut settings = Settings { rule, ..sky(&[Kind { noise: 0.0, ..Kind::default() }]) };
        settings.space.dims = dims;
        for backend in BACKENDS {
            let parted = run(
                backend,
                &settings,
                &boids.iter().map(|&boid| Boid { velocity: EAST, ..boid }).collect::<Vec<_>>(),
                10,
            );
            for parted in [parted, run(backend, &settings, &boids, 10)] {
                for (index, boid) in parted.iter().enumerate() {
                    assert!(length(boid.velocity).is_finite());
                    assert!(
                        parted[..index].iter().all(|other| apart(boid.position, other.position) > 1e-3),
                        "{backend} {rule:?}"
                    );
                }
            }
        }
    }
}
