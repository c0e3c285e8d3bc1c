{# Packs the half spectra that `stage` holds. Each point meets its mirror in local memory, unless one
   item has both. #}
{% from "fft/gpu_loops.cl" import butterflies_of, each_point with context %}
{% set packed = step.packed_length(step.src) %}

    // Tangle
{% if stage.count > 1 %}
{% if p.first > 0 and not step.levelled %}
    BARRIER(CLK_LOCAL_MEM_FENCE);
{% endif %}
{% call butterflies_of(stage) %}
{{ each_point(stage) }}
            if (j + k * {{ stage.count }} < {{ packed }})
                (shared + row * {{ p.mirror_pitch }} + j)[k * {{ stage.count }}] = z[k];
{% endcall %}
    BARRIER(CLK_LOCAL_MEM_FENCE);
{% endif %}
{% call butterflies_of(stage) %}
{% if stage.count > 1 %}
        __local const cplx *mirrors = shared + row * {{ p.mirror_pitch }} + {{ packed }} - j;
{% else %}
        cplx own[{{ packed }}];
        const cplx *mirrors = own + {{ packed }};
{{ each_point(stage) }}
            own[k] = z[k];
{% endif %}
{{ each_point(stage) }} {
            const uint at = j + k * {{ stage.count }};
{% if step.src.form == "even_spectrum" %}
            if (at == 0)
                z[k] = (cplx)(z[k].x + z[k].y, z[k].x - z[k].y);
{% endif %}
            if (at == 0 || at >= {{ packed }})
                continue;
            const cplx mirror = mirrors[-k * {{ stage.count }}];
{% if step.src.form == "even_spectrum" %}
            z[k] = tangled{{ id }}(ALL_BUFFERS, locate{{ id }}(first), j, k * {{ stage.count }}, z[k], mirror);
{% else %}
            const cplx both = (cplx)(z[k].x - mirror.y, z[k].y + mirror.x);
            z[k] = at <= {{ packed // 2 }} ? both : both.yx;
{% endif %}
        }
{% endcall %}
