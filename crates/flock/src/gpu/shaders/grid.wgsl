// Building the grid by a counting sort, and finding the runs of it that lie round a point.

const CELLS_PER_INVOCATION = 8u;
const TILE = CELLS_PER_INVOCATION * WORKGROUP;

@compute @workgroup_size(WORKGROUP)
fn count_boids(invocation: Invocation) {
    let slot = index_of(invocation);
    if slot >= params.count {
        return;
    }
    var group = 0u;
    if params.has_traits != 0u {
        group = traits[slot].tag >> KIND_SHIFT;
    }
    let cells = groups[group].cells;
    let at = min(vec3u((motions[slot].position - params.low) * groups[group].cells_per_unit), cells - 1u);
    let cell = groups[group].first_cell + (at.z * cells.y + at.y) * cells.x + at.x;
    places[slot] = CellEntry(cell, atomicAdd(&counts[cell], 1u));
}

var<workgroup> partial_sums: array<u32, WORKGROUP>;

// The sum of `value` over this invocation and those before it in the workgroup.
fn running_sum(local: u32, value: u32) -> u32 {
    var sum = value;
    for (var stride = 1u; stride < WORKGROUP; stride *= 2u) {
        partial_sums[local] = sum;
        workgroupBarrier();
        if local >= stride {
            sum += partial_sums[local - stride];
        }
        workgroupBarrier();
    }
    return sum;
}

fn boids_in_cells(first: u32) -> u32 {
    var sum = 0u;
    for (var step = 0u; step < CELLS_PER_INVOCATION; step++) {
        sum += atomicLoad(&counts[first + step]);
    }
    return sum;
}

// Workgroups beyond the last tile repeat it, and write the same values.
fn tile_of(invocation: Invocation) -> u32 {
    return min(workgroup_of(invocation), params.tiles - 1u);
}

@compute @workgroup_size(WORKGROUP)
fn total_tiles(invocation: Invocation) {
    let tile = tile_of(invocation);
    let sum = running_sum(invocation.local, boids_in_cells(tile * TILE + invocation.local * CELLS_PER_INVOCATION));
    if invocation.local == WORKGROUP - 1u {
        totals[tile] = sum;
    }
}

var<workgroup> tile_start: atomic<u32>;

@compute @workgroup_size(WORKGROUP)
fn scan_tiles(invocation: Invocation) {
    let tile = tile_of(invocation);
    var earlier = 0u;
    for (var other = invocation.local; other < tile; other += WORKGROUP) {
        earlier += totals[other];
    }
    atomicAdd(&tile_start, earlier);
    let first = tile * TILE + invocation.local * CELLS_PER_INVOCATION;
    let own = boids_in_cells(first);
    // The barriers in here also complete `tile_start`.
    var start = running_sum(invocation.local, own) - own;
    start += atomicLoad(&tile_start);
    for (var step = 0u; step < CELLS_PER_INVOCATION; step++) {
        starts[first + step] = start;
        start += atomicLoad(&counts[first + step]);
    }
}

@compute @workgroup_size(WORKGROUP)
fn list_members(invocation: Invocation) {
    let slot = index_of(invocation);
    if slot < params.count {
        members[starts[places[slot].cell] + places[slot].arrival] = slot;
    }
}

// Boids arrive in a cell in any order. Ranking them by slot makes every later sum the same from run to run.
@compute @workgroup_size(WORKGROUP)
fn arrange(invocation: Invocation) {
    let slot = index_of(invocation);
    if !has_work(slot) {
        return;
    }
    let cell = places[slot].cell;
    let end = starts[cell + 1u];
    var rank = starts[cell];
    for (var member = rank; member < end; member++) {
        rank += u32(members[member] < slot);
    }
    var influence = 1.0;
    if params.has_traits != 0u {
        influence = select(-1.0, traits[slot].influence, (traits[slot].tag & GROUNDED) == 0u);
    }
    sorted[rank] = SortedBoid(motions[slot].position, slot, motions[slot].velocity, influence);
    confirm_finished();
}

// A box of cells in one group's grid. On a torus it may cross the seams, but never overlaps itself.
struct CellWindow {
    cells: vec3u,
    first_cell: u32,
    first: vec3u,
    size: vec3u,
    // Each row of it is one run of sorted boids, or two if it crosses the seam along x.
    parts: u32,
    runs: u32,
}

fn window_round(group: u32, position: vec3f, reach: f32) -> CellWindow {
    let cells = groups[group].cells;
    let whole = vec3f(cells);
    let margin = reach * 1.00001 + params.tolerance;
    let low = floor((position - params.low - margin) * groups[group].cells_per_unit);
    let high = floor((position - params.low + margin) * groups[group].cells_per_unit);
    var first = clamp(low, ZERO, whole - 1.0);
    var size = min(high, whole - 1.0) - first + 1.0;
    if params.wraps != 0u {
        size = min(high - low + 1.0, whole);
        first = select(select(low, low + whole, low < ZERO), ZERO, (size == whole) | (low >= whole));
    }
    let parts = 1u + u32(first.x + size.x > whole.x);
    let runs = parts * u32(size.y) * u32(size.z);
    return CellWindow(cells, groups[group].first_cell, vec3u(first), vec3u(size), parts, runs);
}

// The first index into `sorted` of a run, and the index after its last.
fn run_of(window: CellWindow, run: u32) -> vec2u {
    let row = run >> (window.parts - 1u);
    var at = window.first.yz + vec2u(row % window.size.y, row / window.size.y);
    at -= select(vec2u(0u), window.cells.yz, at >= window.cells.yz);
    let row_start = window.first_cell + (at.y * window.cells.y + at.x) * window.cells.x;
    let end = window.first.x + window.size.x;
    var span = vec2u(window.first.x, min(end, window.cells.x));
    if (run & (window.parts - 1u)) != 0u {
        span = vec2u(0u, end - window.cells.x);
    }
    return vec2u(starts[row_start + span.x], starts[row_start + span.y]);
}
