{# Finds the levels of a tile's lines, and divides by them. `stage` has the points. #}
{% from "fft/gpu_loops.cl" import butterflies_of with context %}
{% set packed = step.src.length %}
{% set live = [stage.radix, (packed + stage.count - 1) // stage.count] | min %}

{# Butterfly j of a line has found `found`. The line's last one finishes. #}
{% macro keep(joining) %}
        norms[row * {{ p.norms.pitch }} + j] = {{ "levels_of(found)" if joining.count == 1 else "found" }};
{% endmacro %}

    // Levels
    __local cplx *norms = shared + {{ p.norms.start }};
{% call butterflies_of(stage) %}
{% if p.mirror_pitch %}
        const cplx found = spectrum_norms(z, {{ live }}, j, {{ stage.count }}, {{ packed // 2 }});
{% else %}
        const cplx found = norms_of(z, {{ live }});
{% endif %}
{{ keep(stage) }}
{%- endcall %}
{% for joining in p.norms.stages %}
{% set values = stage.count if loop.first else loop.previtem.count %}
    BARRIER(CLK_LOCAL_MEM_FENCE);
{% call butterflies_of(joining, holds=false) %}
        const cplx found = joined_norms(norms + row * {{ p.norms.pitch }}, {{ joining.radix }}, j, {{ joining.count }}, {{ values }});
{{ keep(joining) }}
{%- endcall %}
{% endfor %}
{% if p.norms.stages %}
    BARRIER(CLK_LOCAL_MEM_FENCE);
{% endif %}
{% call butterflies_of(stage) %}
        const cplx level = norms[row * {{ p.norms.pitch }}];
        #pragma unroll
        for (int k = 0; k < {{ live }}; k++) {
{% if p.mirror_pitch %}
            const uint at = j + k * {{ stage.count }};
            const cplx by = at == 0 ? level : at <= {{ packed // 2 }} ? level.xx : level.yy;
{% else %}
            const cplx by = level;
{% endif %}
            z[k] = levelled(z[k], by);
        }
{% endcall %}
