    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        if ({{ not s.clamps }})
            SKIP_PAST_END();
        const Line line = locate{{ id }}(batch, {{ p.ragged and s.clamps }} ? least(first + (count)row, end - 1) : first + (count)row);
        FOR(k, {{ stage.radix }}) {
            const count nth = j, more = k * {{ stage.count }};
            if ({{ points < stage.radix * stage.count }} && nth + more >= {{ points }})
                z[k] = 0;
            else if ({{ s.partner > 0 }} && nth + more > {{ points // 2 }})
                z[k] = load{{ id }}(ALL_BUFFERS, line, line.paired * {{ s.partner }} + {{ points }} - nth, -more);
            else
                z[k] = load{{ id }}(ALL_BUFFERS, line, nth, more);
        }
    }
{% if order.ring and id == 0 %}
    // While the loads arrive, wait for the chunk that had this place in scratch, if there was one.
    await(vacated, {{ passes[-1].tiles }});
{% endif %}
