{# Needs: precision, least_norm, and the output's layout, which is "real" for a real array. #}
{% include "prelude.cl" %}
{% include "layout.cl" %}
typedef {{ "real" if layout == "real" else "cplx" }} element;

// `frames` is [stream][frame][point], and has the `held` frames from `first` on. A work-item makes
// one of `count` samples of a stream, from sample `start` on. The output lacks the first `cut`.
__kernel void overlap_add(__global const element *frames, __global const real *window,
                          __global real *a, __global real *b, long streams, long first, long held,
                          long points, long size, long hop, long start, long count, long cut,
                          long samples)
{
    const long stream = get_global_id(0) / count, sample = start + get_global_id(0) % count;
    if (stream >= streams)
        return;
    const long newest = sample / hop < first + held ? sample / hop : first + held - 1;
    element sum = 0;
    real norm = 0;
    for (long frame = newest; frame >= first && sample - frame * hop < size; frame--) {
        const long at = sample - frame * hop;
        sum += window[at] * frames[(stream * held + frame - first) * points + at];
        norm += window[at] * window[at];
    }
    const real gain = window[size];
    sum *= norm > R({{ least_norm }}) ? gain / norm : gain;
{% if layout == "real" %}
    a[stream * samples + sample - cut] = sum;
{% else %}
    store_{{ layout }}(a, b, stream * samples + sample - cut, sum);
{% endif %}
}
