{# Needs: precision. #}
{% if precision == "double" %}
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 cplx;
#define R(literal) literal
{% else %}
typedef float real;
typedef float2 cplx;
#define R(literal) literal##f
{% endif %}

#define INLINE static inline __attribute__((always_inline))

INLINE cplx cconj(cplx a) { return (cplx)(a.x, -a.y); }
INLINE cplx cmul(cplx a, cplx b) { return (cplx)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
