{# Moves a tile with a whole image in each lane: see `clbench/fft/_cpu_narrow.py`. Needs what cpu_read.cl and cpu_write.cl do, and side. #}
{% set verb, mover = "read" if side == "src" else "write", p.images[side] %}
{% set name, order = "%s_%s" % (id, side), "TABLE(uint, %d)" % mover.slots %}
{% with id=name, p=mover, step=mover.step, n=mover.step.length, tile={"vectors": 1, "slots": 0}, slot_in=order, slot_out=order %}
{% include "fft/ports.cl" %}

{% include "fft/cpu_ports.cl" %}

{% if p.dense %}
{% include "fft/cpu_dense.cl" %}

{% endif %}
{% include "fft/cpu_%s.cl" % verb %}
{% endwith %}

INLINE void {{ verb }}{{ id }}(BUFFERS, __local cplxv *shared, const Vector *vectors)
{
    const Vector images = {vectors[0].first / {{ step.inner }}, vectors[0].live};
    {{ verb }}{{ name }}(ALL_BUFFERS, shared, &images);
}
