// Buffers, geometry and random numbers. `Params` and `Group` are declared by `layout.rs`.

// As in `record.rs`.
struct Motion { position: vec3f, slot: u32, velocity: vec3f, key: u32 }
struct Traits { aim: vec3f, tag: u32, speed_factor: f32, sight_factor: f32, influence: f32, fatigue: f32 }

const ACTIVITY = 7u;
const FLYING = 0u;
const LANDING = 1u;
const RESTING = 2u;
const CAUGHT = 4u;
const EXHAUSTED = 5u;
const GROUNDED = 6u;
const HAS_GOAL = 8u;
const STEERED = 16u;
const KIND_SHIFT = 8u;

// All that others see of a boid. The influence of one that is not airborne is negative.
struct SortedBoid { position: vec3f, slot: u32, velocity: vec3f, influence: f32 }

struct CellEntry { cell: u32, arrival: u32 }
// Under the flockers rule `entries` counts each slot's neighbours. Under Reynolds's it lists each `DeathRecord`.
struct Report { unfinished: atomic<u32>, deaths: atomic<u32>, last_step: u32, entries: array<u32> }

// As `Binding` in `passes.rs`.
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> groups: array<Group>;
@group(0) @binding(2) var<storage> scenery: array<f32>;
@group(0) @binding(3) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(4) var<storage, read_write> traits: array<Traits>;
@group(0) @binding(5) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> totals: array<u32>;
@group(0) @binding(7) var<storage, read_write> starts: array<u32>;
@group(0) @binding(8) var<storage, read_write> places: array<CellEntry>;
@group(0) @binding(9) var<storage, read_write> members: array<u32>;
@group(0) @binding(10) var<storage, read_write> sorted: array<SortedBoid>;
@group(0) @binding(11) var<storage, read_write> report: Report;

const WORKGROUP = 256u;
const NEGLIGIBLE_SQUARED = 1e-12;
const ZERO = vec3f(0.0);
const EAST = vec3f(1.0, 0.0, 0.0);
const UP = vec3f(0.0, 1.0, 0.0);

struct Invocation {
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
    @builtin(local_invocation_index) local: u32,
}

fn workgroup_of(invocation: Invocation) -> u32 {
    return invocation.workgroup.y * invocation.workgroups.x + invocation.workgroup.x;
}

fn index_of(invocation: Invocation) -> u32 {
    return workgroup_of(invocation) * WORKGROUP + invocation.local;
}

// False beyond the last boid, and for all once a step has been left unfinished.
fn has_work(index: u32) -> bool {
    return index < params.count && atomicLoad(&report.unfinished) == 0u;
}

// Mesa's software adapter gives an invocation about 65,535 loop iterations, and then silently ends every loop
// after one. So if a loop of two still runs twice, no loop before it was cut short.
fn confirm_finished() {
    var turns = 1u;
    for (var turn = 0u; turn < params.two; turn++) {
        turns *= 3u;
    }
    if turns != 9u {
        atomicStore(&report.unfinished, 1u);
    }
}

// The last pass of a step. Metal's watchdog ends a long step early, and wgpu reports that as a success. After a step
// that never got here, `last_step` stays behind for good.
@compute @workgroup_size(1)
fn mark_step_done() {
    if report.last_step + 1u == params.serial {
        report.last_step = params.serial;
    }
}

fn has_direction(vector: vec3f) -> bool {
    return dot(vector, vector) > NEGLIGIBLE_SQUARED;
}

fn direction_or(vector: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, vector / max(length(vector), 1e-9), has_direction(vector));
}

fn level(vector: vec3f) -> vec3f {
    return vec3f(vector.x, 0.0, vector.z);
}

fn sideways(vector: vec3f) -> vec3f {
    return vec3f(vector.z, 0.0, -vector.x);
}

fn project(vector: vec3f) -> vec3f {
    return select(vector, level(vector), params.flat != 0u);
}

// The shortest way between two points that are both in the space.
fn shortest(way: vec3f) -> vec3f {
    let side = params.high - params.low;
    return fma(round(way * (f32(params.wraps) / side)), -side, way);
}

// Brings a boid back inside: round the torus, or onto the border and heading in.
fn confine(boid: ptr<function, Motion>) {
    let at = (*boid).position;
    let side = params.high - params.low;
    let below = at < params.low;
    let above = at > params.high;
    if params.wraps != 0u {
        (*boid).position = select(at, at - floor((at - params.low) / side) * side, below | above);
    } else {
        let speed = abs((*boid).velocity);
        (*boid).velocity = select(select((*boid).velocity, -speed, above), speed, below);
    }
    (*boid).position = clamp((*boid).position, params.low, params.high);
    if params.flat != 0u {
        (*boid).position.y = params.low.y;
        (*boid).velocity.y = 0.0;
    }
}

// As `RandomStream` in `random.rs`.
fn random_signed(boid_key: u32, index: u32) -> f32 {
    var bits = (params.key ^ boid_key) + index * 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return f32((bits >> 8u) | 1u) / 8388608.0 - 1.0;
}

fn random_direction(boid_key: u32) -> vec3f {
    let point = vec3f(random_signed(boid_key, 0u), random_signed(boid_key, 1u), random_signed(boid_key, 2u));
    return direction_or(project(point), EAST);
}
