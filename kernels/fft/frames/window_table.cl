{# Needs: precision, the C type of a weight, and group, a power of two. Only CUDA builds it. #}
{% include "prelude.cl" %}
{% if type == "half" %}
#define WEIGHT(at) (double)vload_half(first + (at) * stride, weights)
{% elif type == "bool" %}
#define WEIGHT(at) (double)(weights[first + (at) * stride] != 0)
{% else %}
#define WEIGHT(at) (double)weights[first + (at) * stride]
{% endif %}

// One work-group makes the whole table: `length` numbers with the weights from `before` on, and
// then their norm. That is their sum, or with a rate, the root of the rate times their squares.
__kernel void window_table(__global const {{ "uchar" if type == "bool" else type }} *weights, __global real *table, long first,
                           long stride, long size, long before, long length, double rate, int divides)
{
    LOCAL_VARIABLE double sums[{{ group }}];
    const long item = get_local_id(0);
    double sum = 0, lost = 0;
    for (long at = item; at < size; at += {{ group }}) {
        const double term = WEIGHT(at) * (rate > 0 ? WEIGHT(at) : 1) - lost, next = sum + term;
        lost = next - sum - term, sum = next;
    }
    sums[item] = sum;
    for (long step = {{ group }} / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < step)
            sums[item] += sums[item + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const double norm = rate > 0 ? sqrt(rate * sums[0]) : sums[0], divisor = divides ? fabs(norm) : 1;
    for (long at = item - before; at < length - before; at += {{ group }})
        table[before + at] = at >= 0 && at < size ? WEIGHT(at) / divisor : 0;
    if (item == 0)
        table[length] = norm;
}
