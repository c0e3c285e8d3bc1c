{# How pass `id` finds its lines, and reads and writes their points. Needs: id, step, p. #}
{% from "fft/addresses.cl" import signal_of, has_second, sample, load, store with context %}
{% set src, dst = step.src, step.dst %}
INLINE Line locate{{ id }}(ucount number)
{
    Line line = {0, 0, 0, 0, 0};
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
    line.src = line.dst = line.frequency =
        number % 2 == 0 ? pair : pair ? {{ digit.folded }} - pair : {{ 0 if digit.folded % 2 else digit.folded // 2 }};
{% else %}
{% for field in ("src", "dst", "frequency") if digit[field] %}
    line.{{ field }} += number % {{ digit.count }} * {{ digit[field] }};
{% endfor %}
{% endif %}
    number /= {{ digit.count }};
{% endfor %}
{% if p.packed is defined %}
    line.outer = {{ signal_of(p.packed, "number") }}{{ " + %s" % has_second(p.packed, "number") if p.second }};
{% else %}
    line.outer = number;
{% endif %}
    return line;
}

// Point nth + more of a line, where `more` is a constant.
INLINE cplx fetch{{ id }}(BUFFERS, Line line, count nth, count more)
{
    const count from = line.src + nth * {{ step.src_step }}, ahead = more * {{ step.src_step }}, at = from + ahead;
{% if src.length < step.axis_length %}
    if (at >= {{ src.length }})
        return (cplx)(0);
{% endif %}
{% if src.form == "complex" %}
    return {{ load(src, "line.outer", "from", ahead="ahead") }};
{% elif src.form == "doubled" %}
    const cplx z = {{ load(src, "line.outer", "from", ahead="ahead") }};
    return at ? z + z : (cplx)(z.x, 0);
{% elif src.form == "lone_samples" %}
    return (cplx)({{ sample(src, "line.outer", "at") }}, 0);
{% elif src.form == "even_samples" %}
    return (cplx)({{ sample(src, "line.outer", "2 * at") }},
                  {{ sample(src, "line.outer", "2 * at + 1") }});
{% elif src.form == "odd_samples" %}
    const count second = {{ signal_of(src) }} + 1;
    return (cplx)({{ sample(src, "second - 1", "at") }},
                  !{{ has_second(src) }} ? 0 : {{ sample(src, "second", "at") }});
{% elif src.form == "even_spectrum" %}
    cplx a = {{ load(src, "line.outer", "from", ahead="ahead") }};
    cplx b = cconj({{ load(src, "line.outer", "%d - from" % src.length, ahead="-ahead") }});
    if (at == 0)
        a.y = b.y = 0; // a real signal has none, so whatever is there is ignored
    const cplx odd = cmul(a - b, cconj((TABLE(cplx, {{ p.real_roots }}) + from)[ahead]));
    return a + b + (cplx)(-odd.y, odd.x);
{% else %}
    const count second = {{ signal_of(src) }} + 1, k = least(at, {{ src.length }} - at);
    cplx a = {{ load(src, "second - 1", "k") }};
    cplx b = !{{ has_second(src) }} ? (cplx)(0) : {{ load(src, "second", "k") }};
    if (at == 0)
        a.y = b.y = 0; // a real signal has none, so whatever is there is ignored
    return k == at ? (cplx)(a.x - b.y, a.y + b.x) : (cplx)(a.x + b.y, b.x - a.y);
{% endif %}
}

{% if dst.is_spectrum %}
// Writes the spectrum that points k and -k of the packed transform give.
INLINE void untangle{{ id }}(BUFFERS, Line line, count k, cplx z, cplx mirror)
{
    const cplx even = R(0.5) * (z + cconj(mirror));
    const cplx odd = R(0.5) * (cplx)(z.y + mirror.y, mirror.x - z.x);
{% if dst.form == "even_spectrum" %}
    const cplx turned = cmul(odd, TABLE(cplx, {{ p.real_roots }})[k]);
    {{ store(dst, "line.outer", "k", "even + turned") }};
    {{ store(dst, "line.outer", "%d - k" % dst.length, "cconj(even - turned)") }};
{% else %}
    const count second = {{ signal_of(dst) }} + 1;
    {{ store(dst, "second - 1", "k", "even") }};
    if ({{ has_second(dst) }})
        {{ store(dst, "second", "k", "odd") }};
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
{% elif dst.form == "lone_samples" %}
    {{ sample(dst, "line.outer", "at") }} = z.x;
{% elif dst.form == "even_samples" %}
    {{ sample(dst, "line.outer", "2 * at") }} = z.x;
    {{ sample(dst, "line.outer", "2 * at + 1") }} = z.y;
{% else %}
    const count second = {{ signal_of(dst) }} + 1;
    {{ sample(dst, "second - 1", "at") }} = z.x;
    if ({{ has_second(dst) }})
        {{ sample(dst, "second", "at") }} = z.y;
{% endif %}
}
{% endif %}
