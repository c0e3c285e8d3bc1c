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
{% if kernel.supersteps[1:] %}
{% include "fft/cpu/hand_over.cl" %}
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

{% for superstep in kernel.supersteps %}
{% set id = loop.index0 %}
{% include "fft/cpu/superstep.cl" %}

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
{% if kernel.supersteps[1:] %}
{% for superstep in kernel.supersteps %}
{% set id = loop.index0 %}
    {
        count owner = worker, begin, end, done = 0;
        for (; draw(progress, {{ id }}, units{{ id }}(batch), {{ superstep.share }}, &owner, &begin, &end); done += end - begin)
            superstep{{ id }}(ALL_BUFFERS, shared, worker, begin, end, 0);
{% if not loop.last %}
        ADD(DONE({{ id }}), done);
        await(DONE({{ id }}), units{{ id }}(batch));
{% endif %}
    }
{% endfor %}
    leave(progress);
{% else %}
    const count share = {{ "(units0(batch) - 1) / (count)get_global_size(0) + 1" if passes[1:] else kernel.supersteps[0].share }};
    superstep0(ALL_BUFFERS, shared, worker, worker * share, least((worker + 1) * share, units0(batch)), progress);
{% endif %}
}
