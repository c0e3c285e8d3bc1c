{# Vectors of the real samples in a complex array. #}
{% set layout = kernel.sample_layout %}
#define PART(i, which) part_{{ layout }}(a, b, i, which)
#define REAL_LANE(vector, lane) ((real *)&(vector))[lane]

// One part of LANES elements from i on.
INLINE realv load_parts(__global real *a, __global real *b, size_t i, int which)
{
    const cplxv z = loadv_{{ layout }}(a, b, i);
    return which ? z.y : z.x;
}

// The other part may be another work-item's to write.
INLINE void store_parts(__global real *a, __global real *b, size_t i, int which, realv parts)
{
    if ({{ layout == "planar" }} || ({{ layout == "blocked" }} && within_block(i)))
        STORE_LANES(PART(i, which), parts);
    else
        FOR(lane, LANES) *PART(i + lane, which) = REAL_LANE(parts, lane);
}

typedef {{ "double" if precision == "double" else "float" }}{{ lanes // 2 if lanes > 2 }} __attribute__((aligned(sizeof(real)))) unaligned_half;
#define HALF(i, which) (*(__global unaligned_half *)PART(i, which))
#define HALVES_ARE_WHOLE ({{ layout == "planar" }} || i % BLOCK + which + LANES / 2 <= BLOCK)

// LANES samples in a row, from a part of element i on. Every second one is in the other plane.
INLINE realv load_run(__global real *a, __global real *b, size_t i, int which)
{
    if (HALVES_ARE_WHOLE)
        return ((realv)(HALF(i, which), HALF(i + which, !which))).s{{ kernel.shuffles.zipped_halves }};
    realv run;
    FOR(lane, LANES) REAL_LANE(run, lane) = *PART(i + (which + lane) / 2, (which + lane) % 2);
    return run;
}

INLINE void store_run(__global real *a, __global real *b, size_t i, int which, realv run)
{
    if (HALVES_ARE_WHOLE)
        HALF(i, which) = run.even, HALF(i + which, !which) = run.odd;
    else
        FOR(lane, LANES) *PART(i + (which + lane) / 2, (which + lane) % 2) = REAL_LANE(run, lane);
}
