{# Needs: precision. `dialect` is `opencl` unless it is given. #}
{% include "dialects/" ~ dialect ~ ".cl" %}
{% if precision == "double" %}
{% if dialect == "opencl" %}
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
{% endif %}
typedef double real;
typedef double2 cplx;
#define R(literal) literal
{% else %}
typedef float real;
typedef float2 cplx;
#define R(literal) literal##f
{% endif %}

INLINE cplx cconj(cplx a) { return cplx(a.x, -a.y); }
INLINE cplx cmul(cplx a, cplx b) { return cplx(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
