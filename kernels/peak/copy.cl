{# Needs: lanes, group, steps and stream. The count is a multiple of lanes * group * steps. #}
#define GROUP {{ group }}
#define STEPS {{ steps }}
typedef float{{ lanes }} realv;

{% include "ops/stream.cl" %}
#ifndef STORE_LANES
#define STORE_LANES(pointer, value) (*(pointer) = (value))
#endif

// A work-item moves STEPS vectors, a work-group apart.
__kernel void copy(__global realv *restrict out, __global const realv *restrict in)
{
    const size_t first = get_group_id(0) * (size_t)(GROUP * STEPS) + get_local_id(0);
    for (int step = 0; step < STEPS; step++)
        STORE_LANES(out + first + step * GROUP, in[first + step * GROUP]);
}
