{# Write a tile as a real transform's spectrum. Needs what cpu_write.cl does, and p.spectra. #}
{% set packed = step.dst.length %}
{% for spectrum in p.spectra %}
{% set name = "%s_%d" % (id, loop.index0) %}
{% with id=name, p=spectrum, step=spectrum.step, n=spectrum.step.length, slot_out="TABLE(uint, %d)" % spectrum.slots %}
{% include "fft/ports.cl" %}

{% include "fft/cpu_ports.cl" %}

{% include "fft/cpu_write.cl" %}
{% endwith %}

{% endfor %}
// Points k and -k become two points of the spectrum where they lie. The last slot is for the extra.
INLINE void write{{ id }}(BUFFERS, __local cplxv *shared, const Vector *vectors)
{
    for (count k = 0; k <= {{ packed // 2 }}; k++) {
        __local cplxv *low = SLOT(shared, {{ slot_out }}[k]);
        __local cplxv *high = k ? SLOT(shared, {{ slot_out }}[{{ packed }} - k]) : shared + {{ tile.slots - 1 }};
        const cplxv z = *low, mirror = k ? *high : z;
        const cplxv even = even_part(z, mirror), odd = odd_part(z, mirror);
{% if step.dst.form == "even_spectrum" %}
        const cplxv turned = mulv(odd, splat_entry(TABLE(real, {{ p.real_roots }}), k));
        *low = addv(even, turned);
        *high = conjv(subv(even, turned));
{% else %}
        *low = even;
        *high = odd;
{% endif %}
    }
{% if p.spectra | length > 1 %}
    // A signal with no partner gets the second spectrum too, and then the first over it.
{% endif %}
{% for number in range(p.spectra | length) | reverse %}
    write{{ id }}_{{ number }}(ALL_BUFFERS, shared, vectors);
{% endfor %}
}
