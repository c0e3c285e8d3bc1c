{# Rows move as squares of LANES lines by LANES points, which are transposed. The last may overlap. #}
{% set raw = not move.lanes.links and move.lanes.side.memory.layout == "interleaved" %}
{% if move.frames %}
{% include "fft/cpu/whole_frames.cl" %}
{% endif %}
{% if raw %}
        // Transposing the numbers as they lie also takes the two parts apart.
        __global real *rows[LANES];
        FOR(lane, LANES) {
            const Line line = {{ name }}_line(batch, NUMBER(lane), partner);
            rows[lane] = {{ move.lanes.pointers.partition(",")[0] }} + 2 * {{ name }}_lanes_element(line, line.signal, line.{{ end }});
        }
{% endif %}
        for (count i = 0; i < n; i += LANES) {
            const count nth = least(i, n - LANES);
            realv squares[2][LANES];
{% if loads and raw %}
            FOR(side, 2) {
                realv *square = squares[side];
                FOR(lane, LANES)
                    square[lane] = LOAD_LANES(rows[lane] + 2 * nth + side * LANES);
                transpose(square);
                FOR(k, LANES / 2)
                    *SLOT(points, (slots + nth)[side * LANES / 2 + k]) = {{ name }}_one_map(POINT(square[2 * k], square[2 * k + 1]));
            }
{% elif loads %}
            FOR(lane, LANES) {
                const cplxv z = {{ name }}_vector(ALL_BUFFERS, NUMBER(lane), partner, nth, LANES);
                squares[0][lane] = z.x, squares[1][lane] = z.y;
            }
            transpose(squares[0]), transpose(squares[1]);
            FOR(k, LANES)
                *SLOT(points, (slots + nth)[k]) = POINT(squares[0][k], squares[1][k]);
{% elif raw %}
            FOR(k, LANES) {
                const cplxv z = {{ name }}_one_map(*SLOT(points, (slots + nth)[k]));
                squares[2 * k / LANES][2 * k % LANES] = z.x, squares[2 * k / LANES][2 * k % LANES + 1] = z.y;
            }
            transpose(squares[0]), transpose(squares[1]);
{% if outbox %}
            FOR(lane, LANES)
                shared[{{ tile.slots }} + (lane * n + nth) / LANES] = POINT(squares[0][lane], squares[1][lane]);
{% else %}
            FOR(lane, LANES) // an idle lane has the first one's line, and stores the same again
                store_pair(rows[lane] + 2 * nth, squares[0][lane], squares[1][lane], {{ move.streams }});
{% endif %}
{% else %}
            FOR(k, LANES) {
                const cplxv z = *SLOT(points, (slots + nth)[k]);
                squares[0][k] = z.x, squares[1][k] = z.y;
            }
            transpose(squares[0]), transpose(squares[1]);
            FOR(lane, LANES)
                {{ name }}_vector(ALL_BUFFERS, NUMBER(lane), partner, nth, LANES, POINT(squares[0][lane], squares[1][lane]));
{% endif %}
        }
