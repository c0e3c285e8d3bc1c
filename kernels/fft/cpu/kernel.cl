{# One kernel of the CPU family, from a `KernelSchedule`. #}
{% set passes, lanes = kernel.passes, kernel.shuffles.lanes %}
{% include "prelude.cl" %}
{% include "fft/common/steps.cl" %}
{% include "layout.cl" %}
{% include "layout_lanes.cl" %}
// A point has one line in each lane.
typedef realv part;
typedef cplxv point;
typedef maskv mask;
{% include "fft/common/points.cl" %}
{% include "fft/cpu/lanes.cl" %}
{% include "fft/cpu/steps.cl" %}
{% set outbox_parameter, outbox = (", Outbox *outbox", ", outbox") if kernel.outbox else ("", "") %}
{% if kernel.outbox %}
{% include "fft/cpu/outbox.cl" %}
{% endif %}
{% if has_half %}
{% include "fft/cpu/halves.cl" %}
{% endif %}
{% if kernel.sample_layout %}
{% include "fft/cpu/samples.cl" %}
{% endif %}
{% if normalizes %}
{% include "fft/common/norms.cl" %}
{% endif %}
{% for p in passes %}
{% set id, pass_, tile = loop.index0, p.pass_, p.tile %}

// Pass {{ id }}: {{ pass_ }}

{% include "fft/common/locate.cl" %}
{% for port in p.prefetches | map("first") | unique(attribute="name") %}

{% include "fft/common/port.cl" %}
{% endfor %}
{% for move in (p.src, p.dst) %}

{% include "fft/cpu/move.cl" %}
{% endfor %}

{% include "fft/cpu/transform.cl" if pass_.transforms else "fft/cpu/pointwise.cl" %}

INLINE count first_line{{ id }}(ucount vector)
{
    const ucount run = {{ tile.run or lanes }}, per_run = (run + LANES - 1) / LANES;
    return vector / per_run * run + vector % per_run * LANES;
}

// One tile. Vectors are counted from line `start`. Lines from `end` on are not there.
INLINE void pass{{ id }}(BUFFERS, __local cplxv *shared, count vector, count start, count end{{ outbox_parameter }})
{
    Vector vectors[{{ tile.vectors }}];
    for (int v = 0; v < {{ tile.vectors }}; v++) {
        const count first = start + first_line{{ id }}(vector + v);
        if ({{ tile.has_images }})
            vectors[v] = (Vector){first, v ? vectors[0].live : first < end ? least(LANES, (end - first) / {{ pass_.inner }}) : 0};
        else
            vectors[v] = (Vector){first, first < end ? least(end, start + first_line{{ id }}(vector + v + 1)) - first : 0};
    }
    if (!vectors[0].live)
        return;
{% if not pass_.transforms %}
    LOOP(v, {{ tile.vectors }})
        pointwise{{ id }}(ALL_BUFFERS, vectors[v].first, vectors[v].live);
{% elif pass_.summed %}
{% include "fft/cpu/summed.cl" %}
{% else %}
    load{{ id }}(ALL_BUFFERS, shared, vectors);
    #pragma nounroll
    for (int v = 0; v < {{ tile.vectors }} && vectors[v].live; v++)
        transform{{ id }}(ALL_BUFFERS, shared + v * {{ tile.slots }}, shared + {{ tile.vectors * tile.slots }}, vectors[v],
                   start + first_line{{ id }}(vector + {{ tile.vectors }} + v){{ outbox }});
{% if outbox %}
    send_all(outbox);
    const Line line = locate0(batch, vectors[0].first);
    *outbox = (Outbox){shared + {{ tile.slots }}, dst_a + 2 * store0_lanes_element(line, line.signal, 0), {{ kernel.outbox // lanes }} * vectors[0].live};
{% endif %}
    store{{ id }}(ALL_BUFFERS, shared, vectors);
{% endif %}
}
{% endfor %}

__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void {{ fused }}(KERNEL_ARGUMENTS)
{
    __local cplxv shared[{{ kernel.local_slots }}];
    // Without a vector on the stack, LLVM leaves it unaligned, and spills straddle cache lines.
    volatile realv aligned = 0;
    TAKE_ARGUMENTS();
    // Not the group's number: PoCL puts barriers of its own into loops that it finds uniform within
    // a group, and version 7.1 then gets some of them wrong.
    const count worker = get_global_id(0);
    // Only the self-check gives `progress`, which says what lots it needs.
{% if passes | length == 1 %}
    if (progress && !progress[worker])
        return;
{% if outbox %}
    Outbox waiting = {shared, dst_a, 0}, *outbox = &waiting;
{% endif %}
    const count begin = worker * {{ kernel.share }}, lines = {{ fused.lines_in_kernel(passes[0].pass_) }};
    for (count vector = begin; vector < begin + {{ kernel.share }} && first_line0(vector) < lines; vector += {{ passes[0].tile.vectors }})
        pass0(ALL_BUFFERS, shared, vector, 0, lines{{ outbox }});
{% if outbox %}
    send_all(outbox);
{% endif %}
{% else %}
    __global real *const all_work = work, *const all_hold = hold;
    const count chunks = ({{ fused.lines_in_kernel(passes[0].pass_) }} - 1) / {{ passes[0].chunk_lines }} + 1;
    const count share = (chunks - 1) / (count)get_global_size(0) + 1;
    for (count chunk = worker * share; chunk < least((worker + 1) * share, chunks); chunk++) {
        if (progress && !progress[chunk])
            continue;
{% for buffer, reals in kernel.private.items() %}
        {{ buffer }} = all_{{ buffer }} - (long)(chunk - worker) * {{ reals }}; // each chunk falls on this worker's part
{% endfor %}
{% for p in passes %}
        for (count vector = 0; vector < {{ p.chunk_vectors }}; vector += {{ p.tile.vectors }})
            pass{{ loop.index0 }}(ALL_BUFFERS, shared, vector, chunk * {{ p.chunk_lines }}, least((chunk + 1) * {{ p.chunk_lines }}, {{ fused.lines_in_kernel(p.pass_) }}));
{% endfor %}
    }
{% endif %}
}
