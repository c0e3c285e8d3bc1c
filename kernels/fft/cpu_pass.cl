{# One tile of a pass. Needs: id, step, p, lanes.

   Going in, stages take natural order to digit-reversed order, and coming back they undo that.
   A convolution does both. Any other pass takes the way that has its factors in natural order. #}
{% set comes_back = step.convolve or step.twiddle_out or step.chirp_out %}
{% set goes_in = step.convolve or not comes_back %}
{% set sweeps = p.tile.stages | length * (1 + step.convolve) - step.convolve %}
{% from "fft/addresses.cl" import pointers, element, signal_of with context %}
{% set tile, n = p.tile, step.length %}
{% set incoming = "conjv" if step.conjugate_in else "" %}
{% set first = tile.stages[0] %}
{% set padded_width = (n + lanes - 1) // lanes * lanes %}

{% macro each_point(stage) %}
        #pragma unroll
        for (int k = 0; k < {{ stage.radix }}; k++)
{%- endmacro %}

{# A table's entry for each lane. Where all lanes share it, it is read as it is needed. #}
{% macro factor(offset, index) -%}
{{ "factors[%s]" % index if tile.factors else "splat_entry(TABLE(real, %d), (size_t)%s)" % (offset, index) }}
{%- endmacro %}

{% macro fetch_rows(out, offset, field, width) %}
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = locate{{ id }}(number_of(vector, lane)).{{ field }};
    rows_to_lanes({{ out }}, TABLE(real, {{ offset }}), rows, {{ width }});
{%- endmacro %}

{% macro outer_twiddle() %}
{% set base = p.outer_twiddles.base %}
{{ each_point(first) }} {
            const cplxv common = mulv(powers[{{ first.radix }} + j % {{ base }}], powers[{{ first.radix + base }} + j / {{ base }}]);
            z[k] = mulv(z[k], k ? mulv(common, powers[k]) : common);
        }
{%- endmacro %}

{% macro twiddled(stage, number) -%}
k ? mulv(z[k], splat_entry(TABLE(real, {{ p.twiddles[number] }}), j * {{ stage.radix - 1 }} + k - 1)) : z[k]
{%- endmacro %}

{# A stage: over the whole line if it is the first, and otherwise over one `piece` of it. #}
{% macro sweep(number, inward) %}
{% set stage = tile.stages[number] %}
{% set innermost = number == tile.stages | length - 1 %}
{% set blocks = stage.done // first.radix if number else 1 %}
    // Radix {{ stage.radix }}
    #pragma nounroll
    for (size_t b = 0; b < {{ blocks }}; b++)
    #pragma nounroll
    for (size_t j = 0; j < {{ stage.count }}; j++) {
        const size_t at = ({{ "piece * %d + " % blocks if number }}b) * {{ stage.count * stage.radix }} + j;
        __local cplxv *slot = SLOT(points, TABLE(uint, {{ p.slots }})[at]);
        const count nth = {{ "TABLE(uint, %d)[at / %d]" % (p.origins, stage.radix) if number and innermost else "j" }};
        cplxv z[{{ stage.radix }}];
{% set turn = number if inward or not goes_in else sweeps - 1 - number %}
{% for wanted in p.prefetch %}
{% set port, start = step[wanted.side], "next%d" % loop.index0 %}
{% for k in range((turn + loop.index0) % sweeps, stage.radix, sweeps) %}
{% set nth = "at + j * %d + %d" % (stage.radix - 1, k) %}
{% set ahead = "(long)(%s) * %d" % (nth, wanted.pitch) %}
{% if not wanted.pitch %}
        prefetch_{{ wanted.side }}{{ id }}(ALL_BUFFERS, {{ start }}, {{ nth }}, LANES - 1, false);
{% elif port.layout == "real" %}
        PREFETCH({{ wanted.side }}_a + {{ start }} + 2 * {{ ahead }}, false);
{% else %}
{% for part in range(1 if port.layout == "interleaved" else 2) %}
        PREFETCH(part_{{ port.layout }}({{ pointers(port) }}, {{ start }} + {{ ahead }}, {{ part }}), false);
{% endfor %}
{% endif %}
{% endfor %}
{% endfor %}
{{ each_point(stage) }}
{% if p.reads == "direct" and (number == 0 and inward if goes_in else innermost) %}
            z[k] = {{ incoming }}(fetchv{{ id }}(ALL_BUFFERS, vector.first, true, nth + k * {{ n // stage.radix }}, LANES));
{% elif step.levelled and step.dst.is_spectrum and inward and number == 0 %}
            z[k] = levelledv(slot[k * {{ stage.stride }}], level.x, level.y);
{% else %}
            z[k] = slot[k * {{ stage.stride }}];
{% endif %}
{% if inward and number == 0 %}
{% if step.chirp_in %}
{{ each_point(stage) }}
            z[k] = k * {{ stage.count * step.src_step }} < {{ step.bluestein }} ? mulv(z[k], {{ factor(p.chirp, "j + k * %d" % stage.count) }}) : splat(0);
{% endif %}
{% if step.twiddle_in %}
{{ outer_twiddle() }}
{% endif %}
{% elif not inward and not innermost %}
{{ each_point(stage) }}
            z[k] = {{ twiddled(stage, number) }};
{% endif %}
        dft{{ stage.radix }}(z);
{% if step.convolve and innermost %}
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
{% if p.writes == "direct" and (number == 0 and (innermost or not inward) if comes_back else innermost) %}
            putv{{ id }}(ALL_BUFFERS, vector.first, true, nth + k * {{ n // stage.radix }}, LANES, outgoing{{ id }}(z[k], points));
{% else %}
            slot[k * {{ stage.stride }}] = {{ twiddled(stage, number) if inward and not innermost else "z[k]" }};
{% endif %}
    }
{%- endmacro %}
{% set slot_in = "TABLE(uint, %d)" % (p.slots if goes_in else p.order) %}
{% set slot_out = "TABLE(uint, %d)" % (p.slots if comes_back else p.order) %}
{% set outgoing = "outgoing%d" % id %}
{% set tangles = p.spectra and step.src.is_spectrum %}
{% if step.levelled %}
{% include "fft/cpu_norms.cl" %}

{% endif %}
{% if not step.is_pointwise %}
{% with side="src" %}
{% if side in p.dense %}
{% include "fft/cpu_dense.cl" %}

{% endif %}
{% include "fft/cpu_narrow.cl" if tile.narrow else "fft/cpu_tangle.cl" if tangles else "fft/cpu_read.cl" %}
{% endwith %}

INLINE cplxv outgoing{{ id }}(cplxv z, __local cplxv *points)
{
{% set scale = "R(%.17e)" % (1 / step.divisor) %}
    z = (cplxv){z.x * {{ scale }}, z.y * {{ "-" if step.conjugate_out }}{{ scale }}};
{% if step.levelled and not step.dst.is_spectrum %}
    z = (cplxv){z.x * points[{{ tile.level_slot }}].x, z.y * points[{{ tile.level_slot }}].y};
{% endif %}
    return z;
}

INLINE void transform{{ id }}(BUFFERS, __local cplxv *points, __local cplxv *factors, Vector vector, count next)
{
    count rows[LANES];
{% if step.levelled %}
    const cplxv level = points[{{ tile.level_slot }}];
{% endif %}
{% for wanted in p.prefetch %}
{% set side, port = wanted.side, step[wanted.side] %}
{% set number = "next" if side == "src" else "vector.first" %}
{% set line = "locate%d(%s + %d)" % (id, number, wanted.line) %}
{% if loop.first %}
    // The stages fetch the next tile's input, and the place for this one's output, as they go. Of a
    // vector of columns they take the far end, as the one before has touched the near end.
{% endif %}
{% if not wanted.pitch %}
    const Line next{{ loop.index0 }} = {{ line }};
{% elif tile.narrow %}
    const long next{{ loop.index0 }} = (long){{ number }} * {{ n }}; // its share of the images' one run
{% else %}
    long next{{ loop.index0 }};
    {
        const Line line = {{ line }};
        next{{ loop.index0 }} = {{ element(port, signal_of(port), "line." ~ side) }}{{ " + LANES - 1" if step.neighbours(side) > 1 }};
    }
{% endif %}
{% endfor %}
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
    for (size_t piece = 0; piece < {{ first.radix }}; piece++) {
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

{% with side="dst" %}
{% if side in p.dense %}
{% include "fft/cpu_dense.cl" %}

{% endif %}
{% include "fft/cpu_narrow.cl" if tile.narrow else "fft/cpu_untangle.cl" if step.dst.is_spectrum else "fft/cpu_write.cl" %}
{% endwith %}
{% endif %}

{% set run = tile.run or lanes %}
{% set per_run = (run + lanes - 1) // lanes %}
INLINE count first_line{{ id }}(ucount vector) { return vector / {{ per_run }} * {{ run }} + vector % {{ per_run }} * LANES; }

// Vectors are counted from line `start`. Lines from `end` on are not there.
INLINE void pass{{ id }}(BUFFERS, __local cplxv *shared, count vector, count start, count end)
{
    Vector vectors[{{ tile.vectors }}];
    for (int v = 0; v < {{ tile.vectors }}; v++) {
        const count first = start + first_line{{ id }}(vector + v);
{% if tile.narrow %}
        vectors[v] = (Vector){first, v ? vectors[0].live : first < end ? least(LANES, (end - first) / {{ step.inner }}) : 0};
{% else %}
        vectors[v] = (Vector){first, first < end ? least(end, start + first_line{{ id }}(vector + v + 1)) - first : 0};
{% endif %}
    }
    if (!vectors[0].live)
        return;
{% if step.is_pointwise %}
    for (int v = 0; v < {{ tile.vectors }}; v++)
        combine{{ id }}(ALL_BUFFERS, vectors[v].first, vectors[v].live);
{% else %}
    read{{ id }}(ALL_BUFFERS, shared, vectors);
{% if step.levelled and not tangles %}
    for (int v = 0; v < {{ tile.vectors }} && vectors[v].live; v++)
        shared[v * {{ tile.slots }} + {{ tile.level_slot }}] = levels_of(norms{{ id }}(ALL_BUFFERS, shared + v * {{ tile.slots }}));
{% endif %}
    #pragma nounroll
    for (int v = 0; v < {{ tile.vectors }} && vectors[v].live; v++)
        transform{{ id }}(ALL_BUFFERS, shared + v * {{ tile.slots }}, shared + {{ tile.vectors * tile.slots }}, vectors[v],
                   start + first_line{{ id }}(vector + {{ tile.vectors }} + v));
    write{{ id }}(ALL_BUFFERS, shared, vectors);
{% endif %}
}
