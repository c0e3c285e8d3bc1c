{# In local memory, a line is a matrix of [residue, frequency]: see `clbench/fft/codegen/gpu/stages.py`. #}
{% set word, by = "real" if p.tiling.split_exchange else "cplx", s.strides %}
{% macro slot(place, table, stride) %}
        __local {{ word }} *slot = (__local {{ word }} *)shared + row * {{ by.line }};
{% if table is none %}
        slot += {{ place }};
{% else %}
        const uint at = TABLE(uint, {{ table }})[j];
        slot = at < {{ pass_.length }} ? slot + at * {{ stride }} : spares + row * {{ p.tiling.spares }} + (at - {{ pass_.length }});
{% endif %}
{% endmacro %}
{% for part in ((".x", ".y") if p.tiling.split_exchange else ("",)) %}
    if ({{ s.waits or not loop.first }})
        BARRIER(CLK_LOCAL_MEM_FENCE);
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
{{ slot(s.place, s.write_order, by.residue) }}        FOR(k, {{ s.live }})
            if ({{ s.write_order is none }} || j < {{ points }})
                slot[k * {{ s.apart }}] = z[k]{{ part }};
    }
    BARRIER(CLK_LOCAL_MEM_FENCE{{ " | CLK_GLOBAL_MEM_FENCE" if s.fences_global }});
{% if s.discarded and loop.first %}
    // Every item has its points, and nobody needs them again, so they need never reach memory.
    for (uint i = item; i < {{ p.tiling.lines // s.discarded * pass_.length }}; i += {{ kernel.group }}) {
        const count number = first + i / {{ pass_.length }} * {{ s.discarded }}, nth = i % {{ pass_.length }};
        const Line line = locate{{ id }}(batch, number);
        if (number < end)
            discard({{ pass_.src.memory.buffer }} + 2 * load{{ id }}_element(line, line.signal, line.src + nth * {{ pass_.src.stride }}));
    }
{% endif %}
{% if s.reader %}
    FOR(round, {{ s.reader.rounds }}) {
        BUTTERFLY({{ s.reader.radix }}, {{ s.reader.place }});
{{ slot(by.place(s.reader), s.read_order, by.frequency) }}        FOR(k, {{ s.reader.radix }})
            z[k]{{ part }} = slot[k * {{ s.reader.count // s.reader.done * by.residue }}];
    }
{% endif %}
{% endfor %}
