{# Needs: prelude.cl. #}
// A layout is a load and a store. Every complex array is passed as two pointers, a and b:
// the two planes if it is planar, and otherwise the same buffer twice.
#define BLOCK 32

INLINE cplx load_interleaved(__global const real *a, __global const real *b, size_t i)
{
    return ((__global const cplx *)a)[i];
}

INLINE void store_interleaved(__global real *a, __global real *b, size_t i, cplx z)
{
    ((__global cplx *)a)[i] = z;
}

INLINE cplx load_planar(__global const real *a, __global const real *b, size_t i)
{
    return (cplx)(a[i], b[i]);
}

INLINE void store_planar(__global real *a, __global real *b, size_t i, cplx z)
{
    a[i] = z.x;
    b[i] = z.y;
}

// Where element i keeps its real part. The imaginary part lies BLOCK further on.
INLINE size_t blocked_at(size_t i) { return 2 * i - i % BLOCK; }

INLINE cplx load_blocked(__global const real *a, __global const real *b, size_t i)
{
    return (cplx)(a[blocked_at(i)], a[blocked_at(i) + BLOCK]);
}

INLINE void store_blocked(__global real *a, __global real *b, size_t i, cplx z)
{
    a[blocked_at(i)] = z.x;
    a[blocked_at(i) + BLOCK] = z.y;
}
