{# All that happens to one vector of lines in the tile, from a `PassSchedule`. #}
{% set n, sweeps = pass_.length, p.sweeps.loops | map("last") | map("length") | sum %}
{% macro mirror(end, loads) %}
    // Points k and -k meet where they lie. The last slots are for those that memory has twice.
    {{ "FOR" if end.run else "LOOP" }}(pair, {{ end.points // 2 + 1 }}) {
        __local cplxv *lower = SLOT(points, TABLE(uint, {{ end.slots }})[pair]);
        const bool middle = {{ "pair == %d" % (end.points // 2) if end.doubles_middle else "false" }}, twice = pair == 0 || middle;
        __local cplxv *upper = twice ? points + {{ tile.slots - 1 }} - middle : SLOT(points, TABLE(uint, {{ end.slots }})[{{ end.points }} - pair]);
        cplxv low = *lower, high = *({{ loads }} || !twice ? upper : lower);
        if ({{ loads }} && twice)
            low.y = high.y = 0;
{% if loads and p.sweeps.normalizes %}
        low = normalized(low, by.x, by.x), high = normalized(high, by.y, by.y);
{% endif %}
        {{ end.mirror | indent(8) }}
        *upper = high, *lower = low;
    }
{% endmacro %}
{% if p.sweeps.normalizes %}
INLINE cplxv norms{{ id }}(BUFFERS, __local cplxv *points)
{
    __global const uint *slots = TABLE(uint, {{ p.src.slots }});
    const count n = {{ p.src.points }};
#define PARTS(loop, visit) LOOP(k, n) { visit(x, SLOT(points, slots[k])->x); visit(y, SLOT(points, slots[k])->y); }
#define SPECTRA(loop, visit)                                                                  \
    visit(x, WEIGHT_OF_ZERO * points[0].x); visit(y, WEIGHT_OF_ZERO * points[{{ tile.slots - 1 }}].x); \
    LOOP(k, n / 2) {                                                                          \
        const cplxv low = *SLOT(points, slots[k + 1]), high = *SLOT(points, slots[n - 1 - k]); \
        visit(x, low.x); visit(y, high.x); visit(x, low.y); visit(y, high.y);                 \
    }
    RETURN_NORMS({{ "SPECTRA" if p.src.mirror else "PARTS" }})
}

{% endif %}
INLINE void transform{{ id }}(BUFFERS, __local cplxv *points, __local cplxv *factors, Vector vector, count next{{ outbox_parameter }})
{
    __local cplxv *spare = points + {{ tile.spare }};
{% if p.sweeps.normalizes %}
    const cplxv by = spare[0] = divisors_of(norms{{ id }}(ALL_BUFFERS, points));
{% endif %}
{% if p.sweeps.mean %}
{% set first, last = tile.stages[0], tile.stages[-1].radix if tile.stages[1:] else 1 %}
    // In three levels, so that the rounding of a large mean does not pile up.
    cplxv total = ZERO;
    LOOP(block, {{ first.radix }}) {
        cplxv subtotal = ZERO;
        LOOP(piece, {{ first.count // last }}) {
            __local cplxv *slot = SLOT(points, TABLE(uint, {{ p.sweeps.slot_table }})[block * {{ first.count }} + piece * {{ last }}]);
            cplxv sum = slot[0];
            FOR(k, {{ last - 1 }})
                sum = plus(sum, slot[k + 1]);
            subtotal = plus(subtotal, sum);
        }
        total = plus(total, subtotal);
    }
    spare[0] = {{ p.sweeps.mean }};
{% endif %}
{{ mirror(p.src, true) if p.src.mirror -}}
    for (count k = {{ p.src.points }}; k < {{ n }}; k++)
        *SLOT(points, TABLE(uint, {{ p.src.slots }})[k]) = ZERO;
    count rows[LANES];
{% for table in p.sweeps.lane_tables.values() %}
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = {{ table.row.format(line="locate%d(batch, number_of(vector, lane, 1))" % id) }};
    rows_to_lanes(factors + {{ table.slot }}, {{ table.pointer }}, rows, {{ table.width }});
{% endfor %}
    // As they go, the sweeps prefetch the next tile's input, and the place for this one's output.
    const Line coming[] = { {{ p.prefetches | map(attribute=1) | join(", ") or "{0}" }} };
{% if p.prefetches %}
    count fetched = 0; // in the order of memory, which the hardware then follows too
{% endif %}
{% for pieces, group in p.sweeps.loops %}
    LOOP(piece, {{ pieces }}) {
{% for sweep in group %}
{% set stage, first, last = sweep.stage, sweep.turn == 0, sweep.turn == sweeps - 1 %}
        // Radix {{ stage.radix }}
        LOOP(block, {{ sweep.blocks }}) LOOP(i, {{ stage.count }}) {
            const size_t at = (piece * {{ sweep.blocks }} + block) * {{ stage.count * stage.radix }} + i;
            const count j = {{ sweep.j }};
            __local cplxv *slot = SLOT(points, TABLE(uint, {{ p.sweeps.slot_table }})[at]);
{% set quota = (stage.radix + sweeps - 1) // sweeps %}
{% if p.prefetches %}
            if (fetched < {{ n }}) {
{% for port, _, pitch in p.prefetches %}
                FOR(k, {{ quota }})
                    {{ port.name }}(ALL_BUFFERS, coming[{{ loop.index0 }}], fetched * {{ pitch }}, k * {{ pitch }}{{ ", ZERO" if not port.verbs.loads }});
{% endfor %}
                fetched += {{ quota }};
            }
{% endif %}
{% if outbox %}
            send(outbox, {{ quota }});
{% endif %}
            cplxv z[{{ stage.radix }}];
            FOR(k, {{ stage.radix }}) {
{% if first and p.src.mode == "direct" %}
                z[k] = load{{ id }}_vector(ALL_BUFFERS, vector.first, 0, j + k * {{ n // stage.radix }}, LANES);
{% elif first and p.sweeps.normalizes and not p.src.mirror %}
                z[k] = normalized(slot[k * {{ stage.stride }}], by.x, by.y);
{% else %}
                z[k] = slot[k * {{ stage.stride }}];
{% endif %}
                {{ sweep.twiddles[0] }}
            }
{% for code in sweep.code %}
            {
                {{ code | indent(16) }}
            }
{% endfor %}
            const int order[] = { {{ sweep.order | join(", ") }} };
            FOR(nth, {{ stage.radix }}) {
                const int k = order[nth];
                {{ sweep.twiddles[1] }}
{% if last and p.dst.mode == "direct" %}
                store{{ id }}_vector(ALL_BUFFERS, vector.first, 0, j + k * {{ n // stage.radix }}, LANES, z[k]);
{% else %}
                slot[k * {{ stage.stride }}] = z[k];
{% endif %}
            }
        }
{% endfor %}
    }
{% endfor %}
{{ mirror(p.dst, false) if p.dst.mirror -}}
}
