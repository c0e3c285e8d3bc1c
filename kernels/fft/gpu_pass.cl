{# One work-group's share of a pass. Needs: id, step, p, group. #}

{# Runs its body for each of an item's butterflies: number `j` of tile line `row`, held in `z`. #}
{% macro butterflies_of(stage, located=false) %}
    #pragma unroll
    for (int round = 0; round < {{ stage.rounds }}; round++) {
        const uint row = {{ stage.coordinates[0] }}, j = {{ stage.coordinates[1] }};
        cplx *z = held + round * {{ stage.radix }};
{% if stage.has_idle_items %}
        if (round == {{ stage.rounds - 1 }} && item >= {{ stage.lines * stage.count % group }})
            break;
{% endif %}
{% if located == "if it exists" and p.ragged %}
        if (first + (count)row >= end)
            continue;
{% endif %}
{% if located %}
        const Line line = locate{{ id }}(first + (count)row);
{% endif %}
{{ caller() }}    }
{% endmacro %}

{# The same for a stage that only moves points, where the tile is one run: as one long line. #}
{% macro densely(stage) %}
    #pragma unroll
    for (int round = 0; round < {{ stage.rounds }}; round++) {
{% if p.ragged or stage.has_idle_items %}
        if ((int)item >= {{ "(int)min(end - first, (count)%d)" % stage.lines if p.ragged else stage.lines }} * {{ step.length }} - round * {{ group }})
            continue;
{% endif %}
{{ caller() }}    }
{% endmacro %}

{% macro each_point(stage) %}
        #pragma unroll
        for (int k = 0; k < {{ stage.radix }}; k++)
{%- endmacro %}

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
{% if step.untangle_only %}
    cplx held[{{ p.stages[0].rounds }}], mirrors[{{ p.stages[0].rounds }}];
{% call butterflies_of(p.stages[0], "if it exists") %}
        z[0] = fetch{{ id }}(ALL_BUFFERS, line, 0, 0);
        mirrors[round] = fetch_mirror{{ id }}(ALL_BUFFERS, line);
{% endcall %}
{% call butterflies_of(p.stages[0], "if it exists") %}
        untangle{{ id }}(ALL_BUFFERS, line, line.dst, z[0], mirrors[round]);
{% endcall %}
{% else %}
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
{% call butterflies_of(p.stages[0], "if it exists") %}
{{ each_point(p.stages[0]) }}
            z[k] = fetch{{ id }}(ALL_BUFFERS, line, j, k * {{ p.stages[0].count }});
{% endcall %}
{% endif %}
{% if relay.ring and id == 0 %}
{% set leavers = passes[-2:] | sum(attribute="tiles") %}
    // While the loads arrive, wait for the chunk that had this place in scratch, if there was one.
    await(vacated, {{ leavers }});
    if (vacated)
        retire(vacated, {{ leavers + p.tiles }});
{% endif %}
{% for stage in p.stages %}
{% set number = loop.index0 %}
{% set exchange = none if loop.last else p.exchanges[number] %}
{% set next = none if loop.last else loop.nextitem %}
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
{% endif %}
{% endcall %}
{% endif %}
{% if target.ptx and next and not exchange %}
    item = anew(item) % {{ group }};
{% endif %}
{% if exchange %}
{% for component in ((".x", ".y") if p.tiling.split_exchange else ("",)) %}

{% if number > 0 and p.exchanges[:number] | select | first is defined or not loop.first %}
    barrier(CLK_LOCAL_MEM_FENCE);
{% endif %}
{% call butterflies_of(stage) %}
        __local {{ word }} *slot = {{ slot(stage, exchange) }};
{{ each_point(stage) }}
            slot[k * {{ stage.done * exchange.frequency }}] = z[k]{{ component }};
{% endcall %}
    barrier(CLK_LOCAL_MEM_FENCE{{ " | CLK_GLOBAL_MEM_FENCE" if step.src.buffer == step.dst.buffer }});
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
{% set exchange = p.exchanges[-1] %}
{% set n = step.length if step.folded else step.dst.length %}
{% call butterflies_of(p.stages[-1].with_count(n // 2 + 1), "if it exists") %}
        const count k = line.dst + j * {{ step.dst_step }};
{% if step.folded %}
        if (k > {{ step.dst.length // 2 }})
            continue;
        const uint mirror_row = line.dst == 0 || 2 * line.dst == {{ step.settled }} ? row : row ^ 1;
{% else %}
        const uint mirror_row = row;
{% endif %}
        const uint mirror = line.dst ? {{ n - 1 }} - j : j ? {{ n }} - j : 0;
        untangle{{ id }}(ALL_BUFFERS, line, k, tile[row * {{ exchange.line }} + j * {{ exchange.frequency }}],
                  tile[mirror_row * {{ exchange.line }} + mirror * {{ exchange.frequency }}]);
{% endcall %}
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
{% endif %}
}
