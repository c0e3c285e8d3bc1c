    // Memory has one point more than the line. It is real, as is the first, so they share a place.
{% if s.loads %}
    real extra[{{ stage.rounds }}] = {0};
{% endif %}
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        SKIP_PAST_END();
        const Line line = locate{{ id }}(batch, first + (count)row);
        if (j == 0 && {{ s.loads }})
            extra[round] = load{{ id }}(ALL_BUFFERS, line, {{ s.partner > 0 }} ? line.paired * {{ s.partner }} : {{ points }}, 0).x;
        else if (j == 0)
            z[0].y = extra[round];
    }
