{# As much of OpenCL C as the kernels and users' steps need, in NVRTC's C++. #}
#define INLINE static __forceinline__
#define LOCAL_ARRAY(type, name, size) extern __shared__ __align__(16) type name[]
#define LOCAL_VARIABLE __shared__
#define OF_PARTS(type, x, y) type(x, y)
#define __kernel extern "C" __global__
#define __global
#define __local
#define restrict __restrict__

// In OpenCL these types are the same on every host, and in C++ they are not.
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long long ulong;
#define long long long
#define char signed char

#define get_local_id(axis) ((ulong)threadIdx.x)
#define get_group_id(axis) ((ulong)blockIdx.x)
#define get_num_groups(axis) ((ulong)gridDim.x)
#define get_global_id(axis) ((ulong)blockIdx.x * blockDim.x + threadIdx.x)
#define barrier(flags) __syncthreads()
#define mem_fence(flags) __threadfence()
#define atomic_add(counter, value) atomicAdd((uint *)(counter), value)
#define atomic_inc(counter) atomic_add(counter, 1)
#define atomic_xchg(counter, value) atomicExch((uint *)(counter), value)
#define __builtin_trap __trap

// A vector of two numbers, with arithmetic part by part.
template <class T> struct alignas(2 * sizeof(T)) Pair {
    T x, y;
    Pair() = default;
    template <class X, class Y> Pair(X x, Y y) : x(x), y(y) {}
    template <class X, class = decltype(T(X()))> Pair(X both, ...) : x(both), y(both) {}
    // C++ reads `(cplx)(x, y)` as a cast of y alone. With this rival, no such cast compiles.
    template <class X, class = decltype(T(X()))> explicit Pair(X) = delete;
    Pair operator-() const { return {-x, -y}; }
{% for sign in "+-*/" %}
    friend Pair operator{{ sign }}(Pair a, Pair b) { return {a.x {{ sign }} b.x, a.y {{ sign }} b.y}; }
    Pair &operator{{ sign }}=(Pair b) { return *this = *this {{ sign }} b; }
{% endfor %}
{% for name in ("min", "max", "fmin", "fmax") %}
    friend Pair {{ name }}(Pair a, Pair b) { return {{ "{" ~ name }}(a.x, b.x), {{ name }}(a.y, b.y)}; }
{% endfor %}
    friend Pair fma(Pair a, Pair b, Pair c) { return {fma(a.x, b.x, c.x), fma(a.y, b.y, c.y)}; }
    friend T dot(Pair a, Pair b) { return a.x * b.x + a.y * b.y; }
    friend T length(Pair a) { return hypot(a.x, a.y); }
    friend T distance(Pair a, Pair b) { return length(a - b); }
    friend Pair normalize(Pair a) { return a.x == 0 && a.y == 0 ? a : a / length(a); }
};
{% for type in ("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double") %}
#define {{ type }}2 Pair<{{ type }}>
{% endfor %}
struct Four { long s0, s1, s2, s3; };
#define long4 Four

#define as_int __float_as_int
#define as_long __double_as_longlong
#define as_float __int_as_float
#define as_double __longlong_as_double
template <class T> INLINE float2 convert_float2(Pair<T> a) { return {a.x, a.y}; }
template <class T> INLINE double2 convert_double2(Pair<T> a) { return {a.x, a.y}; }

struct half { ushort bits; };
INLINE float widened(ushort bits) { float a; asm("cvt.f32.f16 %0, %1;" : "=f"(a) : "h"(bits)); return a; }
INLINE ushort narrowed(float a) { ushort bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(a)); return bits; }
INLINE ushort narrowed(double a) { ushort bits; asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(a)); return bits; }
INLINE float vload_half(long i, const half *p) { return widened(p[i].bits); }
INLINE float2 vload_half2(long i, const half *p) { const ushort2 a = ((const ushort2 *)p)[i]; return {widened(a.x), widened(a.y)}; }
template <class T> INLINE void vstore_half(T a, long i, half *p) { p[i].bits = narrowed(a); }
template <class T> INLINE void vstore_half2(Pair<T> a, long i, half *p) { ((ushort2 *)p)[i] = {narrowed(a.x), narrowed(a.y)}; }

// Only users' steps need the rest.
#define INFINITY as_float(0x7f800000)
#define NAN as_float(0x7fffffff)
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
{% for name, value in {"E": 2.718281828459045, "LN2": 0.6931471805599453, "LN10": 2.302585092994046,
    "PI": 3.141592653589793, "PI_2": 1.5707963267948966, "SQRT2": 1.4142135623730951, "SQRT1_2": 0.7071067811865476}.items() %}
#define M_{{ name }} {{ value }}
#define M_{{ name }}_F {{ value }}f
{% endfor %}
{% for name in ("sin", "cos", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "sqrt", "rsqrt") %}
#define native_{{ name }} {{ name }}
{% endfor %}
#define mad(a, b, c) ((a) * (b) + (c))
#define clamp(a, low, high) min(max(a, low), high)
template <class T, class S> INLINE T mix(T a, T b, S share) { return a + (b - a) * share; }
template <class T> INLINE T sign(T a) { return a > 0 ? 1 : a < 0 ? -1 : a == a ? a : 0; }
template <class T> INLINE T sincos(T angle, T *cosine) { T sine; sincos(angle, &sine, cosine); return sine; }
