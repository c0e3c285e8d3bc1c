{# Needs: precision, group, ways, is_half, and `steps`, which has the store step if there is one. #}
{% set step = steps | first | default(none) %}
{% include "prelude.cl" %}
{% include "fft/common/steps.cl" %}

// `sums` is [stream][group][bundle][bin]. A work-item adds a piece of a group's bundles at one bin.
// They go to {{ ways }} sums in turn, which keeps each sum short and that many loads under way.
// If a group has several pieces, they go to `fewer`, which takes the place of `sums` next.
// A group that is not closed waits in `open`, as a sum and what its rounding has lost.
__kernel void add_bundles(__global const real *sums, __global real *fewer, __global cplx *open,
                          __global {{ "half" if is_half else "real" }} *out, long4 counts, long4 ending,
                          int with_steps, real scale{% for type, name in (step.in_kernel if step else ()) %}, {{ type }} {{ name }}{% endfor %})
{
    // They come in vectors, since each argument takes the host time to set.
    const uint bins = counts.s0, bundles = counts.s1, pieces = counts.s2, groups = counts.s3;
    const long row = ending.s0, rows = ending.s1, resumes = ending.s2, closes = ending.s3;
    const uint across = (bins + {{ group - 1 }}) / {{ group }}, number = get_group_id(0) / across;
    const uint bin = get_group_id(0) % across * {{ group }} + get_local_id(0);
    const uint group = number / pieces, stream = group / groups, most = (bundles + pieces - 1) / pieces;
    const uint first = number % pieces * most, end = first + most < bundles ? first + most : bundles;
    if (bin >= bins)
        return;
    __global const real *term = sums + ((long)group * bundles + first) * bins + bin;
    real sum = 0, parts[{{ ways }}] = {0};
    uint bundle = first;
    for (; bundle + {{ ways }} <= end; bundle += {{ ways }}) {
{% for way in range(ways) %}
        parts[{{ way }}] += *term, term += bins;
{% endfor %}
    }
    for (; bundle < end; bundle++)
        sum += *term, term += bins;
{% for way in range(ways) %}
    sum += parts[{{ way }}];
{% endfor %}
    if (pieces > 1) {
        fewer[(long)number * bins + bin] = sum;
        return;
    }
    const cplx before = resumes ? open[(long)stream * bins + bin] : cplx(0, 0);
    const real total = before.x + sum, taken = total - before.x;
    const real lost = before.y + ((before.x - (total - taken)) + (sum - taken));
    if (!closes) {
        open[(long)stream * bins + bin] = cplx(total, lost);
        return;
    }
    cplx z = cplx(scale * (lost == lost ? total + lost : total), 0); // an infinity loses NaN
{% if step %}
    z = {{ step.call("z", "with_steps, stream, bin") }};
{% endif %}
    const long at = (stream * rows + row + group % groups) * bins + bin;
    {{ "vstore_half(z.x, 0, out + at)" if is_half else "out[at] = z.x" }};
}
