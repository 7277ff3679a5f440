// The twins of `rules/flockers.rs` and `rules/vicsek.rs`.

@compute @workgroup_size(WORKGROUP)
fn flockers(invocation: Invocation) {
    let index = index_of(invocation);
    if !has_work(index) {
        return;
    }
    var boid = motions[sorted[index].slot];
    var pull = ZERO;
    var flow = ZERO;
    var count = 0u;
    let window = window_round(0u, boid.position, 10.0);
    for (var run = 0u; run < window.runs; run++) {
        let others = run_of(window, run);
        for (var other = others.x; other < others.y; other++) {
            let offset = shortest(sorted[other].position - boid.position);
            let squared = dot(offset, offset);
            if squared < 100.0 && other != index {
                pull += offset * (0.08 - 400.0 / (squared * squared + 1.0));
                flow += sorted[other].velocity;
                count++;
            }
        }
    }

    let share = 1.0 / f32(max(count, 1u));
    let random = random_direction(boid.key);
    let sum = boid.velocity + (pull + flow * (share * 0.7)) * share + random * 0.055;
    boid.velocity = direction_or(sum, random) * 0.7;
    boid.position += boid.velocity;
    confine(&boid);
    motions[boid.slot] = boid;
    report.entries[boid.slot] += count;
    confirm_finished();
}

@compute @workgroup_size(WORKGROUP)
fn vicsek(invocation: Invocation) {
    let index = index_of(invocation);
    if !has_work(index) {
        return;
    }
    var boid = motions[sorted[index].slot];
    var flow = ZERO;
    let window = window_round(0u, boid.position, params.radius);
    for (var run = 0u; run < window.runs; run++) {
        let others = run_of(window, run);
        for (var other = others.x; other < others.y; other++) {
            let offset = shortest(sorted[other].position - boid.position);
            if dot(offset, offset) < params.radius * params.radius {
                flow += sorted[other].velocity;
            }
        }
    }

    let random = random_direction(boid.key);
    let heading = direction_or(flow, random);
    var side = direction_or(sideways(heading), EAST);
    if params.flat == 0u {
        side = direction_or(cross(heading, random), side);
    }
    let angle = random_signed(boid.key, 3u) * (0.5 * params.noise);
    boid.velocity = normalize(heading * cos(angle) + side * sin(angle)) * params.speed;
    boid.position += boid.velocity * params.step_seconds;
    confine(&boid);
    motions[boid.slot] = boid;
    confirm_finished();
}
