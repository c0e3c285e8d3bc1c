{# Vectors of the real samples in a complex array. Needs: layout_lanes.cl, sample_layout, lanes. #}
{% set layout = sample_layout %}
{% set part = "part_" ~ layout %}
// One part of LANES elements from i on.
INLINE realv load_parts(__global real *a, __global real *b, size_t i, int which)
{
    const cplxv z = loadv_{{ layout }}(a, b, i);
    return which ? z.y : z.x;
}

// The other part may be another work-item's to write.
INLINE void store_parts(__global real *a, __global real *b, size_t i, int which, realv parts)
{
{% if layout != "interleaved" %}
    if ({{ "within_block(i)" if layout == "blocked" else "true" }}) {
        STORE_LANES({{ part }}(a, b, i, which), parts);
        return;
    }
{% endif %}
{% for lane in range(lanes) %}
    *{{ part }}(a, b, i + {{ lane }}, which) = parts.s{{ "%x" % lane }};
{% endfor %}
}
{% if layout != "interleaved" %}

typedef {{ "double" if precision == "double" else "float" }}{{ lanes // 2 if lanes > 2 }} __attribute__((aligned(sizeof(real)))) unaligned_half;
#define HALF(i, which) (*(__global unaligned_half *){{ part }}(a, b, i, which))
#define SAMPLE(lane) (*{{ part }}(a, b, i + (which + lane) / 2, (which + lane) % 2))
#define HALVES_ARE_WHOLE {{ "(i % BLOCK + which + LANES / 2 <= BLOCK)" if layout == "blocked" else "true" }}

// LANES samples in a row, from a part of element i on. Every second one is in the other plane.
INLINE realv load_run(__global real *a, __global real *b, size_t i, int which)
{
    if (HALVES_ARE_WHOLE)
        return ((realv)(HALF(i, which), HALF(i + which, !which))).s{% for lane in range(lanes) %}{{ "%x" % (lane // 2 + lane % 2 * lanes // 2) }}{% endfor %};
    return (realv)({% for lane in range(lanes) %}SAMPLE({{ lane }}){{ ", " if not loop.last }}{% endfor %});
}

INLINE void store_run(__global real *a, __global real *b, size_t i, int which, realv run)
{
    if (HALVES_ARE_WHOLE) {
        HALF(i, which) = run.even, HALF(i + which, !which) = run.odd;
        return;
    }
{% for lane in range(lanes) %}
    SAMPLE({{ lane }}) = run.s{{ "%x" % lane }};
{% endfor %}
}
{% endif %}
