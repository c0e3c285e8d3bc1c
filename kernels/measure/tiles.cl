{# Needs: precision, and layout, which is "real" for a real array. Its type may be `narrow`. #}
{% include "prelude.cl" %}
{% include "layout.cl" %}

// Entry t of the batch stands for row t % rows of the tiles, times factors[t % period].
{% if layout == "real" %}
typedef real element;
typedef float residual;
{% if narrow == "half" %}
#define LOAD(i) vload_half(i, (__global const half *)a)
#define STORE(i, value) vstore_half(value, i, (__global half *)a)
{% else %}
#define LOAD(i) ((__global const {{ narrow or "real" }} *)a)[i]
#define STORE(i, value) ((__global {{ narrow or "real" }} *)a)[i] = (value)
{% endif %}
#define WIDEN(r) ((real)(r))
#define SQUARE(d) ((d) * (d))
{% else %}
typedef cplx element;
typedef float2 residual;
#define LOAD(i) load_{{ layout }}(a, b, i)
#define STORE(i, value) store_{{ layout }}(a, b, i, value)
#define WIDEN(r) ((cplx)((r).x, (r).y))
#define SQUARE(d) ((d).x * (d).x + (d).y * (d).y)
{% endif %}

// Each work-item fills `run` consecutive elements.
__kernel void fill(__global real *a, __global real *b, __global const element *values,
                   __global const real *factors, uint rows, uint period, ulong size, ulong count,
                   ulong run)
{
    ulong at = get_global_id(0) * run;
    const ulong end = min(at + run, count), entry = at / size;
    ulong i = at - entry * size;
    for (uint phase = entry % period; at < end; phase = phase + 1 == period ? 0 : phase + 1, i = 0) {
        __global const element *row = values + (phase % rows) * size;
        const real factor = factors[phase];
        for (; i < size && at < end; i++, at++)
            STORE(at, factor * row[i]);
    }
}

// Each work-item takes one of the `parts` of each of `run` consecutive entries, and reports the
// largest squared error of a part and of an element, each relative to its entry's energy. With
// several parts, `run` is 1.
__kernel void compare(__global const real *a, __global const real *b,
                      __global const element *values, __global const residual *residues,
                      __global const real *factors, __global const real *weights, uint rows,
                      uint period, ulong size, ulong batch, ulong parts, ulong run, int exact,
                      __global real *worst)
{
    const ulong item = get_global_id(0), length = (size + parts - 1) / parts;
    const ulong first = item % parts * length, last = min(first + length, size);
    real largest = 0, largest_element = 0;
    for (ulong t = item / parts * run; t < min((item / parts + 1) * run, batch); t++) {
        const uint phase = t % period;
        const ulong row = (phase % rows) * size;
        const real factor = factors[phase];
        real sum = 0, peak = 0;
        for (ulong i = first; i < last; i++) {
            const element expected = values[row + i];
            element d = LOAD(t * size + i) - factor * expected;
            if (!exact)
                d -= factor * WIDEN(residues[row + i]);
            d = expected != expected ? (element)0 : d;  // NaN marks padding
            const real square = SQUARE(d);
            sum += square;
            peak = square > peak ? square : peak;
        }
        // fmax would drop a NaN.
        largest = isfinite(sum) ? fmax(largest, sum * weights[phase]) : INFINITY;
        largest_element = fmax(largest_element, peak * weights[phase]);
    }
    worst[2 * item] = largest;
    worst[2 * item + 1] = largest_element;
}
