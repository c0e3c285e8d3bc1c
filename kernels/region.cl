{# Needs: precision, layout (or "real") and rank. #}
{% include "prelude.cl" %}
{% include "layout.cl" %}

#define load_real(a, b, i) a[i]
#define store_real(a, b, i, value) (a[i] = (value))

// Move a strided region of an array to or from a dense one. Axis 0 is the innermost.
{% for name in ("pack", "unpack") %}
__kernel void {{ name }}(
    __global real *array_a, __global real *array_b, __global real *dense_a, __global real *dense_b,
    long count, long offset{% for axis in range(rank) %}, long length{{ axis }}, long stride{{ axis }}{% endfor %})
{
    const long i = get_global_id(0);
    if (i >= count)
        return;
    long at = offset, rest = i;
{% for axis in range(rank - 1) %}
    at += rest % length{{ axis }} * stride{{ axis }};
    rest /= length{{ axis }};
{% endfor %}
    at += rest * stride{{ rank - 1 }};
{% if name == "pack" %}
    store_{{ layout }}(dense_a, dense_b, i, load_{{ layout }}(array_a, array_b, at));
{% else %}
    store_{{ layout }}(array_a, array_b, at, load_{{ layout }}(dense_a, dense_b, i));
{% endif %}
}

{% endfor %}
