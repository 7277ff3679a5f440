//! Measures Vicsek's curve of polarisation against noise, and draws it as SVG on standard output.
//!
//!     cargo run --release -p ecotone-flock --example vicsek > docs/images/vicsek.svg

use std::f32::consts::TAU;

use ecotone_flock::{Backend, Boid, Flock, FlockError, Rule, Settings, Space, Vicsek};

/// Three sizes at density 4, and a colour for each.
const FLOCKS: [(u64, f32, &str); 3] = [(40, 3.1, "#b26b00"), (400, 10.0, "#1f6fb2"), (4000, 31.6, "#1b7f4b")];
const NOISES: u8 = 16;
const SETTLING_STEPS: u64 = 6000;
const SAMPLES: u64 = 200;
const STEPS_PER_SAMPLE: u64 = 20;

fn main() -> Result<(), FlockError> {
    print_axes();
    for (index, (count, side, colour)) in FLOCKS.into_iter().enumerate() {
        let mut points = String::new();
        for step in 0..=NOISES {
            let noise = TAU * f32::from(step) / f32::from(NOISES);
            let polarisation = polarisation(count, side, noise)?;
            eprintln!("{count} boids, noise {noise:.2}: polarisation {polarisation:.3}");
            let (x, y) = (x(noise), y(polarisation));
            println!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{colour}"/>"#);
            points += &format!("{x:.1},{y:.1} ");
        }
        println!(r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.5"/>"#);
        println!(r#"<text x="450" y="{}" fill="{colour}">N = {count}, side {side}</text>"#, 58 + 17 * index);
    }
    println!("</svg>");
    Ok(())
}

fn polarisation(count: u64, side: f32, noise: f32) -> Result<f32, FlockError> {
    let rule = Rule::Vicsek(Vicsek { noise, ..Vicsek::default() });
    let mut flock = Flock::new(Settings {
        space: Space::torus(2, side),
        rule,
        backend: Backend::Cpu,
        ..Settings::default()
    })?;
    let mut random = fastrand::Rng::with_seed(1);
    // Boids at rest choose random headings.
    let boid = |id| Boid { id, position: [(); 3].map(|()| side * random.f32()), ..Boid::default() };
    flock.load(&(0..count).map(boid).collect::<Vec<_>>())?;
    let mut sum = 0.0;
    for tick in 0..SETTLING_STEPS + SAMPLES * STEPS_PER_SAMPLE {
        flock.step(tick)?;
        if tick >= SETTLING_STEPS && tick % STEPS_PER_SAMPLE == 0 {
            sum += flock.measure(None)?.polarisation;
        }
    }
    Ok((sum / SAMPLES as f64) as f32)
}

fn print_axes() {
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 400" font-family="sans-serif" font-size="14">"#
    );
    println!(r#"<rect width="640" height="400" fill="white"/>"#);
    println!(r#"<text x="345" y="24" text-anchor="middle">Vicsek's model at density 4</text>"#);
    println!(r#"<text x="345" y="388" text-anchor="middle">noise η (radians)</text>"#);
    println!(r#"<text transform="translate(22 190) rotate(-90)" text-anchor="middle">polarisation</text>"#);
    for tick in [0.0, 0.2, 0.4, 0.6, 0.8, 1.0] {
        println!(r#"<path d="M{} {:.0}H{}" stroke="gainsboro"/>"#, x(0.0), y(tick), x(TAU));
        println!(r#"<text x="60" y="{:.0}" text-anchor="end">{tick:.1}</text>"#, y(tick) + 5.0);
    }
    for tick in (0..=6_u8).map(f32::from) {
        println!(r#"<path d="M{:.0} {}V{}" stroke="gainsboro"/>"#, x(tick), y(0.0), y(1.0));
        println!(r#"<text x="{:.0}" y="362" text-anchor="middle">{tick}</text>"#, x(tick));
    }
}

fn x(noise: f32) -> f32 {
    70.0 + 550.0 * noise / TAU
}

fn y(polarisation: f32) -> f32 {
    340.0 - 300.0 * polarisation
}
