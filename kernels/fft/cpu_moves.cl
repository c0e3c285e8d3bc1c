{# Move a tile between memory and its slots. Needs: id, step, p, tile, n, goes_in, comes_back. #}
{% from "fft/addresses.cl" import element with context %}
{% set slot_in = "TABLE(uint, %d)" % (p.slots if goes_in else p.order) %}
{% set slot_out = "TABLE(uint, %d)" % (p.slots if comes_back else p.order) %}
{% macro is_plain(port) %}{{ "yes" if port.form == "complex" and port.layout == "interleaved" and port.length >= step.axis_length }}{% endmacro %}
{% macro start_vector(port, side) %}
        __local cplxv *points = shared + v * {{ tile.slots }};
{% if is_plain(port) %}
        __global real *rows[LANES];
        #pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            const Line line = locate{{ id }}(number_of(vectors[v], lane));
            rows[lane] = {{ port.buffer }}{{ "_a" if port.buffer in ("src", "dst") }} + 2 * ({{ element(port, "line.outer", "line." ~ side) }});
        }
{% endif %}
{%- endmacro %}
INLINE void read{{ id }}(BUFFERS, __local cplxv *shared, const Vector *vectors)
{
{% if p.reads == "along" %}
    for (int v = 0; v < {{ tile.vectors }} && vectors[v].live; v++) {
{{ start_vector(step.src, "src") }}
        for (count i = 0; i < {{ n }}; i += LANES) {
            const count nth = least(i, {{ n - lanes }}); // the last square may overlap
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
        }
    }
{% elif p.reads != "direct" %}
    for (count nth = 0; nth < {{ n }}; nth++)
        #pragma unroll
        for (int v = 0; v < {{ tile.vectors }}; v++)
            *SLOT(shared + v * {{ tile.slots }}, {{ slot_in }}[nth]) = {{ incoming }}(fetchv{{ id }}(ALL_BUFFERS, vectors[v].first, true, nth, vectors[v].live));
{% endif %}
}

INLINE void write{{ id }}(BUFFERS, __local cplxv *shared, const Vector *vectors)
{
{% if p.writes == "along" %}
    for (int v = 0; v < {{ tile.vectors }} && vectors[v].live; v++) {
{{ start_vector(step.dst, "dst") }}
        for (count i = 0; i < {{ n }}; i += LANES) {
            const count nth = least(i, {{ n - lanes }});
            realv squares[2][LANES];
            #pragma unroll
            for (int k = 0; k < LANES; k++) {
                const cplxv z = outgoing{{ id }}(*SLOT(points, ({{ slot_out }} + nth)[k]));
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
        }
    }
{% elif p.writes != "direct" %}
    for (count nth = 0; nth < {{ n }}; nth++)
        #pragma unroll
        for (int v = 0; v < {{ tile.vectors }}; v++)
            putv{{ id }}(ALL_BUFFERS, vectors[v].first, true, nth, vectors[v].live, outgoing{{ id }}(*SLOT(shared + v * {{ tile.slots }}, {{ slot_out }}[nth])));
{% endif %}
}
