{# One kernel of the GPU family. `clbench/fft/_gpu.py` supplies the values. #}
{% include "prelude.cl" %}

{% include "layout.cl" %}

typedef real part;
typedef cplx point;

{% include "fft/common.cl" %}

{% if target.volatile_barriers %}
// The compiler may mix up what work-items computed before a barrier, so all they keep is in memory.
#define BARRIER(flags) {                                                 \
        volatile cplx kept[sizeof held / sizeof *held];                  \
        volatile uint number = item;                                     \
        for (int k = 0; k < sizeof held / sizeof *held; k++)             \
            kept[k] = held[k];                                           \
        barrier(flags);                                                  \
        for (int k = 0; k < sizeof held / sizeof *held; k++)             \
            held[k] = kept[k];                                           \
        item = number;                                                   \
    }
{% else %}
#define BARRIER barrier
{% endif %}
{% if levelled %}

{% include "fft/levels.cl" %}

{% include "fft/gpu_norms.cl" %}
{% endif %}
{% if target.ptx %}

{% include "fft/ptx.cl" %}
{% endif %}
{% if passes | length > 1 %}

{% include "fft/gpu_relay.cl" %}
{% endif %}
{% for butterfly in butterflies %}
{% set radix = butterfly.radix %}
{% set base, stored = stored_powers(radix) %}

// Multiplies z[k] by w^k, and by `common` if there is one. The table has the powers
// {{ stored | join(", ") }}.
INLINE void twiddle{{ radix }}(cplx *z, __global const cplx *w, long stride, const cplx *common)
{
    cplx low[{{ base }}];
    #pragma unroll
    for (int k = 1; k < {{ base }}; k++)
        low[k] = w[(k - 1) * stride];
    #pragma unroll
    for (int k = 0; k < {{ radix }}; k++) {
        const int row = k / {{ base }}, column = k % {{ base }};
        if (column == 0 && row > 0)
            low[0] = w[({{ base - 2 }} + row) * stride];
        if (column == 0 && common)
            low[0] = row > 0 ? cmul(low[0], *common) : *common;
        if (row > 0 || common)
            z[k] = cmul(z[k], column > 0 ? cmul(low[0], low[column]) : low[0]);
        else if (column > 0)
            z[k] = cmul(z[k], low[column]);
    }
}
{% endfor %}
{% for p in passes %}
{% set id, step = loop.index0, p.step %}

// Pass {{ id }}: {{ step }}

{% include "fft/ports.cl" %}

{% include "fft/gpu_resample.cl" if step.src.resamples else "fft/gpu_pass.cl" %}
{% endfor %}

{# NVIDIA's compiler ignores a cap on registers once it is told the size of the work-group. #}
__kernel{{ "" if target.registers else " __attribute__((reqd_work_group_size(%d, 1, 1)))" % group }}
void {{ fused }}(KERNEL_BUFFERS)
{
    __local cplx shared[{{ passes | map(attribute="local_points") | max }}];
{% if passes | length == 1 %}
    pass0(ALL_BUFFERS, shared, get_group_id(0) * {{ passes[0].tiling.lines }}, {{ passes[0].step.lines }}, 0);
{% else %}
{% set chunks, slices, ring = relay.chunks, relay.slices, relay.ring %}
{% set turn_tiles = passes | sum(attribute="slice_tiles") %}
    __local uint drawn;
    const uint ticket = take_ticket(&progress, &drawn, {{ relay.turns * turn_tiles }}, {{ relay.counters }});
    // In each turn every pass does one slice of a chunk, {{ relay.lag }} slices behind the pass before.
    const int turn = ticket / {{ turn_tiles }};
    int tile = ticket % {{ turn_tiles }};
{% for p in passes %}
{% set before = passes[: loop.index0] | sum(attribute="slice_tiles") %}
    {{ "" if loop.first else "} else " }}{{ "" if loop.last else "if (tile < %d) " % (before + p.slice_tiles) }}{
        const int slice = turn - {{ relay.lag * loop.index0 }}, chunk = slice / {{ slices }};
        tile += slice % {{ slices }} * {{ p.slice_tiles }} - {{ before }};
        if (slice < 0 || chunk >= {{ chunks }} || tile >= {{ p.tiles }})
            return;
        const count start = (count)chunk * {{ p.chunk_lines }};
{% for buffer, nbytes in reused.items() %}
        {{ buffer }} -= (chunk - chunk % {{ ring }}) * ({{ nbytes }} / sizeof(real)); // a ring of {{ ring }} chunks
{% endfor %}
{% if not loop.first %}
        await(progress + {{ chunks * (loop.index0 - 1) }} + chunk, {{ loop.previtem.tiles }});
{% endif %}
        pass{{ loop.index0 }}(ALL_BUFFERS, shared, start + tile * {{ p.tiling.lines }},
              min(start + {{ p.chunk_lines }}, (count){{ p.step.lines }}),
              {{ "chunk < %d ? 0 : progress + %d + chunk" % (ring, chunks * (passes | length - 1) - ring) if ring and loop.first else 0 }});
{% if ring or not loop.last %}
        announce(progress + {{ chunks * loop.index0 }} + chunk);
{% endif %}
{% endfor %}
    }
{% endif %}
}
