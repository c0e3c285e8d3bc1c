{# How pass `id` finds its lines, and reads and writes their points. Needs: id, step, p. #}
{% from "fft/addresses.cl" import signal_of, second_signal, has_second, sample, in_padding, unpadded, load, store with context %}
{% set src, dst = step.src, step.dst %}
INLINE Line locate{{ id }}(ucount number)
{
    Line line = {0, 0, 0, 0, 0, 0};
{% if fused.strip %}
{% set block_lines, strips = step.lines // fused.blocks, fused.columns // fused.strip %}
    // Lines are counted a strip of {{ fused.strip }} columns at a time.
    const ucount block = number / {{ block_lines }}, within = number % {{ block_lines }};
    number = block / {{ strips }} * {{ step.lines // fused.outer }} + within / {{ fused.strip }} * {{ fused.columns }}
           + block % {{ strips }} * {{ fused.strip }} + within % {{ fused.strip }};
{% endif %}
{% if step.inner > 1 %}
    line.inner = number % {{ step.inner }};
    number /= {{ step.inner }};
{% endif %}
{% for digit in step.digits | reverse if digit.count > 1 %}
{% if digit.twins %}
    line.alone = number % {{ digit.count }} == {{ digit.count - 1 }};
{% endif %}
{% for field in ("src", "dst", "frequency") if digit[field] %}
    line.{{ field }} += {{ "zigzag(number, %d)" % digit.count if digit.zigzag else "number %% %d" % digit.count }} * {{ digit[field] }};
{% endfor %}
    number /= {{ digit.count }};
{% endfor %}
{% if p.packed is defined and not p.packed.partner %}
    line.outer = {{ signal_of(p.packed, "number") }}{{ " + %s" % has_second(p.packed, "number") if p.second }};
{% elif step.zigzag %}
    line.outer = number - number % {{ src.height }} + zigzag(number, {{ src.height }});
{% else %}
    line.outer = number;
{% if p.packed is defined and p.second %}
    line.{{ p.side }} += line.alone ? 0 : {{ p.packed.partner }};
{% endif %}
{% endif %}
    return line;
}
{% set second_at = "at + %d" % src.partner if src.partner else "at" %}
{% set raw = p.mirror_pitch | default(0) %}
{% if src.form == "even_spectrum" %}

// Point nth + more of a line of the packed transform, from the spectrum there and at its mirror.
INLINE cplx tangled{{ id }}(BUFFERS, Line line, count nth, count more, cplx z, cplx mirror)
{
    cplx root = (TABLE(cplx, {{ p.real_roots }}) + nth)[more];
{% if step.digits %}
    root = cmul(root, TABLE(cplx, {{ p.line_roots }})[line.src]);
{% endif %}
    const cplx odd = cmul(z - cconj(mirror), cconj(root));
    return z + cconj(mirror) + (cplx)(-odd.y, odd.x);
}
{% endif %}
{% if raw %}

// The pass packs half spectra itself, and they have one point more than it. That one is real, as is
// the first, so the two share a place.
INLINE real fetch_extra{{ id }}(BUFFERS, Line line)
{
{% if src.form == "even_spectrum" %}
    return {{ load(src, "line.outer", src.length) }}.x;
{% else %}
    return !{{ has_second(src) }} ? 0 : {{ load(src, second_signal(src), "line.src + %d" % src.partner) }}.x;
{% endif %}
}
{% endif %}

{% if not src.resamples and (src.form != "odd_spectrum" or raw) %}
// Point nth + more of a line, where `more` is a constant.
INLINE cplx fetch{{ id }}(BUFFERS, Line line, count nth, count more)
{
    const count from = line.src + nth * {{ step.src_step }}, ahead = more * {{ step.src_step }}, at = from + ahead;
{% if src.length < step.axis_length %}
    if (at >= {{ src.length }})
        return (cplx)(0);
{% endif %}
{% if src.form == "complex" or (src.form == "even_spectrum" and raw) %}
    return {{ load(src, "line.outer", "from", ahead="ahead") }};
{% elif src.form == "mirrored" %}
    if (at > {{ src.length // 2 }})
        return cconj({{ load(src, "line.outer", "%d - from" % src.length, ahead="-ahead") }});
    const cplx z = {{ load(src, "line.outer", "from", ahead="ahead") }};
    return (cplx)(z.x, at == 0 ? 0 : z.y);
{% elif src.form == "tapered_samples" %}
    if ({{ in_padding(src, "at") }})
        return (cplx)(0);
    return {{ sample(src, "line.outer", unpadded(src, "at")) }} * (TABLE(cplx, {{ p.taper }}) + from)[ahead];
{% elif src.form == "even_samples" %}
    return (cplx)({{ sample(src, "line.outer", "2 * at") }},
                  {{ sample(src, "line.outer", "2 * at + 1") }});
{% elif src.form == "odd_samples" %}
    const real a = {{ sample(src, signal_of(src), "at") }};
    const real b = !{{ has_second(src) }} ? 0 : {{ sample(src, second_signal(src), second_at) }};
    return (cplx)(a, b);
{% elif src.form == "even_spectrum" %}
    cplx a = {{ load(src, "line.outer", "from", ahead="ahead") }};
{% if src.height %}
    const count other = mirror_row(line.outer, {{ src.height }});
    cplx b = {{ load(src, "other", "%d - from" % src.length, ahead="-ahead") }};
    if (more == 0 && at == 0) { // the first and last columns count as far as they are symmetric
        a = R(0.5) * (a + cconj({{ load(src, "other", "0") }}));
        b = R(0.5) * (b + cconj({{ load(src, "line.outer", src.length) }}));
    }
{% else %}
    cplx b = {{ load(src, "line.outer", "%d - from" % src.length, ahead="-ahead") }};
    if (at == 0)
        a.y = b.y = 0; // a real signal has none, so whatever is there is ignored
{% endif %}
    return tangled{{ id }}(ALL_BUFFERS, line, nth, more, a, b);
{% else %}
{% set n = step.packed_length(src) %}
    // The first half spectrum, and then the second backwards. A line with no second repeats the first.
    const int second = {{ has_second(src) }};
    if (nth + more <= {{ n // 2 }})
        return {{ load(src, signal_of(src), "from", ahead="ahead") }};
    return {{ load(src, signal_of(src) ~ ("" if src.partner else " + second"), "line.src + second * %d + %d - nth" % (src.partner, n), ahead="-ahead") }};
{% endif %}
}

{% endif %}
{% if dst.is_spectrum %}
// Writes the spectrum that points k and -k of the packed transform give.
INLINE void untangle{{ id }}(BUFFERS, Line line, count k, cplx z, cplx mirror, cplx level)
{
    const cplx even = R(0.5) * level.x * (z + cconj(mirror));
    const cplx odd = R(0.5) * level.y * (cplx)(z.y + mirror.y, mirror.x - z.x);
{% if dst.form == "even_spectrum" %}
    const cplx turned = cmul(odd, TABLE(cplx, {{ p.real_roots }})[k]);
    {{ store(dst, "line.outer", "k", "even + turned") }};
    {{ store(dst, "line.outer", "%d - k" % dst.length, "cconj(even - turned)") }};
{% else %}
    {{ store(dst, signal_of(dst), "k", "even") }};
    if ({{ has_second(dst) }})
        {{ store(dst, second_signal(dst), "k + %d" % dst.partner, "odd") }};
{% endif %}
}
{% else %}
INLINE void put{{ id }}(BUFFERS, Line line, count nth, count more, cplx z)
{
    const count from = line.dst + nth * {{ step.dst_step }}, ahead = more * {{ step.dst_step }}, at = from + ahead;
{% if dst.length < step.axis_length %}
    if (at >= {{ dst.length }})
        return;
{% endif %}
{% if dst.form == "complex" %}
    {{ store(dst, "line.outer", "from", "z", ahead="ahead") }};
{% elif dst.form == "mirrored" %}
    // Lines at the start or in the middle of a period are their own mirrors. Later ones pad a run.
    const count phase = (ucount)line.dst % {{ dst.period }};
    if (phase > {{ dst.period // 2 }})
        return;
    if (at <= {{ dst.length // 2 }})
        {{ store(dst, "line.outer", "from", "z", ahead="ahead") }};
    else if (phase > 0 && phase < {{ (dst.period + 1) // 2 }})
        {{ store(dst, "line.outer", "%d - from" % dst.length, "cconj(z)", ahead="-ahead") }};
{% elif dst.form == "tapered_samples" %}
    if (!({{ in_padding(dst, "at") }}))
        {{ sample(dst, "line.outer", unpadded(dst, "at")) }} = cmul(z, (TABLE(cplx, {{ p.taper }}) + from)[ahead]).x;
{% elif dst.form == "even_samples" %}
    {{ sample(dst, "line.outer", "2 * at") }} = z.x;
    {{ sample(dst, "line.outer", "2 * at + 1") }} = z.y;
{% else %}
    {{ sample(dst, signal_of(dst), "at") }} = z.x;
    if ({{ has_second(dst) }})
        {{ sample(dst, second_signal(dst), "at + %d" % dst.partner) }} = z.y;
{% endif %}
}
{% endif %}
{% if src.resamples %}

{% include "fft/grid.cl" %}
{% endif %}
