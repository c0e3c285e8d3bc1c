{# Macros for ports whose vectors do not lie across their lines. Needs: id, step, tile, lanes. #}
{% from "fft/addresses.cl" import element with context %}
{% macro is_plain(port) %}{{ "yes" if port.form == "complex" and port.layout == "interleaved" and port.length >= step.axis_length }}{% endmacro %}

{# Runs its body on each square of LANES lines by LANES points from `nth` on. The last may overlap. #}
{% macro along(port, side) %}
    for (int v = 0; v < {{ tile.vectors }} && vectors[v].live; v++) {
        __local cplxv *points = shared + v * {{ tile.slots }};
{% if is_plain(port) %}
        __global real *rows[LANES];
        #pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            const Line line = locate{{ id }}(number_of(vectors[v], lane));
            rows[lane] = {{ port.buffer }}{{ "_a" if port.buffer in ("src", "dst") }} + 2 * ({{ element(port, "line.outer", "line." ~ side) }});
        }
{% endif %}
        for (count i = 0; i < {{ step.length }}; i += LANES) {
            const count nth = least(i, {{ step.length - lanes }});
{{ caller() }}        }
    }
{% endmacro %}

{# Runs its body on `slot`, point `nth` of each of the `lines`, where no vector lies in one piece. #}
{% macro scattered(order) %}
    for (int v = 0; v < {{ tile.vectors }} && vectors[v].live; v++) {
        __local cplxv *points = shared + v * {{ tile.slots }};
        Line lines[LANES];
        #pragma unroll
        for (int lane = 0; lane < LANES; lane++)
            lines[lane] = locate{{ id }}(number_of(vectors[v], lane));
        #pragma unroll{{ " 1" if step.length >= lanes }}
        for (count nth = 0; nth < {{ step.length }}; nth++) {
            __local cplxv *slot = SLOT(points, {{ order }}[nth]);
{{ caller() }}        }
    }
{% endmacro %}
