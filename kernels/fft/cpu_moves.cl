{# Move a tile between memory and its slots. Needs: id, step, p, tile, n, goes_in, comes_back. #}
{% set vectors = tile.vectors %}
{% set slot_in = "TABLE(int, %d)" % (p.slots if goes_in else p.order) %}
{% set slot_out = "TABLE(int, %d)" % (p.slots if comes_back else p.order) %}
{% set incoming = "conjv" if step.conjugate_in else "" %}
INLINE cplxv outgoing{{ id }}(cplxv z)
{
{% set scale = "R(%.17e)" % (1 / step.divisor) %}
    return (cplxv){z.x * {{ scale }}, z.y * {{ "-" if step.conjugate_out }}{{ scale }}};
}

INLINE void read{{ id }}(BUFFERS, __local cplxv *shared, const Line (*lines)[LANES], const int *live)
{
{% if p.reads == "along" %}
    for (int v = 0; v < {{ vectors }} && live[v]; v++)
        for (count i = 0; i < {{ n }}; i += LANES) {
            const count nth = min(i, (count){{ n - lanes }}); // the last square may overlap
            realv x[LANES], y[LANES];
            #pragma unroll
            for (int lane = 0; lane < LANES; lane++) {
                const cplxv z = fetchv{{ id }}(ALL_BUFFERS, lines[v] + lane, false, nth, LANES);
                x[lane] = z.x, y[lane] = z.y;
            }
            transpose(x), transpose(y);
            #pragma unroll
            for (int k = 0; k < LANES; k++)
                shared[v * {{ tile.slots }} + {{ slot_in }}[nth + k]] = {{ incoming }}((cplxv){x[k], y[k]});
        }
{% else %}
    for (count nth = 0; nth < {{ n }}; nth++)
        #pragma unroll
        for (int v = 0; v < {{ vectors }}; v++)
            shared[v * {{ tile.slots }} + {{ slot_in }}[nth]] = {{ incoming }}(fetchv{{ id }}(ALL_BUFFERS, lines[v], true, nth, live[v]));
{% endif %}
}

INLINE void write{{ id }}(BUFFERS, __local cplxv *shared, const Line (*lines)[LANES], const int *live)
{
{% if p.writes == "along" %}
    for (int v = 0; v < {{ vectors }} && live[v]; v++)
        for (count i = 0; i < {{ n }}; i += LANES) {
            const count nth = min(i, (count){{ n - lanes }});
            realv x[LANES], y[LANES];
            #pragma unroll
            for (int k = 0; k < LANES; k++) {
                const cplxv z = outgoing{{ id }}(shared[v * {{ tile.slots }} + {{ slot_out }}[nth + k]]);
                x[k] = z.x, y[k] = z.y;
            }
            transpose(x), transpose(y);
            #pragma unroll
            for (int lane = 0; lane < LANES; lane++)
                if (lane < live[v])
                    putv{{ id }}(ALL_BUFFERS, lines[v] + lane, false, nth, LANES, (cplxv){x[lane], y[lane]});
        }
{% else %}
    for (count nth = 0; nth < {{ n }}; nth++)
        #pragma unroll
        for (int v = 0; v < {{ vectors }}; v++)
            putv{{ id }}(ALL_BUFFERS, lines[v], true, nth, live[v], outgoing{{ id }}(shared[v * {{ tile.slots }} + {{ slot_out }}[nth]]));
{% endif %}
}
