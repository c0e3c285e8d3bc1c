{# Write a tile as a real transform's spectrum. Needs what cpu_write.cl does, and p.spectra. #}
{% set packed = step.packed_length(step.dst) %}
{% include "fft/cpu_spectra.cl" %}
// Points k and -k become two points of the spectrum where they lie. The last slot is for the extra.
INLINE void write{{ id }}(BUFFERS, __local cplxv *shared, const Vector *vectors)
{
    for (int v = 0; v < {{ tile.vectors }} && vectors[v].live; v++) {
        __local cplxv *points = shared + v * {{ tile.slots }};
        const cplxv level = {{ "points[%d]" % tile.level_slot if step.levelled else "splat(1)" }};
{% if p.dense %}
        #pragma unroll
{% endif %}
        for (count k = 0; k <= {{ packed // 2 }}; k++) {
            __local cplxv *low = SLOT(points, {{ slot_out }}[k]);
            __local cplxv *high = k ? SLOT(points, {{ slot_out }}[{{ packed }} - k]) : points + {{ tile.spare_slot }};
            const cplxv z = *low, mirror = k ? *high : z;
            const cplxv even = even_part(z, mirror, level.x), odd = odd_part(z, mirror, level.y);
{% if step.dst.form == "even_spectrum" %}
            const cplxv turned = mulv(odd, splat_entry(TABLE(real, {{ p.real_roots }}), k));
            *low = addv(even, turned);
            *high = conjv(subv(even, turned));
{% else %}
            *low = even;
            *high = odd;
{% endif %}
        }
    }
{% if "dst" in p.dense %}
    if (move_dst{{ id }}(ALL_BUFFERS, shared, vectors))
        return;
{% endif %}
{% if p.spectra | length > 1 %}
    // A signal with no partner gets the second spectrum too, and then the first over it.
{% endif %}
{% for number in range(p.spectra | length) | reverse %}
    write{{ id }}_{{ number }}(ALL_BUFFERS, shared, vectors);
{% endfor %}
}
