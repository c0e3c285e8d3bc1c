{# Read half spectra into a tile, and pack them. Needs what cpu_read.cl does, and p.spectra. #}
{% set packed = step.packed_length(step.src) %}
{% include "fft/cpu_spectra.cl" %}
// Frequency k lies in the slot of point k, and what it is packed with in that of point -k.
INLINE void read{{ id }}(BUFFERS, __local cplxv *shared, const Vector *vectors)
{
    if ({{ "!move_src%d(ALL_BUFFERS, shared, vectors)" % id if "src" in p.dense else "true" }}) {
{% for spectrum in p.spectra %}
        read{{ id }}_{{ loop.index0 }}(ALL_BUFFERS, shared, vectors);
{% endfor %}
    }
    for (int v = 0; v < {{ tile.vectors }} && vectors[v].live; v++) {
        __local cplxv *points = shared + v * {{ tile.slots }};
        // Imaginary parts that a real signal's spectrum cannot have are ignored.
        const realv extra = points[{{ tile.spare_slot }}].x;
{% if step.src.form == "even_spectrum" %}
        points[0] = (cplxv){points[0].x + extra, points[0].x - extra};
{% else %}
        points[0].y = extra;
{% endif %}
{% if step.levelled %}
        const cplxv level = points[{{ tile.level_slot }}] = levels_of(norms{{ id }}(ALL_BUFFERS, points));
        points[0] = levelledv(points[0], level.x, level.y);
{% endif %}
        points[0] = {{ incoming }}(points[0]);
{% if p.dense %}
        #pragma unroll
{% endif %}
        for (count k = 1; k <= {{ packed // 2 }}; k++) {
            __local cplxv *low = SLOT(points, {{ slot_in }}[k]), *high = SLOT(points, {{ slot_in }}[{{ packed }} - k]);
{% if step.src.form == "even_spectrum" %}
            const cplxv a = addv(*low, conjv(*high));
            const cplxv b = mulv(subv(*low, conjv(*high)), conjv(splat_entry(TABLE(real, {{ p.real_roots }}), k)));
{% elif step.levelled %}
            const cplxv a = levelledv(*low, level.x, level.x), b = levelledv(*high, level.y, level.y);
{% else %}
            const cplxv a = *low, b = *high;
{% endif %}
            *low = {{ incoming }}((cplxv){a.x - b.y, a.y + b.x});
            *high = {{ incoming }}((cplxv){a.x + b.y, b.x - a.y});
        }
{% if packed < n %}
        for (count k = {{ packed }}; k < {{ n }}; k++)
            *SLOT(points, {{ slot_in }}[k]) = splat(0);
{% endif %}
    }
}
