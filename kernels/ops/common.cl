{# Needs: precision, lanes (1 on a GPU), stream and inputs (name -> layout). #}
{% include "prelude.cl" %}
{% include "layout.cl" %}
{% if lanes > 1 %}
{% include "ops/stream.cl" %}
{% include "layout_lanes.cl" %}
{% endif %}

// These fit one element (cplx) and a vector of them (cplxv) alike.
#define PRODUCT(a, b) a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x
#define CONJ_PRODUCT(a, b) a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y
#define PRODUCT_PLUS(a, b, c) a.x * b.x - a.y * b.y + c.x, a.x * b.y + a.y * b.x + c.y

#define INPUTS {% for name in inputs %}__global const real *{{ name }}_a, __global const real *{{ name }}_b{{ "" if loop.last else ", " }}{% endfor %}

#define OUTPUT __global real *out_a, __global real *out_b
{% for name, layout in inputs.items() %}
#define LOAD_{{ name }}(i) load_{{ layout }}({{ name }}_a, {{ name }}_b, i)
#define LOADV_{{ name }}(i) loadv_{{ layout }}({{ name }}_a, {{ name }}_b, i)
{% endfor %}
