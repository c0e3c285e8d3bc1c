{# From memory into the slots of a tile. Needs: id, step, p, tile, n, slot_in, incoming. #}
{% from "fft/cpu_rows.cl" import along, is_plain, scattered with context %}
INLINE void read{{ id }}(BUFFERS, __local cplxv *shared, const Vector *vectors)
{
{% if "src" in p.dense %}
    if (move_src{{ id }}(ALL_BUFFERS, shared, vectors))
        return;
{% endif %}
{% if p.reads == "along" %}
{% call along(step.src, "src") %}
{% if is_plain(step.src) %}
            // Transposing the numbers as they lie also takes the two parts apart.
            #pragma unroll
            for (int side = 0; side < 2; side++) {
                realv square[LANES];
                #pragma unroll
                for (int lane = 0; lane < LANES; lane++)
                    square[lane] = LOAD_LANES(rows[lane] + 2 * nth + side * LANES);
                transpose(square);
                #pragma unroll
                for (int k = 0; k < LANES / 2; k++)
                    *SLOT(points, ({{ slot_in }} + nth)[side * LANES / 2 + k]) = {{ incoming }}((cplxv){square[2 * k], square[2 * k + 1]});
            }
{% else %}
            realv x[LANES], y[LANES];
            #pragma unroll
            for (int lane = 0; lane < LANES; lane++) {
                const cplxv z = fetchv{{ id }}(ALL_BUFFERS, number_of(vectors[v], lane), false, nth, LANES);
                x[lane] = z.x, y[lane] = z.y;
            }
            transpose(x), transpose(y);
            #pragma unroll
            for (int k = 0; k < LANES; k++)
                *SLOT(points, ({{ slot_in }} + nth)[k]) = {{ incoming }}((cplxv){x[k], y[k]});
{% endif %}
{% endcall %}
{% elif p.reads == "scattered" %}
{% call scattered(slot_in) %}
            cplx z[LANES];
            #pragma unroll
            for (int lane = 0; lane < LANES; lane++)
                z[lane] = fetch{{ id }}(ALL_BUFFERS, lines[lane], nth, 0);
            *slot = {{ incoming }}(joined(z));
{% endcall %}
{% elif p.reads == "across" %}
    for (count nth = 0; nth < {{ n }}; nth++) {
{% if p.look_ahead %}
        if (nth < {{ n - p.look_ahead }}) {
{% for lane in range(0, tile.vectors * lanes, lanes) | list + [tile.vectors * lanes - 1] %}
            prefetch_src{{ id }}(ALL_BUFFERS, locate{{ id }}(vectors[0].first), nth + {{ p.look_ahead }}, {{ lane }}, true);
{% endfor %}
        }
{% endif %}
        #pragma unroll
        for (int v = 0; v < {{ tile.vectors }}; v++)
            *SLOT(shared + v * {{ tile.slots }}, {{ slot_in }}[nth]) = {{ incoming }}(fetchv{{ id }}(ALL_BUFFERS, vectors[v].first, true, nth, vectors[v].live));
    }
{% endif %}
}
