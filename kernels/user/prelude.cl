{# Needs: precision and layout. It goes before users' code, so it takes as few names as it can. #}
{% set scalar = "double" if precision == "double" else "float" %}
{% if precision == "double" %}
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
{% endif %}
#define CLBENCH_{{ precision | upper }} 1
#define CLBENCH_{{ layout | upper }} 1
{% for width in ("", 2, 4, 8, 16) %}
typedef {{ scalar }}{{ width }} real{{ width }};
{% endfor %}
typedef real2 cplx;

// With these, one kernel serves every layout. The index is evaluated once.
{% if layout == "interleaved" %}
#define CPLX_IN(name) __global const cplx *name
#define CPLX_OUT(name) __global cplx *name
#define CPLX_LOAD(name, i) (name[i])
#define CPLX_STORE(name, i, z) (name[i] = (z))
{% else %}
static inline cplx clbench_load(__global const real *re, __global const real *im, size_t i)
{
{% if layout == "blocked" %}
    i = 2 * i - i % 32;
{% endif %}
    return (cplx)(re[i], im[i]);
}

static inline void clbench_store(__global real *re, __global real *im, size_t i, cplx z)
{
{% if layout == "blocked" %}
    i = 2 * i - i % 32;
{% endif %}
    re[i] = z.x;
    im[i] = z.y;
}
{% if layout == "planar" %}
#define CPLX_IN(name) __global const real *name##_re, __global const real *name##_im
#define CPLX_OUT(name) __global real *name##_re, __global real *name##_im
#define CPLX_LOAD(name, i) clbench_load(name##_re, name##_im, i)
#define CPLX_STORE(name, i, z) clbench_store(name##_re, name##_im, i, z)
{% else %}
#define CPLX_IN(name) __global const real *name
#define CPLX_OUT(name) __global real *name
#define CPLX_LOAD(name, i) clbench_load(name, name + 32, i)
#define CPLX_STORE(name, i, z) clbench_store(name, name + 32, i, z)
{% endif %}
{% endif %}
