{# Needs: what common.cl does, and name, formula, output (a layout, or "real"), group and steps. #}
{% include "ops/common.cl" %}
#define GROUP {{ group }}
#define STEPS {{ steps }}

{% if output == "real" %}
typedef real result;
#define RESULT ({{ formula }})
#define STORE(i, value) (out_a[i] = (value))
{% else %}
typedef cplx result;
#define RESULT (cplx)({{ formula }})
#define STORE(i, value) store_{{ output }}(out_a, out_b, i, value)
{% endif %}

INLINE result element(INPUTS, cplx alpha, size_t i)
{
{% for name in inputs %}
    const cplx {{ name }} = LOAD_{{ name }}(i);
{% endfor %}
    return RESULT;
}
#define ELEMENT(i) element({% for name in inputs %}{{ name }}_a, {{ name }}_b, {% endfor %}alpha, i)

__kernel void {{ name }}(OUTPUT, INPUTS, cplx alpha, ulong count)
{
{% if lanes == 1 %}
    // A work-item takes STEPS elements, a work-group apart. It loads them all before it stores
    // any, since bandwidth comes from the number of loads in flight.
    const size_t first = get_group_id(0) * (size_t)(GROUP * STEPS) + get_local_id(0);
    if (first + (STEPS - 1) * GROUP < count) {
        result results[STEPS];
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            results[step] = ELEMENT(first + step * GROUP);
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            STORE(first + step * GROUP, results[step]);
    } else {
        for (size_t i = first; i < count; i += GROUP)
            STORE(i, ELEMENT(i));
    }
{% else %}
    // A work-item takes a run of STEPS vectors.
    const size_t first = get_global_id(0) * (size_t)(LANES * STEPS);
    const size_t end = min((ulong)first + LANES * STEPS, count);
    size_t i = first;
    for (; i + LANES <= end; i += LANES) {
{% for name in inputs %}
        const cplxv {{ name }} = LOADV_{{ name }}(i);
{% endfor %}
{% if output == "real" %}
        STORE_LANES(out_a + i, RESULT);
{% else %}
        storev_{{ output }}(out_a, out_b, i, (cplxv){ {{ formula }} });
{% endif %}
    }
#pragma nounroll
    for (; i < end; i++)
        STORE(i, ELEMENT(i));
{% endif %}
}
