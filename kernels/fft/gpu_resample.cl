{# One work-group's share of a pass that interpolates. Needs: id, step, p, group. #}
{% from "fft/gpu_loops.cl" import butterflies_of with context %}
{% set siblings = step.siblings %}
INLINE void pass{{ id }}(BUFFERS, __local cplx *shared, count first, count end,
                  volatile __global uint *vacated)
{
    const uint item = get_local_id(0) % {{ group }};
{% call butterflies_of(p.stages[0], "if it exists", holds=false) %}
        const Stencil{{ id }} stencil = stencil{{ id }}(line.src);
        Line one = line;
        if (stencil.inside && line.outer < {{ step.src.signals // siblings }}) {
            cplx z[{{ siblings }}];
            #pragma unroll
            for (int k = 0; k < {{ siblings }}; k++) {
                one.outer = line.outer * {{ siblings }} + k;
                z[k] = resampled{{ id }}(ALL_BUFFERS, one, &stencil);
            }
            #pragma unroll
            for (int k = 0; k < {{ siblings }}; k++) {
                one.outer = line.outer * {{ siblings }} + k;
                put{{ id }}(ALL_BUFFERS, one, 0, 0, z[k]);
            }
        } else {
            resample{{ id }}(ALL_BUFFERS, line, &stencil);
        }
{% endcall %}
}
