{# Needs: precision, lanes, chains, length and period. #}
{% include "prelude.cl" %}
#define UNROLL 64
typedef {{ "double" if precision == "double" else "float" }}{{ lanes if lanes > 1 else "" }} realv;

// Independent chains of x = x * factor + step keep the arithmetic units full. The factor is 1,
// which the compiler cannot know, so each sum tells exactly how many operations were done.
__kernel void multiply_add(__global realv *sums, __global const realv *starts, real factor, real step)
{
    const size_t item = get_global_id(0);
{% for chain in range(chains) %}
    realv x{{ chain }} = starts[{{ chain }}] + (real)((uint)item % {{ period }});
{% endfor %}
#pragma nounroll
    for (int outer = 0; outer < {{ length }} / UNROLL; outer++) {
#pragma unroll {{ 64 if lanes == 1 else 4 }}
        for (int inner = 0; inner < UNROLL; inner++) {
{% for chain in range(chains) %}
            x{{ chain }} = x{{ chain }} * factor + step;
{% endfor %}
        }
    }
    sums[item] = {% for chain in range(chains) %}x{{ chain }}{{ ";" if loop.last else " + " }}{% endfor %}

}
