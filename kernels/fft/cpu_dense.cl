{# Moves a tile of short lines as one run: see `clbench/fft/_cpu_dense.py`. Needs: id, step, p, tile, side. #}
{% from "fft/addresses.cl" import pointers, element, signal_of, has_second with context %}
{% set port, dense = step[side], p.dense[side] %}
{% set piece = "piece_%s%s" % (side, id) %}
{% set in_piece %}s{% for lane in range(dense.piece) %}{{ "%x" % lane }}{% endfor %}{% endset %}
{% set run = tile.vectors * dense.width %}
{# Whole vectors pass through `staged`, if they are to be streamed or blocks would cut the pieces. #}
{% set stages = port.layout == "blocked" or (side == "dst" and p.streams) %}

{% macro plane(number) -%}
{{ "%s_a + start" % port.buffer if port.layout == "real" else "part_%s(%s, start, %d)" % (port.layout, pointers(port), number) }}
{%- endmacro %}

{% macro piece_at(number, offset) -%}
*({{ "%s *)((real *)staged[%d]" % (piece, number) if stages else "__global %s *)(%s" % (piece, plane(number)) }} + (v * LANES + lane) * {{ dense.width }} + {{ offset }})
{%- endmacro %}

{% macro each_lane() %}
        #pragma unroll
        for (size_t lane = 0; lane < LANES; lane++)
{%- endmacro %}
typedef {{ "double" if precision == "double" else "float" }}{{ dense.piece if dense.piece > 1 }} __attribute__((aligned(sizeof(real)))) {{ piece }};

// False if a line or a partner is missing, which leaves the tile to the general way.
INLINE bool move_{{ side }}{{ id }}(BUFFERS, __local cplxv *shared, const Vector *vectors)
{
    if (vectors[{{ tile.vectors - 1 }}].live < LANES)
        return false;
    const count first = vectors[0].first;
{% if port.form.startswith("odd") %}
    const count last = first + {{ tile.vectors * lanes - 1 }};
    if ({{ signal_of(port, "last") }} + {{ has_second(port, "last") }} < {{ signal_of(port, "first") }} + {{ 2 * tile.vectors * lanes - 1 }})
        return false;
{% endif %}
    const long start = {{ element(port, signal_of(port, "first"), 0) }};
{% if stages %}
    realv staged[{{ dense.planes | length }}][{{ run }}];
{% endif %}
{% if side == "src" and stages %}
    for (int i = 0; i < {{ run }}; i++) {
        const cplxv z = loadv_blocked({{ pointers(port) }}, start + i * LANES);
        staged[0][i] = z.x, staged[1][i] = z.y;
    }
{% endif %}
    #pragma nounroll
    for (size_t v = 0; v < {{ tile.vectors }}; v++) {
        __local cplxv *points = shared + v * {{ tile.slots }};
        realv square[LANES] = {0};
{% for columns in dense.planes %}
{% set number = loop.index0 %}
{% for offset in dense.offsets %}

{% if side == "src" %}
{{ each_lane() }}
            square[lane].{{ in_piece }} = {{ piece_at(number, offset) }};
        transpose(square);
{% endif %}
{% for column in columns[offset : offset + dense.piece] %}
{% if side == "dst" and not column %}
        square[{{ loop.index0 }}] = 0;
{% elif side == "dst" %}
        square[{{ loop.index0 }}] = {{ ("points[%d]" if port.is_spectrum else outgoing ~ "(points[%d], points)") % column[0] }}.{{ column[1] }};
{% elif column %}
        points[{{ column[0] }}].{{ column[1] }} = {{ "-" if column[1] == "y" and step.conjugate_in and not port.is_spectrum }}square[{{ loop.index0 }}];
{% endif %}
{% endfor %}
{% if side == "dst" %}
        transpose(square);
{{ each_lane() }}
            {{ piece_at(number, offset) }} = square[lane].{{ in_piece }};
{% endif %}
{% endfor %}
{% endfor %}
    }
{% if side == "dst" and port.layout == "blocked" %}
    for (int i = 0; i < {{ run }}; i++)
        storev_blocked({{ pointers(port) }}, start + i * LANES, (cplxv){staged[0][i], staged[1][i]});
{% elif side == "dst" and stages %}
{% for columns in dense.planes %}
    stream_run({{ plane(loop.index0) }}, staged[{{ loop.index0 }}], {{ run }});
{% endfor %}
{% endif %}
    return true;
}
