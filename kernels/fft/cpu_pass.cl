{# One tile of a pass. Needs: id, step, p, lanes.

   Going in, stages take natural order to digit-reversed order, and coming back they undo that.
   A convolution does both. Any other pass takes the way that has its factors in natural order. #}
{% set comes_back = step.convolve or step.twiddle_out or step.chirp_out %}
{% set goes_in = step.convolve or not comes_back %}
{% set tile, n = p.tile, step.length %}
{% set first = tile.stages[0] %}
{% set padded_width = (n + lanes - 1) // lanes * lanes %}

{% macro each_point(stage, start=0) %}
        #pragma unroll
        for (int k = {{ start }}; k < {{ stage.radix }}; k++)
{%- endmacro %}

{# A table's entry for each lane. Where all lanes share it, it is read as it is needed. #}
{% macro factor(offset, index) -%}
{{ "factors[%s]" % index if tile.factors else "splat(TABLE(cplx, %d)[%s])" % (offset, index) }}
{%- endmacro %}

{% macro fetch_rows(out, offset, field, width) %}
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = lines[lane].{{ field }};
    rows_to_lanes((__local real *){{ out }}, TABLE(real, {{ offset }}), rows, {{ width }});
{%- endmacro %}

{% macro outer_twiddle() %}
{% set base = p.outer_twiddles.base %}
{{ each_point(first) }} {
            const cplxv common = mulv(powers[{{ first.radix }} + j % {{ base }}], powers[{{ first.radix + base }} + j / {{ base }}]);
            z[k] = mulv(z[k], k ? mulv(common, powers[k]) : common);
        }
{%- endmacro %}

{% macro twiddle(stage, number) %}
{{ each_point(stage, 1) }}
            z[k] = mulv(z[k], splat(TABLE(cplx, {{ p.twiddles[number] }})[j * {{ stage.radix - 1 }} + k - 1]));
{%- endmacro %}

{# A stage: over the whole line if it is the first, and otherwise over one `piece` of it. #}
{% macro sweep(number, inward) %}
{% set stage = tile.stages[number] %}
{% set innermost = number == tile.stages | length - 1 %}
{% set blocks = stage.done // first.radix if number else 1 %}
    // Radix {{ stage.radix }}
    #pragma nounroll
    for (uint b = 0; b < {{ blocks }}; b++)
    #pragma nounroll
    for (uint j = 0; j < {{ stage.count }}; j++) {
        const uint at = ({{ "piece * %d + " % blocks if number }}b) * {{ stage.count * stage.radix }} + j;
        __local cplxv *slot = points + {{ "TABLE(int, %d)[at]" % p.slots }};
        cplxv z[{{ stage.radix }}];
{{ each_point(stage) }}
            z[k] = slot[k * {{ stage.stride }}];
{% if inward and number == 0 %}
{% if step.chirp_in %}
{{ each_point(stage) }}
            z[k] = k * {{ stage.count * step.src_step }} < {{ step.bluestein }} ? mulv(z[k], {{ factor(p.chirp, "j + k * %d" % stage.count) }}) : splat(0);
{% endif %}
{% if step.twiddle_in %}
{{ outer_twiddle() }}
{% endif %}
{% elif not inward and not innermost %}
{{ twiddle(stage, number) }}
{% endif %}
        dft{{ stage.radix }}(z);
{% if inward and not innermost %}
{{ twiddle(stage, number) }}
{% elif step.convolve and innermost %}
{{ each_point(stage) }}
            z[k] = conjv(mulv(z[k], {{ factor(p.response, "at + k") }}));
        dft{{ stage.radix }}(z);
{% endif %}
{% if number == 0 and comes_back and (innermost or not inward) %}
{% if step.twiddle_out %}
{{ outer_twiddle() }}
{% endif %}
{% if step.chirp_out %}
{{ each_point(stage) }}
            if (k * {{ stage.count * step.dst_step }} < {{ step.bluestein }})
                z[k] = mulv(conjv(z[k]), {{ factor(p.chirp, "j + k * %d" % stage.count) }});
{% endif %}
{% endif %}
{{ each_point(stage) }}
            slot[k * {{ stage.stride }}] = z[k];
    }
{%- endmacro %}
{% if not step.untangle_only %}
INLINE void transform{{ id }}(BUFFERS, __local cplxv *points, __local cplxv *factors, const Line *lines)
{
    count rows[LANES];
{% if tile.factors and step.convolve %}
{{ fetch_rows("factors", p.response, "frequency", padded_width) }}
{% elif tile.factors %}
{{ fetch_rows("factors", p.chirp, "src", padded_width) }}
{% endif %}
{% if step.twiddle_in or step.twiddle_out %}
    __local cplxv *powers = factors + {{ tile.factors }};
{{ fetch_rows("powers", p.outer_twiddles.offset, "frequency", p.outer_twiddles.width) }}
{% endif %}
{% set deeper = range(1, tile.stages | length) %}
{% if goes_in %}
{{ sweep(0, true) }}
{% endif %}
{% if deeper %}
    // A piece stays in the first-level cache through all its stages.
    #pragma nounroll
    for (uint piece = 0; piece < {{ first.radix }}; piece++) {
{% for number in deeper if goes_in %}
{{ sweep(number, true) | indent(4, true) }}
{% endfor %}
{% for number in (deeper[:-1] if goes_in else deeper) | reverse if comes_back %}
{{ sweep(number, false) | indent(4, true) }}
{% endfor %}
    }
{% endif %}
{% if comes_back and (deeper or not goes_in) %}
{{ sweep(0, false) }}
{% endif %}
}

{% include "fft/cpu_moves.cl" %}
{% endif %}

// Vectors are counted from line `start`. Lines from `end` on are not there.
INLINE void pass{{ id }}(BUFFERS, __local cplxv *shared, count vector, count start, count end)
{
    Line lines[{{ tile.vectors }}][LANES];
    int live[{{ tile.vectors }}];
    for (int v = 0; v < {{ tile.vectors }}; v++) {
{% if tile.run %}
{% set per_run = (tile.run + lanes - 1) // lanes %}
        const count within = (ucount)(vector + v) % {{ per_run }} * LANES;
        const count first = start + (ucount)(vector + v) / {{ per_run }} * {{ tile.run }} + within;
        live[v] = first < end ? min((count){{ tile.run }} - within, (count)LANES) : 0;
{% else %}
        const count first = start + (vector + v) * LANES;
        live[v] = clamp(end - first, (count)0, (count)LANES);
{% endif %}
        for (int lane = 0; lane < LANES; lane++)
            lines[v][lane] = locate{{ id }}(lane < live[v] ? first + lane : min(first, end - 1));
    }
{% if step.untangle_only %}
    for (int v = 0; v < {{ tile.vectors }}; v++)
        untanglev{{ id }}(ALL_BUFFERS, lines[v], live[v]);
{% else %}
    read{{ id }}(ALL_BUFFERS, shared, lines, live);
    #pragma nounroll
    for (int v = 0; v < {{ tile.vectors }} && live[v]; v++)
        transform{{ id }}(ALL_BUFFERS, shared + v * {{ tile.slots }}, shared + {{ tile.vectors * tile.slots }}, lines[v]);
    write{{ id }}(ALL_BUFFERS, shared, lines, live);
{% endif %}
}
