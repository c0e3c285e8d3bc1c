{# One kernel of the CPU family. `clbench/fft/_cpu.py` supplies the values. #}
{% include "prelude.cl" %}

{% include "layout.cl" %}

{% include "layout_lanes.cl" %}

typedef realv part;
typedef cplxv point;

{% include "fft/common.cl" %}

{% include "fft/cpu_lanes.cl" %}
{% if sample_layout %}

{% include "fft/cpu_samples.cl" %}
{% endif %}
{% if levelled %}

{% include "fft/levels.cl" %}
{% endif %}
{% for p in passes %}
{% set id, step = loop.index0, p.step %}
{# Lanes take neighbouring positions on the last axis, and share one position on any other. #}
{% set span = lanes - 1 if step.inner == 1 else 0 %}
{% set backwards = "reversed" if span else "" %}

// Pass {{ id }}: {{ step }}

{% include "fft/ports.cl" %}

{% include "fft/cpu_resample.cl" if step.src.resamples else "fft/cpu_ports.cl" %}

{% include "fft/cpu_pass.cl" %}
{% endfor %}

__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void {{ fused }}(KERNEL_BUFFERS)
{
    __local cplxv shared[{{ local_slots }}];
    // Not the group's number: PoCL puts barriers of its own into loops that it finds uniform within
    // a group, and version 7.1 then gets some of them wrong.
    const count worker = get_global_id(0), begin = worker * {{ share }};
{% if passes | length == 1 %}
    const count end = least(begin + {{ share }}, {{ passes[0].chunk_vectors }});
    for (count vector = begin; vector < end; vector += {{ passes[0].tile.vectors }})
        pass0(ALL_BUFFERS, shared, vector, 0, {{ passes[0].step.lines }});
{% else %}
{% for buffer, reals in private.items() %}
    {{ buffer }} -= (long)(begin - worker) * {{ reals }}; // each chunk falls on this worker's part
{% endfor %}
    for (count chunk = begin; chunk < least(begin + {{ share }}, {{ chunks }}); chunk++) {
{% for p in passes %}
        for (count vector = 0; vector < {{ p.chunk_vectors }}; vector += {{ p.tile.vectors }})
            pass{{ loop.index0 }}(ALL_BUFFERS, shared, vector, chunk * {{ p.chunk_lines }},
                  least((chunk + 1) * {{ p.chunk_lines }}, {{ p.step.lines }}));
{% endfor %}
{% for buffer, reals in private.items() %}
        {{ buffer }} -= {{ reals }};
{% endfor %}
    }
{% endif %}
}
