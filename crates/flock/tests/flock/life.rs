//! Fatigue, rest and being caught, on both backends.

use ecotone_flock::*;

use crate::support::*;

const EAST: [f32; 3] = [4.0, 0.0, 0.0];

#[test]
fn a_tired_boid_lands_rests_and_takes_off() {
    let kind = Kind { fatigue_rate: 0.01, descent_weight: 6.0, max_speed: 8.0, ..inert() };
    let tired = Boid { fatigue: 0.7905, ..boid(0, [0.0, -46.5, 0.0], EAST) };
    for backend in BACKENDS {
        let life: Vec<Boid> = with_flock(backend, &sky(&[kind]), &[tired], |flock| {
            (0..80).map(|tick| fly(flock, tick..tick + 1)[0]).collect()
        });
        let spells: Vec<_> = life
            .chunk_by(|a, b| a.activity == b.activity)
            .map(|spell| (spell[0].activity, spell.len()))
            .collect();
        // It tires for 1 s, falls 3 units at 6 a second² in 1 s, and recovers from 0.81 to 0.3 in 5.2 s.
        assert_eq!(
            spells,
            [(Activity::Flying, 9), (Activity::Landing, 10), (Activity::Resting, 52), (Activity::Flying, 9)]
        );
        assert_eq!((life[30].position[1], life[30].velocity), (-50.0, [0.0; 3]));
        assert!((length(life[71].velocity) - 4.0).abs() < 1e-4 && life[79].position[1] > -48.0);
    }
}

#[test]
fn a_boid_that_cannot_land_in_time_dies_where_it_is() {
    let spent = Boid { fatigue: 0.985, ..boid(0, [0.0; 3], EAST) };
    for backend in BACKENDS {
        let dead = run(backend, &sky(&[Kind { fatigue_rate: 0.1, ..inert() }]), &[spent], 5)[0];
        assert_eq!((dead.activity, dead.fatigue, dead.velocity), (Activity::Exhausted, 1.0, [0.0; 3]));
        assert_near(dead.position, [0.8, 0.0, 0.0], backend);
    }
}

#[test]
fn a_predator_flushes_resting_prey_and_catches_flying_prey() {
    let settings = sky(&[
        Kind { max_speed: 8.0, view_degrees: 90.0, ..inert() },
        Kind { catch_distance: 0.5, ..Kind::hawk() },
    ]);
    let resting =
        |id, position| Boid { activity: Activity::Resting, fatigue: 0.7, ..boid(id, position, [0.0; 3]) };
    let boids = [
        Boid { kind: 1, ..boid(0, [0.0, -45.0, 0.0], EAST) },
        boid(1, [0.4, -45.0, 0.0], EAST),
        boid(2, [0.6, -45.0, 0.0], EAST),
        resting(3, [0.0, -50.0, 3.0]),
        resting(4, [0.0, -50.0, 30.0]),
    ];
    for backend in BACKENDS {
        let after = run(backend, &settings, &boids, 1);
        let activities: Vec<_> = after[1..].iter().map(|boid| boid.activity).collect();
        assert_eq!(activities, [Activity::Caught, Activity::Flying, Activity::Flying, Activity::Resting]);
        assert_eq!(after[1].position, boids[1].position);
        assert_near(after[3].velocity, [0.0, 8f32.sqrt(), 8f32.sqrt()], backend);
    }
}

#[test]
fn each_death_is_told_once_and_names_its_predator() {
    let settings =
        sky(&[Kind { fatigue_rate: 0.1, ..inert() }, Kind { catch_distance: 0.5, ..Kind::hawk() }]);
    let boids = [
        Boid { fatigue: 0.965, ..boid(90, [0.0, 0.0, 80.0], EAST) },
        Boid { kind: 1, ..boid(70, [0.0; 3], EAST) },
        Boid { kind: 1, ..boid(60, [50.0, 0.0, 0.0], EAST) },
        boid(50, [0.4, 0.0, 0.0], EAST),
        boid(40, [50.4, 0.0, 0.0], EAST),
        boid(30, [-50.0, 0.0, 0.0], EAST),
    ];
    for backend in BACKENDS {
        let told: Vec<Vec<_>> = with_flock(backend, &settings, &boids, |flock| {
            let deaths_after_two_steps = |pair: u64| {
                fly(flock, 2 * pair..2 * pair + 2);
                flock.take_deaths().unwrap().iter().map(|death| (death.boid.id, death.predator)).collect()
            };
            (0..3).map(deaths_after_two_steps).collect()
        });
        assert_eq!(told, [vec![(40, Some(60)), (50, Some(70))], vec![(90, None)], vec![]], "{backend}");
    }
}

#[test]
fn a_steered_boid_turns_about_goes_round_obstacles_and_lands_when_tired() {
    let obstacles = vec![Obstacle { centre: [-40.0, -30.0, 0.0], radius: 12.0 }];
    let settings =
        Settings { obstacles, ..sky(&[Kind { fatigue_rate: 0.05, look_ahead: 14.0, ..Kind::default() }]) };
    let steered = Boid { steering: Some([-5.0, 0.0, 0.0]), ..boid(0, [0.0, -30.0, 0.0], EAST) };
    for backend in BACKENDS {
        let life: Vec<Boid> = with_flock(backend, &settings, &[steered], |flock| {
            (0..200).map(|tick| fly(flock, tick..tick + 1)[0]).collect()
        });
        assert_near(life[25].velocity, [-5.0, 0.0, 0.0], backend);
        let nearest =
            life.iter().map(|boid| apart(boid.position, [-40.0, -30.0, 0.0])).fold(f32::MAX, f32::min);
        assert!(nearest > 12.0, "{backend}: {nearest}");
        assert!(life[159].position[0] < -55.0, "{backend}: {:?}", life[159]);
        assert!(
            life[180].activity == Activity::Landing && life[180].velocity[1] < -3.0,
            "{backend}: {:?}",
            life[180]
        );
    }
}
