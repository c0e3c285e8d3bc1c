{# Reading or writing for each row of p.spectra, as `read0_0`, `read0_1` or `write0_0`, and so on. #}
{% for spectrum in p.spectra %}
{% set name, order = "%s_%d" % (id, loop.index0), "TABLE(uint, %d)" % spectrum.slots %}
{% with id=name, p=spectrum, step=spectrum.step, n=spectrum.step.length, slot_in=order, slot_out=order, incoming="" %}
{% include "fft/ports.cl" %}

{% include "fft/cpu_ports.cl" %}

{% include "fft/cpu_read.cl" if p.side == "src" else "fft/cpu_write.cl" %}
{% endwith %}

{% endfor %}
