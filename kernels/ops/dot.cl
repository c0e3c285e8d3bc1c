{# Needs: what common.cl does, and formula (one term, from x and y), group, steps and rounds. #}
{% include "ops/common.cl" %}
#define GROUP {{ group }}
#define STEPS {{ steps }}
#define ROUNDS {{ rounds }}

INLINE cplx term(INPUTS, size_t i)
{
    const cplx x = LOAD_x(i), y = LOAD_y(i);
    return (cplx)({{ formula }});
}
#define TERM(i) term(x_a, x_b, y_a, y_b, i)

// Work-item 0 gets the sum of the work-group's values.
INLINE cplx group_sum(cplx value, __local cplx *shared)
{
    const uint item = get_local_id(0);
    for (uint active = GROUP / 2; active > 0; active /= 2) {
        if (item >= active && item < 2 * active)
            shared[item] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < active)
            value += shared[item + active];
    }
    return value;
}

// Each work-group sums a short stretch, which keeps the rounding error low.
__kernel void dot_parts(__global cplx *parts, INPUTS, ulong count)
{
    cplx sum = 0;
{% if lanes == 1 %}
    __local cplx shared[GROUP];
    const size_t first = get_group_id(0) * (size_t)(GROUP * STEPS * ROUNDS);
    const size_t end = min((ulong)first + GROUP * STEPS * ROUNDS, count);
    size_t i = first + get_local_id(0);
#pragma unroll 2
    for (; i + (STEPS - 1) * GROUP < end; i += STEPS * GROUP) {
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            sum += TERM(i + step * GROUP);
    }
    for (; i < end; i += GROUP)
        sum += TERM(i);
    sum = group_sum(sum, shared);
{% else %}
    const size_t first = get_group_id(0) * (size_t)(LANES * STEPS * ROUNDS);
    const size_t end = min((ulong)first + LANES * STEPS * ROUNDS, count);
    size_t i = first;
    realv re = 0, im = 0;
    for (; i + LANES <= end; i += LANES) {
        const cplxv x = LOADV_x(i), y = LOADV_y(i), product = { {{ formula }} };
        re += product.x;
        im += product.y;
    }
{% for lane in range(lanes) %}
    sum += (cplx)(re.s{{ "%x" % lane }}, im.s{{ "%x" % lane }});
{% endfor %}
    for (; i < end; i++)
        sum += TERM(i);
{% endif %}
    if (get_local_id(0) == 0)
        parts[get_group_id(0)] = sum;
}

// One work-group adds up the parts, in two levels, since there may be very many.
#define RUN 64
__kernel void dot_total(OUTPUT, __global const cplx *parts, ulong count)
{
    __local cplx shared[GROUP];
    cplx sum = 0;
    for (size_t first = get_local_id(0); first < count; first += RUN * GROUP) {
        const size_t end = min((ulong)first + RUN * GROUP, count);
        cplx run = 0;
        for (size_t i = first; i < end; i += GROUP)
            run += parts[i];
        sum += run;
    }
    sum = group_sum(sum, shared);
    if (get_local_id(0) == 0)
        store_{{ output }}(out_a, out_b, 0, sum);
}
