{# Interpolation from a grid or onto one: see `clbench/fft/_gridding.py`. Needs: id, step, p, src. #}
{% from "fft/addresses.cl" import load with context %}
{% from "fft/grid_taps.cl" import each_tap, inverse, points, samples, is_inside with context %}
{% set excess = points - samples %}
{% set denominator = 4 * points if inverse else 2 * samples %}
// The point that is nearest to output `at`, and how far on the output lies, from -1/2 to 1/2.
INLINE count nearest{{ id }}(count at, int reflected, real *t)
{
    typedef {{ "uint" if 4 * points * (excess + 2) < 2**32 else "ulong" }} exact;
{% if inverse %}
    const exact past = (exact)at * {{ 4 * excess }} + (reflected ? {{ 2 * points + samples }} : {{ 2 * points - samples }});
{% else %}
    const exact past = (exact)at * {{ 2 * excess }} + {{ samples }};
{% endif %}
    const {{ "int" if denominator < 2**31 else "long" }} rest = past % {{ denominator }};
    *t = (rest - {{ denominator // 2 }}) * R({{ "%.17e" % ((-1 if inverse else 1) / denominator) }});
    return at {{ "-" if inverse else "+" }} (count)(past / {{ denominator }});
}

// Any point near the {{ "half spectrum" if inverse else "grid's start, on either side" }}.
INLINE cplx neighbour{{ id }}(BUFFERS, Line line, count k)
{
{% if inverse %}
    const count at = k < 0 ? -k : least(k, {{ samples }} - k);
    const cplx z = {{ load(src, "line.outer", "at") }};
    return (cplx)(z.x, at == 0 || at == {{ samples }} - at ? 0 : at == k ? z.y : -z.y);
{% else %}
    return {{ load(src, "line.outer", "k < 0 ? k + %d : k" % points) }};
{% endif %}
}

// The weights of the points on either side of `near`.
typedef struct {
    count near;
    int inside;    // none of them is at an end or beyond
    int reflected; // the upper half of a spectrum is the conjugate of the lower
    real ups[{{ p.taps | length }}], downs[{{ p.taps | length }}];
} Stencil{{ id }};

INLINE Stencil{{ id }} stencil{{ id }}(count at)
{
    Stencil{{ id }} found;
    real t;
    found.reflected = {{ "at > %d" % (points // 2) if inverse else "false" }};
    found.near = nearest{{ id }}(found.reflected ? {{ points }} - at : at, found.reflected, &t);
    found.inside = {{ is_inside("found.near", "found.near") }};
{% call(number, tap) each_tap("real") %}
    found.ups[{{ number }}] = even + t * odd, found.downs[{{ number }}] = even - t * odd;
{% endcall %}
    return found;
}

INLINE cplx resampled{{ id }}(BUFFERS, Line line, const Stencil{{ id }} *stencil)
{
    const count near = stencil->near;
    cplx up = 0, down = 0;
    if (stencil->inside) {
{% for tap in p.taps %}
        up += stencil->ups[{{ loop.index0 }}] * {{ load(src, "line.outer", "near", ahead=tap.offset | string) }};
        down += stencil->downs[{{ loop.index0 }}] * {{ load(src, "line.outer", "near" if inverse else "%d - near" % points, ahead=(-tap.offset if inverse else tap.offset) | string) }};
{% endfor %}
    } else {
{% for tap in p.taps %}
        up += stencil->ups[{{ loop.index0 }}] * neighbour{{ id }}(ALL_BUFFERS, line, {{ tap.offset }} + near);
        down += stencil->downs[{{ loop.index0 }}] * neighbour{{ id }}(ALL_BUFFERS, line, {{ "near - %d" % tap.offset if inverse else "%d - near" % tap.offset }});
{% endfor %}
    }
{% if inverse %}
    return stencil->reflected ? up + down : cconj(up + down); // as an inverse transform takes it
{% else %}
    return up + cconj(down);
{% endif %}
}

// The weights are most of the arithmetic, so a line stands for one output of several signals.
INLINE void resample{{ id }}(BUFFERS, Line line, const Stencil{{ id }} *stencil)
{
    const count end = least((line.outer + 1) * {{ step.siblings }}, {{ src.signals }});
    #pragma unroll 1
    for (line.outer *= {{ step.siblings }}; line.outer < end; line.outer++)
        put{{ id }}(ALL_BUFFERS, line, 0, 0, resampled{{ id }}(ALL_BUFFERS, line, stencil));
}
