{# A user's step in a kernel of its own, which shows whether it is what fails a build. #}
{% set step = steps[0] %}
{% include "prelude.cl" %}
{% include "fft/common/steps.cl" %}

__kernel void alone(__global cplx *z{% for type, name in step.in_kernel %}, {{ type }} {{ name }}{% endfor %})
{
    *z = {{ step.call("*z", "1, get_global_id(0), get_global_id(1)") }};
}
