{# One work-group's share of a pass. Needs: id, step, p, group. #}
{% from "fft/addresses.cl" import element with context %}
{% from "fft/gpu_loops.cl" import butterflies_of, densely, each_point, level_of_line with context %}

{# A table's entry for point k of butterfly j. #}
{% macro entry(table, start, stage, stride=1) -%}
(TABLE(cplx, {{ table }}) + ({{ start }} + (count)j * {{ stride }}))[k * {{ stage.count * stride }}]
{%- endmacro %}

{% macro outer_twiddle(stage) %}
{% set by_j, by_k = p.outer_twiddles %}
        const cplx common = TABLE(cplx, {{ by_j.offset }})[line.frequency * {{ by_j.column_stride }} + (count)j * {{ by_j.power_stride }}];
        twiddle{{ stage.radix }}(z, TABLE(cplx, {{ by_k.offset }}) + line.frequency * {{ by_k.column_stride }}, {{ by_k.power_stride }}, &common);
{%- endmacro %}

{% macro slot(stage, exchange) -%}
tile + row * {{ exchange.line }} + j / {{ stage.done }} * {{ exchange.residue }} + j % {{ stage.done }} * {{ exchange.frequency }}
{%- endmacro %}
INLINE void pass{{ id }}(BUFFERS, __local cplx *shared, count first, count end,
                  volatile __global uint *vacated)
{
    uint item = get_local_id(0) % {{ group }};
{% set word = "real" if p.tiling.split_exchange else "cplx" %}
    __local {{ word }} *tile = (__local {{ word }} *)shared;
    cplx held[{{ p.tiling.points }}];
{% if p.ragged or p.stages | selectattr("has_idle_items") | first is defined %}
    #pragma unroll
    for (int k = 0; k < {{ p.tiling.points }}; k++)
        held[k] = 0;
{% endif %}

{% if p.stages[0].radix == 1 and step.is_dense(step.src) %}
{% call densely(p.stages[0]) %}
        held[round] = fetch{{ id }}(ALL_BUFFERS, locate{{ id }}(first), item, round * {{ group }});
{% endcall %}
{% else %}
{# Rows of an image are packed as they are read. Behind a test, each would wait for the one before. #}
{% call butterflies_of(p.stages[0], "or else the last" if step.zigzag else "if it exists") %}
{{ each_point(p.stages[0]) }}
            z[k] = fetch{{ id }}(ALL_BUFFERS, line, j, k * {{ p.stages[0].count }});
{% endcall %}
{% endif %}
{% if relay.ring and id == 0 %}
    // While the loads arrive, wait for the chunk that had this place in scratch, if there was one.
    await(vacated, {{ passes[-1].tiles }});
{% endif %}
{% for stage in p.stages %}
{% set number = loop.index0 %}
{% set exchange = none if loop.last else p.exchanges[number] %}
{% set next = none if loop.last else loop.nextitem %}
{% if number == p.first %}
{% if p.mirror_pitch %}
{% call butterflies_of(stage, "if it exists") %}
        if (j == 0)
            z[0].y = fetch_extra{{ id }}(ALL_BUFFERS, line);
{% endcall %}
{% endif %}
{% if step.levelled %}
{% include "fft/gpu_levels.cl" %}
{% endif %}
{% if p.mirror_pitch %}
{% include "fft/gpu_tangle.cl" %}
{% endif %}
{% endif %}
{% if p.first <= number <= p.last %}

    // Radix {{ stage.radix }}
{% call butterflies_of(stage, true) %}
{% if number == p.first %}
{% if step.conjugate_in %}
{{ each_point(stage) }}
            z[k] = cconj(z[k]);
{% endif %}
{% if step.chirp_in %}
{{ each_point(stage) }}
            if (k * {{ stage.count * step.src_step }} < {{ step.bluestein }})
                z[k] = cmul(z[k], {{ entry(p.chirp, "line.src", stage, step.src_step) }});
            else
                z[k] = 0;
{% endif %}
{% if step.twiddle_in %}
{{ outer_twiddle(stage) }}
{% endif %}
{% endif %}
{% if p.twiddles[number] is not none %}
        twiddle{{ stage.radix }}(z, TABLE(cplx, {{ p.twiddles[number] }}) + j % {{ stage.done }}, {{ stage.done }}, 0);
{% endif %}
        dft{{ stage.radix }}(z);
{% if next and not exchange %}
{{ each_point(stage) }}
            z[k] = cconj(cmul(z[k], {{ entry(p.response, "line.frequency * %d" % step.length, stage) }}));
{% endif %}
{% if number == p.last %}
{% if step.twiddle_out %}
{{ outer_twiddle(stage) }}
{% endif %}
{% if step.chirp_out %}
{{ each_point(stage) }}
            if (k * {{ stage.count * step.dst_step }} < {{ step.bluestein }})
                z[k] = cmul(cconj(z[k]), {{ entry(p.chirp, "line.dst", stage, step.dst_step) }});
{% endif %}
{% if step.conjugate_out or step.divisor > 1 %}
{{ each_point(stage) }}
            z[k] *= (cplx)(1, {{ -1 if step.conjugate_out else 1 }}) * R({{ "%.17e" % (1 / step.divisor) }});
{% endif %}
{% if step.levelled and not step.dst.is_spectrum %}
        const cplx level = {{ level_of_line() }};
{{ each_point(stage) }}
            z[k] *= level;
{% endif %}
{% endif %}
{% endcall %}
{% endif %}
{% if target.ptx and next and not exchange %}
    item = anew(item) % {{ group }};
{% endif %}
{% if exchange %}
{% for component in ((".x", ".y") if p.tiling.split_exchange else ("",)) %}

{% if number > 0 and p.exchanges[:number] | select | first is defined or not loop.first or p.mirror_pitch %}
    BARRIER(CLK_LOCAL_MEM_FENCE);
{% endif %}
{% call butterflies_of(stage) %}
        __local {{ word }} *slot = {{ slot(stage, exchange) }};
{% if step.chirp_out and number == p.last %}
        #pragma unroll
        for (int k = 0; k < {{ [stage.radix, (step.dst.length - 1) // (stage.count * step.dst_step) + 1] | min }}; k++)
{% else %}
{{ each_point(stage) }}
{% endif %}
            slot[k * {{ stage.done * exchange.frequency }}] = z[k]{{ component }};
{% endcall %}
{% set discards = p.discarded and number == 0 and loop.first %}
    BARRIER(CLK_LOCAL_MEM_FENCE{{ " | CLK_GLOBAL_MEM_FENCE" if discards or step.src.buffer == step.dst.buffer }});
{% if discards %}
    // Every item has its points, and nobody needs them again, so they need never reach memory.
    for (uint i = item; i < {{ p.tiling.lines // p.discarded * step.length }}; i += {{ group }}) {
        const count number = first + i / {{ step.length }} * {{ p.discarded }}, nth = i % {{ step.length }};
        const Line line = locate{{ id }}(number);
        if (number < end)
            discard({{ step.src.buffer }} + 2 * ({{ element(step.src, "line.outer", "line.src + nth * %d" % step.src_step) }}));
    }
{% endif %}
{% if not (step.dst.is_spectrum and number == p.last) %}
{% call butterflies_of(next) %}
        __local {{ word }} *slot = {{ slot(next, exchange) }};
{{ each_point(next) }}
            z[k]{{ component }} = slot[k * {{ next.count // next.done * exchange.residue }}];
{% endcall %}
{% endif %}
{% endfor %}
{% endif %}
{% endfor %}

{% if target.ptx and (step.src.buffer == step.dst.buffer or p.stages[-1].radix == 1) %}
    item = anew(item) % {{ group }};
{% endif %}
{% if step.dst.is_spectrum %}
{% include "fft/gpu_untangle.cl" %}
{% elif p.stages[-1].radix == 1 and step.is_dense(step.dst) %}
{% call densely(p.stages[-1]) %}
        put{{ id }}(ALL_BUFFERS, locate{{ id }}(first), item, round * {{ group }}, held[round]);
{% endcall %}
{% else %}
{% call butterflies_of(p.stages[-1], "if it exists") %}
{{ each_point(p.stages[-1]) }}
            put{{ id }}(ALL_BUFFERS, line, j, k * {{ p.stages[-1].count }}, z[k]);
{% endcall %}
{% endif %}
}
