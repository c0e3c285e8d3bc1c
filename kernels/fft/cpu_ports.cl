{# The ports of `ports.cl` again, for LANES points that lie side by side. Needs: id, step, p. #}
{% from "fft/addresses.cl" import signal_of, has_second, sample, load, store with context %}
{% set src, dst = step.src, step.dst %}
// Point by point, for edges and odd cases. Lanes take lines from `first` on if
// `across`, and otherwise points from `nth` on. Lanes past the `live` ones repeat lane 0.
OUTLINE void gather{{ id }}(BUFFERS, Lanes *z, count first, int across, count nth, int live)
{
    z->all = splat(live ? fetch{{ id }}(ALL_BUFFERS, locate{{ id }}(first), nth, 0) : (cplx)(0));
    for (int i = 1; i < live; i++)
        set_lane(z, i, fetch{{ id }}(ALL_BUFFERS, locate{{ id }}(first + (across ? i : 0)), nth + (across ? 0 : i), 0));
}

INLINE cplxv fetchv{{ id }}(BUFFERS, count first, int across, count nth, int live)
{
{% if p.reads != "scattered" %}
    const Line line = locate{{ id }}(first);
    const count at = line.src + nth * {{ step.src_step }};
{% if src.length < step.axis_length %}
    const count last = across ? locate{{ id }}(first + LANES - 1).src + nth * {{ step.src_step }} : at + LANES - 1;
    if (at >= {{ src.length }})
        return splat(0);
    if (live == LANES && last < {{ src.length }}) {
{% else %}
    if (live == LANES) {
{% endif %}
{% if src.form == "complex" %}
        return {{ load(src, "line.outer", "at", "loadv") }};
{% elif src.form == "doubled" %}
        const cplxv z = {{ load(src, "line.outer", "at", "loadv") }};
        if (at > 0)
            return addv(z, z);
{% elif src.form == "lone_samples" %}
        return (cplxv){LOAD_LANES(&{{ sample(src, "line.outer", "at") }}), (realv)(0)};
{% elif src.form == "odd_samples" %}
        const count second = {{ signal_of(src) }} + 1;
        return (cplxv){LOAD_LANES(&{{ sample(src, "second - 1", "at") }}),
                       {{ has_second(src) }} ? LOAD_LANES(&{{ sample(src, "second", "at") }}) : (realv)(0)};
{% elif src.form == "even_spectrum" %}
        cplxv a = {{ load(src, "line.outer", "at", "loadv") }};
        cplxv b = conjv(reversed({{ load(src, "line.outer", "%d - at" % (src.length - lanes + 1), "loadv") }}));
        if (at == 0)
            a.y.s0 = b.y.s0 = 0;
        const cplxv odd = mulv(subv(a, b), conjv(loadv_interleaved(TABLE(real, {{ p.real_roots }}), 0, at)));
        return addv(addv(a, b), (cplxv){-odd.y, odd.x});
{% else %}
        const count second = {{ signal_of(src) }} + 1;
        const bool mirrored = at > {{ src.length // 2 }};
        if (mirrored || at + LANES <= {{ src.rows }}) {
            const count k = mirrored ? {{ src.length - lanes + 1 }} - at : at;
            cplxv a = {{ load(src, "second - 1", "k", "loadv") }};
            cplxv b = {{ has_second(src) }} ? {{ load(src, "second", "k", "loadv") }} : splat(0);
            if (at == 0)
                a.y.s0 = b.y.s0 = 0;
            return mirrored ? reversed((cplxv){a.x + b.y, b.x - a.y}) : (cplxv){a.x - b.y, a.y + b.x};
        }
{% endif %}
    }
{% endif %}
    Lanes z;
    gather{{ id }}(ALL_BUFFERS, &z, first, across, nth, live);
    return z.all;
}

{% if step.untangle_only %}
INLINE void untanglev{{ id }}(BUFFERS, count first, int live)
{
{% if p.writes == "across" %}
    if (live == LANES) {
        const Line line = locate{{ id }}(first);
        const count k = line.src;
        const cplxv z = {{ load(src, "line.outer", "k", "loadv") }};
        cplxv mirror = reversed({{ load(src, "line.outer", "%d - (k ? k : 1)" % (src.length - lanes + 1), "loadv") }});
        if (k == 0) { // point 0 is its own mirror
{% for part in "xy" %}
            mirror.{{ part }} = (realv)(z.{{ part }}.s0{% for lane in range(lanes - 1) %}, mirror.{{ part }}.s{{ "%x" % lane }}{% endfor %});
{% endfor %}
        }
        const cplxv even = even_part(z, mirror), odd = odd_part(z, mirror);
{% if dst.form == "even_spectrum" %}
        const cplxv turned = mulv(odd, loadv_interleaved(TABLE(real, {{ p.real_roots }}), 0, k));
        {{ store(dst, "line.outer", "k", "addv(even, turned)", "storev") }};
        {{ store(dst, "line.outer", "%d - k" % (dst.length - lanes + 1), "reversed(conjv(subv(even, turned)))", "storev") }};
{% else %}
        const count second = {{ signal_of(dst) }} + 1;
        {{ store(dst, "second - 1", "k", "even", "storev") }};
        if ({{ has_second(dst) }})
            {{ store(dst, "second", "k", "odd", "storev") }};
{% endif %}
        return;
    }
{% endif %}
    for (int i = 0; i < live; i++) {
        const Line line = locate{{ id }}(first + i);
        untangle{{ id }}(ALL_BUFFERS, line, line.dst, fetch{{ id }}(ALL_BUFFERS, line, 0, 0),
                  fetch_mirror{{ id }}(ALL_BUFFERS, line));
    }
}
{% elif not dst.is_spectrum %}
OUTLINE void scatter{{ id }}(BUFFERS, const Lanes *z, count first, int across, count nth, int live)
{
    for (int i = 0; i < live; i++)
        put{{ id }}(ALL_BUFFERS, locate{{ id }}(first + (across ? i : 0)), nth + (across ? 0 : i), 0, get_lane(z, i));
}

INLINE void putv{{ id }}(BUFFERS, count first, int across, count nth, int live, cplxv z)
{
{% if p.writes != "scattered" %}
    const Line line = locate{{ id }}(first);
    const count at = line.dst + nth * {{ step.dst_step }};
{% if dst.length < step.axis_length %}
    const count last = across ? locate{{ id }}(first + LANES - 1).dst + nth * {{ step.dst_step }} : at + LANES - 1;
    if (at >= {{ dst.length }})
        return;
    if (live == LANES && last < {{ dst.length }}) {
{% else %}
    if (live == LANES) {
{% endif %}
{% if dst.form == "complex" %}
        {{ store(dst, "line.outer", "at", "z", "streamv" if p.streams else "storev") }};
{% elif dst.form == "lone_samples" %}
        STORE_LANES(&{{ sample(dst, "line.outer", "at") }}, z.x);
{% else %}
        const count second = {{ signal_of(dst) }} + 1;
        STORE_LANES(&{{ sample(dst, "second - 1", "at") }}, z.x);
        if ({{ has_second(dst) }})
            STORE_LANES(&{{ sample(dst, "second", "at") }}, z.y);
{% endif %}
        return;
    }
{% endif %}
    const Lanes spread = {z};
    scatter{{ id }}(ALL_BUFFERS, &spread, first, across, nth, live);
}
{% endif %}
