{# Needs: precision and stretch. #}
{% include "prelude.cl" %}
{% include "layout.cl" %}
// For benchmarks: fill an array with a repeating pattern, and compare one with a pattern.
// Neither is timed, so the layout is an argument, which saves compiling them for each.
enum { INTERLEAVED, PLANAR, BLOCKED, REAL };

#define STRETCH {{ stretch }}
#define FIRST (get_group_id(0) * get_local_size(0) * STRETCH + get_local_id(0))
#define EACH(i) \
    for (ulong i = FIRST, end = min(i + get_local_size(0) * STRETCH, count); i < end; i += get_local_size(0))

__kernel void fill(
    __global real *a, __global real *b, int layout, ulong count,
    __global const cplx *pattern, uint period)
{
    const uint advance = get_local_size(0) % period;
    uint at = FIRST % period;
    EACH(i) {
        switch (layout) {
        case INTERLEAVED: store_interleaved(a, b, i, pattern[at]); break;
        case PLANAR: store_planar(a, b, i, pattern[at]); break;
        case BLOCKED: store_blocked(a, b, i, pattern[at]); break;
        }
        at += advance;
        at -= at < period ? 0 : period;
    }
}

// The right value is high + low, which holds twice the digits. With rows above 1, the array is
// to be the transpose of rows x columns matrices that were filled with the pattern. Each
// work-item reports the sum of its squared errors, and the largest.
__kernel void compare(
    __global const real *a, __global const real *b, int layout, ulong count,
    __global const cplx *high, __global const cplx *low, uint period,
    ulong rows, ulong columns, __global real *squared_errors)
{
    real sum = 0, peak = 0;
    EACH(i) {
        cplx z;
        switch (layout) {
        case INTERLEAVED: z = load_interleaved(a, b, i); break;
        case PLANAR: z = load_planar(a, b, i); break;
        case BLOCKED: z = load_blocked(a, b, i); break;
        default: z = (cplx)(a[i], R(0.0));
        }
        ulong from = i;
        if (rows > 1) {
            const ulong within = i % (rows * columns);
            from = i - within + within % rows * columns + within / rows;
        }
        const uint at = from % period;
        const cplx difference = z - high[at] - low[at];
        const real square = difference.x * difference.x + difference.y * difference.y;
        sum += square;
        peak = square > peak ? square : peak;
    }
    squared_errors[2 * get_global_id(0)] = sum;
    squared_errors[2 * get_global_id(0) + 1] = peak;
}
