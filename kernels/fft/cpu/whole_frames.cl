{# Frames that lie wholly in their stream need no checks, and move as their numbers lie. #}
        long starts[LANES];
        bool whole = true;
        FOR(lane, LANES) {
            const count signal = locate{{ id }}(batch, NUMBER(lane)).signal, at = 0;
            {{ move.frames.place | indent(12) }}
            starts[lane] = i * {{ move.frames.parts }};
            whole &= to_at - from_at == {{ move.frames.samples }};
        }
        for (count i = 0; whole && i < 2 * n; i += LANES) {
            const count number = least(i, 2 * n - LANES);
            realv square[LANES];
            FOR(lane, LANES)
                square[lane] = {{ move.frames.numbers }};
            transpose(square);
            FOR(k, LANES / 2)
                *SLOT(points, (slots + number / 2)[k]) = POINT(square[2 * k], square[2 * k + 1]);
        }
        if (whole)
            continue;
