{# An element-wise step as one of cuFFT's callbacks, in CUDA.

cuFFT may read the name after CuPy has freed it. Python never frees the bytes of one letter. #}
{% include "measure/elements.cl" %}

{% if end == "load" %}
__device__ {{ result }} L(void *input, unsigned long long offset, void *data, void *shared)
{
    {# `data` is taken by the table, and an address in memory would cost each load another. #}
    const {{ given }} *x = (const {{ given }} *){{ step.src.data.ptr ~ "ULL" if apart else "input" }};
    const {{ factor }} *table = (const {{ factor }} *)data;
    const number i = offset;
    return {{ step.value }};
}
{% else %}
__device__ void S(void *output, unsigned long long offset, {{ given }} z, void *data, void *shared)
{
    {{ result }} *y = ({{ result }} *){{ "data" if apart else "output" }};
    const {{ factor }} *table = (const {{ factor }} *)data;
    const number i = offset;
    if ({{ step.kept }})
        y[{{ step.place }}] = {{ step.value | replace("x[i]", "z") }};
}
{% endif %}
