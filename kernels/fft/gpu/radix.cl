    // Radix {{ stage.radix }}
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        const Line line = locate{{ id }}(batch, first + (count)row);
        __local cplx *spare = spares + row * {{ p.tiling.spares }};
{% for code in s.code %}
        {
            {{ code | indent(12) }}
        }
{% endfor %}
    }
    if ({{ s.turns }})
        item = anew(item) % {{ kernel.group }};
