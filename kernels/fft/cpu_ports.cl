{# The ports of `ports.cl` again, for LANES points that lie side by side. Needs: id, step, p, span, backwards. #}
{% from "fft/addresses.cl" import pointers, element, signal_of, second_signal, has_second, sample, in_padding, unpadded, load, store with context %}
{% set src, dst = step.src, step.dst %}

{% macro entries(table, position) -%}
{{ "loadv_interleaved(TABLE(real, %d), 0, %s)" % (table, position) if span else "splat_entry(TABLE(real, %d), %s)" % (table, position) }}
{%- endmacro %}

{% macro clear_of_padding(port) -%}
at + {{ span }} < {{ (port.gridded + 1) // 2 }} || at >= {{ port.length - port.gridded // 2 }}
{%- endmacro %}

{# Loads a sample for each lane, or stores `value`. #}
{% macro samples(port, signal, position, value="") -%}
{% set in_a_row = span and not port.partner -%}
{% if port.layout == "real" or (port.layout == "interleaved" and in_a_row) -%}
{{ "STORE" if value else "LOAD" }}_LANES(&{{ sample(port, signal, position) }}{{ ", " ~ value if value }})
{%- else -%}
{{ "store" if value else "load" }}_{{ "run" if in_a_row else "parts" }}({{ pointers(port) }}, {{ element(port, signal, "(%s) >> 1" % position) }}, ({{ position }}) & 1{{ ", " ~ value if value }})
{%- endif %}
{%- endmacro %}

{# Idle lanes may read what follows in the array, where nothing writes them out. #}
{% set overreads = src.form == "complex" and src.length >= step.axis_length and p.side is not defined and p.writes == "across" and not dst.is_spectrum %}

{# Whether every lane has a line, and the port treats them all alike. #}
{% macro is_whole(port, side) -%}
{% if side == "src" and overreads -%}
live == LANES || {{ element(port, "line.outer", "at") }} <= {{ step.extent(port) - lanes }}L
{%- else -%}
live == LANES
{%- endif %}
{%- if port.length < step.axis_length %} && (across ? locate{{ id }}(first + LANES - 1).{{ side }} + nth * {{ step[side ~ "_step"] }} : at + LANES - 1) < {{ port.length }}{% endif %}
{%- if port.form != "complex" and not span and step.inner % lanes %} && line.inner <= {{ step.inner - lanes }}{% endif %}
{%- if port.partner and span %} && !locate{{ id }}(first + LANES - 1).alone{% endif %}
{%- endmacro %}
{% for side in ("src", "dst") if (side == "src" and p.look_ahead) or p.prefetch | selectattr("side", "eq", side) | rejectattr("pitch") | list %}
{% include "fft/cpu_prefetch.cl" %}

{% endfor %}
{% if p.reads != "scattered" and not (step.untangle_only or (src.is_spectrum and step.packed_length(src))) %}
// Point by point, for edges and odd cases. Lanes take lines from `first` on if
// `across`, and otherwise points from `nth` on. Lanes past the `live` ones repeat lane 0.
OUTLINE void gather{{ id }}(BUFFERS, Lanes *z, count first, int across, count nth, int live)
{
    z->all = splat(0);
    for (int i = 0; i < live; i++) {
        const cplx point = fetch{{ id }}(ALL_BUFFERS, locate{{ id }}(first + (across ? i : 0)), nth + (across ? 0 : i), 0);
        if (i == 0)
            z->all = splat(point);
        set_lane(z, i, point);
    }
}

INLINE cplxv fetchv{{ id }}(BUFFERS, count first, int across, count nth, int live)
{
    const Line line = locate{{ id }}(first);
    const count at = line.src + nth * {{ step.src_step }};
{% if src.length < step.axis_length %}
    if (at >= {{ src.length }})
        return splat(0);
{% endif %}
    if ({{ is_whole(src, "src") }}) {
{% if src.form == "complex" %}
        return {{ load(src, "line.outer", "at", "loadv") }};
{% elif src.form == "mirrored" %}
        if (at > {{ src.length // 2 }})
            return conjv({{ backwards }}({{ load(src, "line.outer", "%d - at" % (src.length - span), "loadv") }}));
        if (at > 0 && at + {{ span }} < {{ src.rows }})
            return {{ load(src, "line.outer", "at", "loadv") }};
{% elif src.form == "tapered_samples" %}
        if ({{ in_padding(src, "at") }} && {{ in_padding(src, "at + %d" % span) }})
            return splat(0);
        if ({{ clear_of_padding(src) }})
            return scaledv({{ samples(src, "line.outer", unpadded(src, "at")) }}, {{ entries(p.taper, "at") }});
{% elif src.form == "even_samples" %}
        return (cplxv){ {{ samples(src, "line.outer", "2 * at") }}, {{ samples(src, "line.outer", "2 * at + 1") }} };
{% elif src.form == "odd_samples" and span and src.planes == 1 %}
        return loadv_interleaved(&{{ sample(src, "line.outer", "at") }}, 0, 0);
{% elif src.form == "odd_samples" %}
        return (cplxv){ {{ samples(src, signal_of(src), "at") }},
                        {{ has_second(src) }} ? {{ samples(src, second_signal(src), "at + %d" % src.partner) }} : (realv)(0) };
{% else %}
        const cplxv a = {{ load(src, "line.outer", "at", "loadv") }};
        const cplxv b = conjv({{ backwards }}({{ load(src, "mirror_row(line.outer, %d)" % src.height if src.height else "line.outer", "%d - at" % (src.length - span), "loadv") }}));
{% if step.digits %}
        const cplxv root = mulv(splat_entry(TABLE(real, {{ p.real_roots }}), nth), {{ entries(p.line_roots, "line.src") }});
{% else %}
        const cplxv root = {{ entries(p.real_roots, "at") }};
{% endif %}
        const cplxv odd = mulv(subv(a, b), conjv(root));
        cplxv z = addv(addv(a, b), (cplxv){-odd.y, odd.x});
{% if span %}
        if (at == 0) {
            const cplx zero = fetch{{ id }}(ALL_BUFFERS, line, 0, 0);
            z.x.s0 = zero.x, z.y.s0 = zero.y;
        }
        return z;
{% else %}
        if (at > 0)
            return z;
{% endif %}
{% endif %}
    }
    Lanes z;
    gather{{ id }}(ALL_BUFFERS, &z, first, across, nth, live);
    return z.all;
}

{% endif %}
{% if step.untangle_only %}
INLINE void combine{{ id }}(BUFFERS, count first, int live)
{
{% if p.writes == "across" %}
    const Line line = locate{{ id }}(first);
    const count at = line.src;
    if ({{ is_whole(dst, "dst") }} && at > 0) {
        const cplxv z = {{ load(src, "line.outer", "at", "loadv") }};
        const cplxv mirror = {{ backwards }}({{ load(src, "line.outer", "%d - at" % (src.length - span), "loadv") }});
        const cplxv even = even_part(z, mirror, 1), turned = mulv(odd_part(z, mirror, 1), {{ entries(p.real_roots, "at") }});
        {{ store(dst, "line.outer", "at", "addv(even, turned)", "storev") }};
        {{ store(dst, "line.outer", "%d - at" % (dst.length - span), backwards ~ "(conjv(subv(even, turned)))", "storev") }};
        return;
    }
{% endif %}
    for (int i = 0; i < live; i++) {
        const Line line = locate{{ id }}(first + i);
        const cplx mirror = {{ load(src, "line.outer", "line.src ? %d - line.src : 0" % src.length) }};
        untangle{{ id }}(ALL_BUFFERS, line, line.dst, fetch{{ id }}(ALL_BUFFERS, line, 0, 0), mirror, 1);
    }
}
{% elif p.writes != "scattered" and not dst.is_spectrum %}
{% set plain = dst.form == "complex" and dst.length >= step.axis_length %}
{% if not plain %}
OUTLINE void scatter{{ id }}(BUFFERS, const Lanes *z, count first, int across, count nth, int live)
{
    for (int i = 0; i < live; i++)
        put{{ id }}(ALL_BUFFERS, locate{{ id }}(first + (across ? i : 0)), nth + (across ? 0 : i), 0, get_lane(z, i));
}

{% endif %}
INLINE void putv{{ id }}(BUFFERS, count first, int across, count nth, int live, cplxv z)
{
    const Line line = locate{{ id }}(first);
    const count at = line.dst + nth * {{ step.dst_step }};
{% if dst.length < step.axis_length %}
    if (at >= {{ dst.length }})
        return;
{% endif %}
{% if dst.form == "mirrored" %}
    const count phase = (ucount)line.dst % {{ dst.period }};
    const bool alike = phase + {{ span }} <= {{ dst.period // 2 }} && (phase > 0 || at <= {{ dst.length // 2 }});
{% elif dst.form == "tapered_samples" %}
    if (live == LANES && {{ in_padding(dst, "at") }} && {{ in_padding(dst, "at + LANES - 1") }})
        return;
    const bool alike = {{ clear_of_padding(dst) }};
{% endif %}
    if ({{ is_whole(dst, "dst") }}{{ " && alike" if dst.form in ("mirrored", "tapered_samples") }}) {
{% if dst.form == "complex" %}
        {{ store(dst, "line.outer", "at", "z", "streamv" if p.streams and dst.layout == "interleaved" else "storev") }};
{% elif dst.form == "mirrored" %}
        if (at > {{ dst.length // 2 }})
            {{ store(dst, "line.outer", "%d - at" % (dst.length - span), "conjv(%s(z))" % backwards, "storev") }};
        else
            {{ store(dst, "line.outer", "at", "z", "storev") }};
{% elif dst.form == "tapered_samples" %}
        {{ samples(dst, "line.outer", unpadded(dst, "at"), "mulv(z, %s).x" % entries(p.taper, "at")) }};
{% elif dst.form == "even_samples" %}
        {{ samples(dst, "line.outer", "2 * at", "z.x") }};
        {{ samples(dst, "line.outer", "2 * at + 1", "z.y") }};
{% elif span and dst.planes == 1 %}
        storev_interleaved(&{{ sample(dst, "line.outer", "at") }}, 0, 0, z);
{% else %}
        {{ samples(dst, signal_of(dst), "at", "z.x") }};
        if ({{ has_second(dst) }})
            {{ samples(dst, second_signal(dst), "at + %d" % dst.partner, "z.y") }};
{% endif %}
        return;
    }
    const Lanes spread = {z};
{% if plain %}
    for (int lane = 0; lane < live; lane++)
        store_{{ dst.layout }}({{ pointers(dst) }}, {{ element(dst, "line.outer", "at") }} + lane, get_lane(&spread, lane));
{% else %}
    scatter{{ id }}(ALL_BUFFERS, &spread, first, across, nth, live);
{% endif %}
}
{% endif %}
