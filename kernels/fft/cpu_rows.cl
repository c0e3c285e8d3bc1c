{# Macros for ports whose vectors lie along their lines. Needs: id, step, tile. #}
{% from "fft/addresses.cl" import element with context %}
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
