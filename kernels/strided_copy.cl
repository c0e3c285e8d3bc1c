{# Needs: word (an unsigned type), source and target (layouts, or "plain") and rank. #}
{% include "dialects/" ~ dialect ~ ".cl" %}
// Elements move as integers, which keeps every bit and needs no double precision.
typedef {{ word }} real;
{% if source == "plain" %}
#define load_plain(a, b, i) a[i]
#define store_plain(a, b, i, value) (a[i] = (value))
{% else %}
typedef {{ word }}2 cplx;
{% include "layout.cl" %}
{% endif %}

// An axis is a long4. Point i of the target comes from point (i + SHIFT) % LENGTH of the source.
#define LENGTH s0
#define TARGET_STRIDE s1
#define SOURCE_STRIDE s2
#define SHIFT s3

INLINE long source_at(long4 axis, long i)
{
    const long shifted = i + axis.SHIFT;
    return (shifted < axis.LENGTH ? shifted : shifted - axis.LENGTH) * axis.SOURCE_STRIDE;
}

// Axis 0 is the innermost, and `sharers` work-items share each line along it. They start `gap`
// points apart, and each moves `steps` points that lie `hop` apart.
__kernel void strided_copy(
    __global real *target_a, __global real *target_b,
    __global const real *source_a, __global const real *source_b,
    long to, long from, long items, long sharers, long gap, long hop, long steps
    {%- for axis in range(rank) %}, long4 axis{{ axis }}{% endfor %})
{
    const long item = get_global_id(0);
    if (item >= items)
        return;
    long line = item / sharers;
    const long first = (item - line * sharers) * gap;
{% for axis in range(1, rank) %}
    if (axis{{ axis }}.LENGTH > 1) {
        const long outer = line / axis{{ axis }}.LENGTH, i = line - outer * axis{{ axis }}.LENGTH;
        to += i * axis{{ axis }}.TARGET_STRIDE;
        from += source_at(axis{{ axis }}, i);
        line = outer;
    }
{% endfor %}
    const long end = min(first + steps * hop, axis0.LENGTH);
    for (long i = first; i < end; i += hop)
        store_{{ target }}(target_a, target_b, to + i * axis0.TARGET_STRIDE,
            load_{{ source }}(source_a, source_b, from + source_at(axis0, i)));
}
