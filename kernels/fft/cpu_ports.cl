{# The ports of `ports.cl` again, for LANES points that lie side by side. Needs: id, step, p. #}
{% from "fft/addresses.cl" import signal_of, second_signal, has_second, sample, load, store with context %}
{% set src, dst = step.src, step.dst %}
{% set stored = src.levels and step.digits %}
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
{% if p.reads != "scattered" and not (src.form == "odd_spectrum" and step.packed_length(src)) %}
    const Line line = locate{{ id }}(first);
    const count at = line.src + nth * {{ step.src_step }};
{% if stored %}
    const cplxv level = splat(level{{ id }}(ALL_BUFFERS, line));
{% endif %}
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
{% elif src.form == "mirrored" %}
        if (at > {{ src.length // 2 }})
            return conjv(reversed({{ load(src, "line.outer", "%d - at" % (src.length - lanes + 1), "loadv") }}));
        if (at > 0 && at + LANES <= {{ src.rows }})
            return {{ load(src, "line.outer", "at", "loadv") }};
{% elif src.form == "even_samples" %}
        return (cplxv){LOAD_LANES(&{{ sample(src, "line.outer", "2 * at") }}),
                       LOAD_LANES(&{{ sample(src, "line.outer", "2 * at + 1") }})};
{% elif src.partner and step.inner == 1 %}
        if (!locate{{ id }}(first + LANES - 1).alone)
            return loadv_interleaved(&{{ sample(src, "line.outer", "at") }}, 0, 0);
{% elif src.form == "odd_samples" %}
        const cplxv z = {LOAD_LANES(&{{ sample(src, signal_of(src), "at") }}),
                         {{ has_second(src) }} ? LOAD_LANES(&{{ sample(src, second_signal(src), "at + %d" % src.partner) }}) : (realv)(0)};
        return {{ "levelledv(z, level.x, level.y)" if stored else "z" }};
{% elif src.form == "odd_sizes" %}
        const cplxv a = {{ load(src, signal_of(src), "at", "loadv") }};
        const cplxv b = {{ has_second(src) }} ? {{ load(src, second_signal(src), "at", "loadv") }} : splat(0);
        if (at > 0)
            return (cplxv){SIZE_OF(a), SIZE_OF(b)};
{% elif src.form == "even_spectrum" %}
        cplxv a = {{ load(src, "line.outer", "at", "loadv") }};
        cplxv b = conjv(reversed({{ load(src, "line.outer", "%d - at" % (src.length - lanes + 1), "loadv") }}));
        if (at == 0)
            a.y.s0 = b.y.s0 = 0;
        const cplxv odd = mulv(subv(a, b), conjv(loadv_interleaved(TABLE(real, {{ p.real_roots }}), 0, at)));
        return addv(addv(a, b), (cplxv){-odd.y, odd.x});
{% else %}
        const bool mirrored = at > {{ src.length // 2 }};
        if (mirrored || at + LANES <= {{ src.rows }}) {
            const count k = mirrored ? {{ src.length - lanes + 1 }} - at : at;
            cplxv a = {{ load(src, signal_of(src), "k", "loadv") }};
            cplxv b = {{ has_second(src) }} ? {{ load(src, second_signal(src), "k", "loadv") }} : splat(0);
            if (at == 0)
                a.y.s0 = b.y.s0 = 0;
{% if stored %}
            a = levelledv(a, level.x, level.x), b = levelledv(b, level.y, level.y);
{% endif %}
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
{% set level = "level%s(ALL_BUFFERS, line)" % id if dst.levels else "1" %}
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
        const cplxv level = splat({{ level }});
        const cplxv even = even_part(z, mirror, level.x), odd = odd_part(z, mirror, level.y);
{% if dst.form == "even_spectrum" %}
        const cplxv turned = mulv(odd, loadv_interleaved(TABLE(real, {{ p.real_roots }}), 0, k));
        {{ store(dst, "line.outer", "k", "addv(even, turned)", "storev") }};
        {{ store(dst, "line.outer", "%d - k" % (dst.length - lanes + 1), "reversed(conjv(subv(even, turned)))", "storev") }};
{% else %}
        {{ store(dst, signal_of(dst), "k", "even", "storev") }};
        if ({{ has_second(dst) }})
            {{ store(dst, second_signal(dst), "k", "odd", "storev") }};
{% endif %}
        return;
    }
{% endif %}
    for (int i = 0; i < live; i++) {
        const Line line = locate{{ id }}(first + i);
        untangle{{ id }}(ALL_BUFFERS, line, line.dst, fetch{{ id }}(ALL_BUFFERS, line, 0, 0),
                  fetch_mirror{{ id }}(ALL_BUFFERS, line), {{ level }});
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
{% elif dst.form == "mirrored" %}
    const count phase = (ucount)line.dst % {{ dst.period }};
    if (live == LANES && phase + LANES <= {{ dst.period // 2 + 1 }} && (phase > 0 || at <= {{ dst.length // 2 }})) {
{% elif dst.partner and step.inner == 1 %}
    if (live == LANES && !locate{{ id }}(first + LANES - 1).alone) {
{% else %}
    if (live == LANES) {
{% endif %}
{% if dst.form == "complex" %}
        {{ store(dst, "line.outer", "at", "z", "streamv" if p.streams else "storev") }};
{% elif dst.form == "lone_samples" %}
        STORE_LANES(&{{ sample(dst, "line.outer", "at") }}, z.x);
{% elif dst.form == "mirrored" %}
        if (at > {{ dst.length // 2 }})
            {{ store(dst, "line.outer", "%d - at" % (dst.length - lanes + 1), "conjv(reversed(z))", "storev") }};
        else
            {{ store(dst, "line.outer", "at", "z", "storev") }};
{% elif dst.form == "even_samples" %}
        STORE_LANES(&{{ sample(dst, "line.outer", "2 * at") }}, z.x);
        STORE_LANES(&{{ sample(dst, "line.outer", "2 * at + 1") }}, z.y);
{% elif dst.partner and step.inner == 1 %}
        storev_interleaved(&{{ sample(dst, "line.outer", "at") }}, 0, 0, z);
{% else %}
        STORE_LANES(&{{ sample(dst, signal_of(dst), "at") }}, z.x);
        if ({{ has_second(dst) }})
            STORE_LANES(&{{ sample(dst, second_signal(dst), "at + %d" % dst.partner) }}, z.y);
{% endif %}
        return;
    }
{% endif %}
    const Lanes spread = {z};
    scatter{{ id }}(ALL_BUFFERS, &spread, first, across, nth, live);
}
{% endif %}
