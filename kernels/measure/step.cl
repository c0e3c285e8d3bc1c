{# An element-wise step between a library's transforms. #}
{% include "measure/elements.cl" %}

// The source may be the target, so all of a work-item's loads come before its stores.
KERNEL void each(__global const {{ given }} *x, __global {{ result }} *y, __global const {{ factor }} *table)
{
    const number first = (number)GROUP_ID * {{ group * turns }} + LOCAL_ID;
    {{ result }} values[{{ turns }}];
#pragma unroll
    for (int turn = 0; turn < {{ turns }}; turn++) {
        const number i = first + turn * {{ group }};
        if (i < {{ count }})
            values[turn] = {{ step.value }};
    }
#pragma unroll
    for (int turn = 0; turn < {{ turns }}; turn++) {
        const number i = first + turn * {{ group }};
        if (i < {{ count }} && {{ step.kept }})
            y[{{ step.place }}] = values[turn];
    }
}
