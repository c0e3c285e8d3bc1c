{# What a `Step` of a pipeline is written with, as OpenCL or as CUDA. #}
{% if cuda %}
{% set real = "double" if precision == "double" else "float" %}
typedef {{ real }} real;
typedef {{ real }}2 cplx;
typedef unsigned short ushort;
#define __global
#define INLINE static __device__ __forceinline__
#define KERNEL extern "C" __global__
#define GROUP_ID blockIdx.x
#define LOCAL_ID threadIdx.x
#define PAIR(x, y) make_{{ real }}2(x, y)
#define HALF1(p) widened(*(p))
#define HALF2(p) widened(*(p))

INLINE float widened(ushort bits)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}
INLINE float2 widened(ushort2 bits) { return make_float2(widened(bits.x), widened(bits.y)); }
INLINE cplx cmul(cplx a, cplx b) { return PAIR(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
{% else %}
{% include "prelude.cl" %}
#define KERNEL __kernel __attribute__((reqd_work_group_size({{ group }}, 1, 1)))
#define GROUP_ID get_group_id(0)
#define LOCAL_ID get_local_id(0)
#define PAIR(x, y) (cplx)(x, y)
#define HALF1(p) vload_half(0, (__global const half *)(p))
#define HALF2(p) vloada_half2(0, (__global const half *)(p))
{% endif %}
typedef unsigned {{ "long" if wide else "int" }}{{ " long" if wide and cuda else "" }} number;

INLINE cplx weighted({{ "float2" if given == "ushort2" else given if given.endswith("2") else "cplx" }} z, real by)
{
    return PAIR(z.x * by, z.y * by);
}
INLINE real squared(cplx z) { return z.x * z.x + z.y * z.y; }
{% if step.term %}

INLINE real sum_of(__global const {{ given }} *x, number bin, number bins, int count)
{
    real sum = 0;
#pragma unroll 8
    for (int k = 0; k < count; k++, x += bins)
        sum += {{ step.term }};
    return sum;
}
{% endif %}
