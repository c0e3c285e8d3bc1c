{# How pass `id` finds its lines, and reads and writes their points. Needs: id, step, p. #}
{% from "fft/addresses.cl" import sample, load, store with context %}
{% set src, dst = step.src, step.dst %}
INLINE Line locate{{ id }}(ucount number)
{
    Line line = {0, 0, 0, 0, 0};
{% if step.inner > 1 %}
    line.inner = number % {{ step.inner }};
    number /= {{ step.inner }};
{% endif %}
{% for digit in step.digits | reverse if digit.count > 1 %}
{% for field in ("src", "dst", "frequency") if digit[field] %}
    line.{{ field }} += number % {{ digit.count }} * {{ digit[field] }};
{% endfor %}
    number /= {{ digit.count }};
{% endfor %}
    line.outer = number;
    return line;
}

INLINE cplx fetch{{ id }}(BUFFERS, Line line, count nth)
{
    const count at = line.src + nth * {{ step.src_step }};
{% if src.length < step.axis_length %}
    if (at >= {{ src.length }})
        return (cplx)(0);
{% endif %}
{% if src.form == "complex" %}
    return {{ load(src, "line.outer", "at") }};
{% elif src.form == "even_samples" %}
    return (cplx)({{ sample(src, "line.outer", "2 * at") }},
                  {{ sample(src, "line.outer", "2 * at + 1") }});
{% elif src.form == "odd_samples" %}
    const count second = 2 * line.outer + 1;
    return (cplx)({{ sample(src, "second - 1", "at") }},
                  {{ "second == %d ? 0 : " % src.signals if src.signals % 2 }}{{ sample(src, "second", "at") }});
{% elif src.form == "even_spectrum" %}
    cplx a = {{ load(src, "line.outer", "at") }};
    cplx b = cconj({{ load(src, "line.outer", "%d - at" % src.length) }});
    if (at == 0)
        a.y = b.y = 0; // a real signal has none, so whatever is there is ignored
    const cplx odd = cmul(a - b, cconj(TABLE(cplx, {{ p.real_roots }})[at]));
    return a + b + (cplx)(-odd.y, odd.x);
{% else %}
    const count second = 2 * line.outer + 1, k = min(at, {{ src.length }} - at);
    cplx a = {{ load(src, "second - 1", "k") }};
    cplx b = {{ "second == %d ? (cplx)(0) : " % src.signals if src.signals % 2 }}{{ load(src, "second", "k") }};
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
    const count second = 2 * line.outer + 1;
    {{ store(dst, "second - 1", "k", "even") }};
    if (second < {{ dst.signals }})
        {{ store(dst, "second", "k", "odd") }};
{% endif %}
}
{% if step.untangle_only %}

INLINE cplx fetch_mirror{{ id }}(BUFFERS, Line line)
{
    line.src = line.src ? {{ src.length }} - line.src : 0;
    return fetch{{ id }}(ALL_BUFFERS, line, 0);
}
{% endif %}
{% else %}
INLINE void put{{ id }}(BUFFERS, Line line, count nth, cplx z)
{
    const count at = line.dst + nth * {{ step.dst_step }};
{% if dst.length < step.axis_length %}
    if (at >= {{ dst.length }})
        return;
{% endif %}
{% if dst.form == "complex" %}
    {{ store(dst, "line.outer", "at", "z") }};
{% elif dst.form == "even_samples" %}
    {{ sample(dst, "line.outer", "2 * at") }} = z.x;
    {{ sample(dst, "line.outer", "2 * at + 1") }} = z.y;
{% else %}
    const count second = 2 * line.outer + 1;
    {{ sample(dst, "second - 1", "at") }} = z.x;
    if (second < {{ dst.signals }})
        {{ sample(dst, "second", "at") }} = z.y;
{% endif %}
}
{% endif %}
