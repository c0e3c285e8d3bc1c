{# From the slots of a tile into memory. Needs: id, step, p, tile, n, slot_out, outgoing. #}
{% from "fft/cpu_rows.cl" import along, is_plain, scattered with context %}
INLINE void write{{ id }}(BUFFERS, __local cplxv *shared, const Vector *vectors)
{
{% if "dst" in p.dense %}
    if (move_dst{{ id }}(ALL_BUFFERS, shared, vectors))
        return;
{% endif %}
{% if p.writes == "along" %}
{% call along(step.dst, "dst") %}
            realv squares[2][LANES];
            #pragma unroll
            for (int k = 0; k < LANES; k++) {
                const cplxv z = {{ outgoing }}(*SLOT(points, ({{ slot_out }} + nth)[k]), points);
{% if is_plain(step.dst) %}
                squares[2 * k / LANES][2 * k % LANES] = z.x, squares[2 * k / LANES][2 * k % LANES + 1] = z.y;
{% else %}
                squares[0][k] = z.x, squares[1][k] = z.y;
{% endif %}
            }
            transpose(squares[0]), transpose(squares[1]);
            // A lane with no line of its own has the first one's, and writes the same again.
            #pragma unroll
            for (int lane = 0; lane < LANES; lane++)
{% if is_plain(step.dst) %}
                store_pair(rows[lane] + 2 * nth, squares[0][lane], squares[1][lane], {{ p.streams | lower }});
{% else %}
                putv{{ id }}(ALL_BUFFERS, number_of(vectors[v], lane), false, nth, LANES, (cplxv){squares[0][lane], squares[1][lane]});
{% endif %}
{% endcall %}
{% elif p.writes == "scattered" %}
{% call scattered(slot_out) %}
            cplx z[LANES];
            take_apart({{ outgoing }}(*slot, points), z);
            #pragma unroll
            for (int lane = 0; lane < LANES; lane++)
                put{{ id }}(ALL_BUFFERS, lines[lane], nth, 0, z[lane]);
{% endcall %}
{% elif p.writes == "across" %}
    for (count nth = 0; nth < {{ n }}; nth++)
        #pragma unroll
        for (int v = 0; v < {{ tile.vectors }}; v++)
            putv{{ id }}(ALL_BUFFERS, vectors[v].first, true, nth, vectors[v].live, {{ outgoing }}(*SLOT(shared + v * {{ tile.slots }}, {{ slot_out }}[nth]), shared + v * {{ tile.slots }}));
{% endif %}
}
