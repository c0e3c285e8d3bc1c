{# How pass `id` finds its lines, and reads and writes their points. Needs: id, step, p. #}
{% from "fft/addresses.cl" import signal_of, second_signal, has_second, sample, load, store with context %}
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
{% if digit.folded %}
    const count pair = number % {{ digit.count }} / 2;
{% set centre = digit.pivot // 2 %}
    const ucount turn = number % 2 == 0 ? {{ digit.pivot - centre }} + pair
{% if digit.pivot % 2 == 0 and digit.folded % 2 == 0 %}
                      : pair == 0 ? {{ centre + digit.folded // 2 }}
{% endif %}
                      : {{ centre + digit.folded }} - pair;
    line.src = line.dst = turn % {{ digit.folded }};
{% else %}
{% if digit.twins %}
    line.alone = number % {{ digit.count }} == {{ digit.count - 1 }};
{% endif %}
{% for field in ("src", "dst", "frequency") if digit[field] %}
    line.{{ field }} += number % {{ digit.count }} * {{ digit[field] }};
{% endfor %}
{% endif %}
    number /= {{ digit.count }};
{% endfor %}
{% if p.packed is defined and not p.packed.partner %}
    line.outer = {{ signal_of(p.packed, "number") }}{{ " + %s" % has_second(p.packed, "number") if p.second }};
{% else %}
    line.outer = number;
{% if p.packed is defined and p.second %}
    line.{{ p.side }} += line.alone ? 0 : {{ p.packed.partner }};
{% endif %}
{% endif %}
    return line;
}
{% set stored = (src.levels or dst.levels) if step.digits else 0 %}
{% if stored %}

// A last tile may count lines past the end.
INLINE cplx level{{ id }}(BUFFERS, Line line)
{
    return load_interleaved(levels, levels, (long)least(line.outer, {{ step.outer - 1 }}) * {{ stored * step.inner }} + line.inner);
}
{% endif %}
{% set second_at = "at + %d" % src.partner if src.partner else "at" %}
{% set raw = p.mirror_pitch | default(0) %}
{% if src.form == "even_spectrum" %}

// Point k + ahead of the packed transform, from the spectrum there and at its mirror.
INLINE cplx tangled{{ id }}(BUFFERS, cplx z, cplx mirror, count k, count ahead)
{
    const cplx odd = cmul(z - cconj(mirror), cconj((TABLE(cplx, {{ p.real_roots }}) + k)[ahead]));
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

// Point nth + more of a line, where `more` is a constant.
INLINE cplx fetch{{ id }}(BUFFERS, Line line, count nth, count more)
{
    const count from = line.src + nth * {{ step.src_step }}, ahead = more * {{ step.src_step }}, at = from + ahead;
{% if src.length < step.axis_length %}
    if (at >= {{ src.length }})
        return (cplx)(0);
{% endif %}
{% if src.levels and stored %}
    const cplx level = level{{ id }}(ALL_BUFFERS, line);
{% endif %}
{% if src.form == "complex" or (src.form == "even_spectrum" and raw) %}
    return {{ load(src, "line.outer", "from", ahead="ahead") }};
{% elif src.form == "doubled" %}
    const cplx z = {{ load(src, "line.outer", "from", ahead="ahead") }};
    return at ? z + z : (cplx)(z.x, 0);
{% elif src.form == "mirrored" %}
    if (at > {{ src.length // 2 }})
        return cconj({{ load(src, "line.outer", "%d - from" % src.length, ahead="-ahead") }});
    const cplx z = {{ load(src, "line.outer", "from", ahead="ahead") }};
    return (cplx)(z.x, at == 0 ? 0 : z.y);
{% elif src.form == "lone_samples" %}
    return (cplx)({{ sample(src, "line.outer", "at") }}, 0);
{% elif src.form == "even_samples" %}
    return (cplx)({{ sample(src, "line.outer", "2 * at") }},
                  {{ sample(src, "line.outer", "2 * at + 1") }});
{% elif src.form == "odd_samples" %}
    const real a = {{ sample(src, signal_of(src), "at") }};
    const real b = !{{ has_second(src) }} ? 0 : {{ sample(src, second_signal(src), second_at) }};
    return {{ "levelled((cplx)(a, b), level)" if src.levels and stored else "(cplx)(a, b)" }};
{% elif src.form == "odd_sizes" %}
    const cplx a = {{ load(src, signal_of(src), "from", ahead="ahead") }};
    const cplx b = !{{ has_second(src) }} ? (cplx)(0) : {{ load(src, second_signal(src), "from", ahead="ahead") }};
    return at ? (cplx)(SIZE_OF(a), SIZE_OF(b)) : WEIGHT_OF_ZERO * (cplx)(a.x, b.x);
{% elif src.form == "even_spectrum" %}
    cplx a = {{ load(src, "line.outer", "from", ahead="ahead") }};
    cplx b = {{ load(src, "line.outer", "%d - from" % src.length, ahead="-ahead") }};
    if (at == 0)
        a.y = b.y = 0; // a real signal has none, so whatever is there is ignored
    return tangled{{ id }}(ALL_BUFFERS, a, b, from, ahead);
{% elif raw %}
{% set n = step.packed_length(src) %}
    // The first half spectrum, and then the second backwards. A line with no second repeats the first.
    const int second = {{ has_second(src) }};
    if (nth + more <= {{ n // 2 }})
        return {{ load(src, signal_of(src), "from", ahead="ahead") }};
    return {{ load(src, signal_of(src) ~ ("" if src.partner else " + second"), "line.src + second * %d + %d - nth" % (src.partner, n), ahead="-ahead") }};
{% else %}
    const count k = least(at, {{ src.length }} - at);
    cplx a = {{ load(src, signal_of(src), "k") }};
    cplx b = !{{ has_second(src) }} ? (cplx)(0) : {{ load(src, second_signal(src), "k") }};
    if (at == 0)
        a.y = b.y = 0; // a real signal has none, so whatever is there is ignored
{% if src.levels and stored %}
    a = levelled(a, level.xx), b = levelled(b, level.yy);
{% endif %}
    return k == at ? (cplx)(a.x - b.y, a.y + b.x) : (cplx)(a.x + b.y, b.x - a.y);
{% endif %}
}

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
{% if step.untangle_only %}

INLINE cplx fetch_mirror{{ id }}(BUFFERS, Line line)
{
    line.src = line.src ? {{ src.length }} - line.src : 0;
    return fetch{{ id }}(ALL_BUFFERS, line, 0, 0);
}
{% endif %}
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
{% elif dst.form == "lone_samples" %}
    {{ sample(dst, "line.outer", "at") }} = z.x;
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
