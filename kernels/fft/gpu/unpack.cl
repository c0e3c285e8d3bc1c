    // The tile is in local memory, where each point meets its mirror.
    item = anew(item) % {{ kernel.group }};
    FOR(round, {{ stage.rounds }}) {
        PLACE({{ stage.place }});
        SKIP_PAST_END();
        const Line line = locate{{ id }}(batch, first + (count)row);
        const count n = {{ pass_.points(pass_.dst) }}, nth = j;
        __local const cplx *points = shared + row * {{ s.strides.line }}, *spare = spares + row * {{ p.tiling.spares }};
        FOR(k, {{ stage.radix }}) {
            const count more = k * {{ stage.count }}, pair = nth + more;
            if (pair >= {{ s.pairs }})
                continue;
            cplx low = points[pair * {{ s.strides.frequency }}];
            cplx high = points[(k == 0 && pair == 0 ? 0 : n - pair) * {{ s.strides.frequency }}];
            {{ s.code | indent(12) }}
            if ({{ s.partner == 0 }})
                {{ put(1, "n - nth", "-more", "high") }};
            else if (line.paired)
                store{{ id }}(ALL_BUFFERS, line, nth, more + {{ s.partner }}, high);
            {{ put(0, "nth", "more", "low") }};
        }
    }
