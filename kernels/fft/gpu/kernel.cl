{# One kernel of the GPU family, from a `KernelSchedule`. #}
{% set passes, order, lanes = kernel.passes, kernel.pipeline, "" %}
{% include "prelude.cl" %}
{% include "fft/common/steps.cl" %}
{% include "layout.cl" %}
{% include "fft/gpu/items.cl" %}
{% include "fft/common/points.cl" %}
{% include "fft/gpu/ptx.cl" %}
{% if normalizes %}
{% include "fft/common/norms.cl" %}
{% include "fft/gpu/norms.cl" %}
{% endif %}
{% if order.counters %}
{% include "fft/gpu/hand_over.cl" %}
{% endif %}
{% for p in passes %}
{% set id, pass_, points = loop.index0, p.pass_, p.pass_.points(p.pass_.src) %}

// Pass {{ id }}: {{ pass_ }}

{% include "fft/common/locate.cl" %}
{% for port in p.ports %}

{% include "fft/common/port.cl" %}
{% endfor %}

// The tile that starts at line `first`. Lines from `end` on are not there.
INLINE void pass{{ id }}(BUFFERS, __local cplx *shared, count first, count end, volatile __global uint *vacated)
{
    const bool ragged = {{ p.ragged }};
    uint item = get_local_id(0) % {{ kernel.group }};
    __local cplx *spares = shared + {{ p.tile_points }};
    cplx held[{{ p.tiling.points }}];
    FOR(k, {{ p.tiling.points }})
        held[k] = 0;
{% if pass_.summed %}
{% set last = p.actions[-1].stage %}
    // An item has the same bins of every frame of a bundle. It stores their sums with the last frame.
    {{ "volatile " * target.volatile_barriers }}real sums[2][{{ last.rounds * last.radix }}];
    FOR(k, {{ last.rounds * last.radix }})
        sums[0][k] = sums[1][k] = 0;
#define PUT(row, nth, more, z) do {                                                \
        const real sum = sums[row][round * {{ last.radix }} + k] += z.x * z.x + z.y * z.y;     \
        if (frame == frames_bundle - 1)                                            \
            store{{ id }}(ALL_BUFFERS, line, nth, more, POINT(sum, 0));                   \
    } while (0)
    for (frame = 0; frame < frames_bundle; frame++) {
    item = anew(item) % {{ kernel.group }};
{% endif %}
{% macro put(row, nth, more, z) %}
{{ ("PUT(%d, " % row if pass_.summed else "store%d(ALL_BUFFERS, line, " % id) ~ [nth, more, z] | join(", ") }})
{%- endmacro %}
{% for s in p.actions %}
{% set stage = s.stage %}

{% include s.template %}
{% endfor %}
{% if pass_.summed %}
    BARRIER(CLK_LOCAL_MEM_FENCE);
    }
{% endif %}
}
{% endfor %}

{% if order.counters %}
{% include "fft/gpu/pipeline.cl" %}

{% endif %}
{# NVIDIA's compiler ignores a cap on registers once it is told the size of the work-group. #}
__kernel{{ "" if target.registers else " __attribute__((reqd_work_group_size(%d, 1, 1)))" % kernel.group }}
void {{ fused }}(KERNEL_ARGUMENTS)
{
    LOCAL_ARRAY(cplx, shared, {{ kernel.local_points }});
    TAKE_ARGUMENTS();
{% if order.counters %}
    LOCAL_VARIABLE uint drawn;
    const int chunks = (ucount)({{ fused.lines_in_kernel(passes[0].pass_) }} - 1) / {{ passes[0].chunk_lines }} + 1;
    const uint ticket = take_ticket(&progress, &drawn, get_num_groups(0), {{ order.counters }} * chunks);
    take_tile(ALL_BUFFERS, shared, chunks, ticket, progress);
{% else %}
    pass0(ALL_BUFFERS, shared, get_group_id(0) * {{ passes[0].tiling.lines }}, {{ fused.lines_in_kernel(passes[0].pass_) }}, 0);
{% endif %}
}
