{# Prefetches one lane of a vector of columns. Needs: id, step, p, side. #}
{% from "fft/addresses.cl" import pointers, element, sample, signal_of, second_signal, unpadded with context %}
{% set port = step[side] %}
INLINE void prefetch_{{ side }}{{ id }}(BUFFERS, Line line, count nth, int lane, bool soon)
{
    count at = line.{{ side }} + nth * {{ step[side ~ "_step"] }};
    {{ "line.inner" if step.inner > 1 else "at" }} += {{ "2 * " if step.inner == 1 and port.form == "odd_samples" }}lane;
{% if port.form == "even_samples" %}
    PREFETCH(&{{ sample(port, "line.outer", "2 * at") }}, soon);
    PREFETCH(&{{ sample(port, "line.outer", "2 * at + 1") }}, soon);
{% elif port.form == "tapered_samples" %}
    PREFETCH(TABLE(cplx, {{ p.taper }}) + at, soon);
    at = {{ unpadded(port, "at") }};
    PREFETCH(&{{ sample(port, "line.outer", "at") }}, soon);
{% if port.layout in ("planar", "blocked") and step.inner == 1 %}
    PREFETCH(&{{ sample(port, "line.outer", "at ^ 1") }}, soon);
{% endif %}
{% elif port.form == "odd_samples" %}
    PREFETCH(&{{ sample(port, signal_of(port), "at") }}, soon);
{% if port.planes == 2 or step.inner > 1 %}
    PREFETCH(&{{ sample(port, second_signal(port), "at + %d" % port.partner) }}, soon);
{% endif %}
{% else %}
{% set mirror = "%d - at" % port.length %}
{% for k in (["least(at, %s)" % mirror] if port.form == "mirrored" else ["at", mirror]) %}
{% for part in range(port.planes) %}
    PREFETCH(part_{{ port.layout }}({{ pointers(port) }}, {{ element(port, "line.outer", k) }}, {{ part }}), soon);
{% endfor %}
{% endfor %}
{% endif %}
}
