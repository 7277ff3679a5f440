// The twin of `rules/probe.rs`. `scenery` is laid out by `layout.rs`.

const RAY_COUNT = 300u;
const MAX_SAMPLES = 32.0;

fn scenery_vector(index: u32) -> vec4f {
    return vec4f(scenery[4u * index], scenery[4u * index + 1u], scenery[4u * index + 2u], scenery[4u * index + 3u]);
}

fn has_ground() -> bool {
    return params.ground_width != 0u;
}

fn height_below(point: vec3f) -> f32 {
    let last = vec2f(vec2u(params.ground_width, params.ground_depth) - 1u);
    let cell = vec2u(clamp((point - params.ground_origin).xz * params.per_ground_cell, vec2f(0.0), last));
    return scenery[4u * (RAY_COUNT + params.obstacles) + cell.y * params.ground_width + cell.x];
}

// The first clear direction, or zero if straight ahead is clear. Boxed in, a boid climbs or turns back.
fn detour(heading: vec3f, reach: f32) -> vec3f {
    if !is_blocked(heading, reach) {
        return ZERO;
    }
    let side = direction_or(sideways(heading), EAST);
    let up = cross(heading, side);
    for (var index = 1u; index < RAY_COUNT; index++) {
        let ray = scenery_vector(index);
        let direction = side * ray.x + up * ray.y + heading * ray.z;
        if !is_blocked(direction, reach) {
            return direction;
        }
    }
    return select(UP, -heading, params.flat != 0u);
}

fn is_blocked(direction: vec3f, reach: f32) -> bool {
    return hits_obstacle(direction, reach) || (has_ground() && activity() == FLYING && hits_ground(direction, reach));
}

fn hits_obstacle(direction: vec3f, reach: f32) -> bool {
    for (var index = 0u; index < params.obstacles; index++) {
        let obstacle = scenery_vector(RAY_COUNT + index);
        let to_centre = project(shortest(obstacle.xyz - own.position));
        let along = dot(to_centre, direction);
        let miss = to_centre - direction * min(along, reach);
        if along > 0.0 && dot(miss, miss) < pow2(obstacle.w + kind.probe_radius) {
            return true;
        }
    }
    return false;
}

fn hits_ground(direction: vec3f, reach: f32) -> bool {
    let samples = clamp(ceil(reach * params.per_ground_cell), 1.0, MAX_SAMPLES);
    let stride = direction * (reach / samples);
    // From the far end, where a blocked ray is most often blocked.
    for (var step = samples; step > 0.0; step -= 1.0) {
        let at = own.position + stride * step;
        if at.y - kind.probe_radius < height_below(at) {
            return true;
        }
    }
    return false;
}
