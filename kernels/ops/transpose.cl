{# Needs: what common.cl does, and output, group, height and width (of a tile of the input). #}
{% include "ops/common.cl" %}
#define GROUP {{ group }}
#define HEIGHT {{ height }}
#define WIDTH {{ width }}
#define STORE(i, value) store_{{ output }}(out_a, out_b, i, value)

// A work-group moves one tile, so that both its reads and its writes run along rows.
__kernel void transpose(OUTPUT, INPUTS, ulong rows, ulong columns, uint down, uint across)
{
    // Consecutive tiles lie side by side in the output.
    const uint tile = get_group_id(0);
    const size_t top = (size_t)(tile % down) * HEIGHT;
    const size_t left = (size_t)(tile / down % across) * WIDTH;
    const size_t matrix = tile / down / across * rows * columns;
    const size_t from = matrix + top * columns + left, to = matrix + left * rows + top;
    const uint height = min(rows - top, (ulong)HEIGHT), width = min(columns - left, (ulong)WIDTH);
{% if lanes == 1 %}
#define STEPS (HEIGHT * WIDTH / GROUP)
    // The odd pitch spreads a column over all banks.
    __local cplx shared[HEIGHT][WIDTH | 1];
    const uint item = get_local_id(0);
    cplx values[STEPS];
#pragma unroll {{ unroll }}
    for (uint step = 0; step < STEPS; step++) {
        const uint r = (step * GROUP + item) / WIDTH, c = (step * GROUP + item) % WIDTH;
        values[step] = r < height && c < width ? LOAD_x(from + r * columns + c) : (cplx)0;
    }
#pragma unroll {{ unroll }}
    for (uint step = 0; step < STEPS; step++)
        shared[(step * GROUP + item) / WIDTH][(step * GROUP + item) % WIDTH] = values[step];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll {{ unroll }}
    for (uint step = 0; step < STEPS; step++) {
        const uint c = (step * GROUP + item) / HEIGHT, r = (step * GROUP + item) % HEIGHT;
        if (r < height && c < width)
            STORE(to + c * rows + r, shared[r][c]);
    }
{% else %}
    // Whole vectors pass through `turned`, LANES x LANES elements at a time.
    cplxv turned[WIDTH][HEIGHT / LANES];
    const uint tall = height - height % LANES, wide = width - width % LANES;
    for (uint r = 0; r < tall; r += LANES)
        for (uint c = 0; c < wide; c += LANES) {
{% for row in range(lanes) %}
            const cplxv v{{ row }} = LOADV_x(from + (r + {{ row }}) * columns + c);
{% endfor %}
{% for column in range(lanes) %}
{% for part in "xy" %}
            turned[c + {{ column }}][r / LANES].{{ part }} = (realv)(
                {%- for row in range(lanes) -%}
                v{{ row }}.{{ part }}.s{{ "%x" % column }}{{ "" if loop.last else ", " }}
                {%- endfor %});
{% endfor %}
{% endfor %}
        }
    for (uint c = 0; c < width; c++) {
        uint r = 0;
        if (c < wide)
            for (; r < tall; r += LANES)
                storev_{{ output }}(out_a, out_b, to + c * rows + r, turned[c][r / LANES]);
#pragma nounroll
        for (; r < height; r++)
            STORE(to + c * rows + r, LOAD_x(from + r * columns + c));
    }
{% endif %}
}
