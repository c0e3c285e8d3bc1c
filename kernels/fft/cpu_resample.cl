{# A pass that interpolates, a vector of outputs at a time. Needs: id, step, p, span, backwards, and `grid.cl`. #}
{% from "fft/addresses.cl" import load, store with context %}
{% from "fft/grid_taps.cl" import each_tap, inverse, points, samples, is_inside with context %}
{% set src, taps = step.src, p.taps | length %}
{% set drift = (samples - points) / points if inverse else (points - samples) / samples %}
{% set jump = 0 if not span else -1 if inverse else 1 %}

{# A tap's points for all lanes. Those that have `jumped` are one point further. #}
{% macro neighbours(start, offset, further, order="") -%}
{% set here = "%s(%s)" % (order, load(src, "signal", "%s + %d" % (start, offset), "loadv")) -%}
{{ "either(jumped, %s, %s(%s))" % (here, order, load(src, "signal", "%s + %d" % (start, offset + further), "loadv")) if jump else here }}
{%- endmacro %}
{% if p.reads == "across" %}
// False near the ends and the middle, which go point by point.
INLINE bool resamplev{{ id }}(BUFFERS, Line line)
{
    const count at = line.src;
    const int reflected = {{ "at + %d > %d" % (span, points // 2) if inverse else "false" }};
    real first;
    const count near = nearest{{ id }}(reflected ? {{ points - span }} - at : at, reflected, &first);
    if (!({{ is_inside("near - 1", "near + %d" % span) }}) || (reflected && at <= {{ points // 2 }}))
        return false;
{% if jump %}
    // Outputs and points are almost equally far apart, so lanes drift by one point at most.
    const realv drifted = first + (realv)({% for lane in range(lanes) %}R({{ "%.17e" % (lane * drift) }}){{ ", " if not loop.last }}{% endfor %});
    const maskv jumped = {{ "-" if inverse }}drifted > R(0.5);
    const realv t = jumped ? drifted - {{ jump }} : drifted;
{% else %}
    if (line.inner > {{ step.inner - lanes }})
        return false;
    const realv t = first;
{% endif %}
    realv ups[{{ taps }}], downs[{{ taps }}];
{% call(number, tap) each_tap("realv") %}
    ups[{{ number }}] = even + t * odd, downs[{{ number }}] = even - t * odd;
{% endcall %}
    const count end = least((line.outer + 1) * {{ step.siblings }}, {{ src.signals }});
    #pragma nounroll
    for (count signal = line.outer * {{ step.siblings }}; signal < end; signal++) {
        cplxv up = splat(0), down = splat(0);
{% for tap in p.taps %}
        up = add_scaled(up, ups[{{ loop.index0 }}], {{ neighbours("(long)near", tap.offset, jump) }});
{% if inverse %}
        down = add_scaled(down, downs[{{ loop.index0 }}], {{ neighbours("(long)near", -tap.offset, jump) }});
{% else %}
        down = add_scaled(down, downs[{{ loop.index0 }}], {{ neighbours("%d - (long)near" % (points - span), tap.offset, -jump, backwards) }});
{% endif %}
{% endfor %}
        const cplxv z = {{ "reflected ? %s(addv(up, down)) : conjv(addv(up, down))" % backwards if inverse else "addv(up, conjv(down))" }};
        {{ store(step.dst, "signal", "at", "z", "storev") }};
    }
    return true;
}

{% endif %}
INLINE void combine{{ id }}(BUFFERS, count first, int live)
{
{% if p.reads == "across" %}
    if (live == LANES && resamplev{{ id }}(ALL_BUFFERS, locate{{ id }}(first)))
        return;
{% endif %}
    #pragma nounroll
    for (int lane = 0; lane < live; lane++) {
        const Line line = locate{{ id }}(first + lane);
        const Stencil{{ id }} stencil = stencil{{ id }}(line.src);
        resample{{ id }}(ALL_BUFFERS, line, &stencil);
    }
}
