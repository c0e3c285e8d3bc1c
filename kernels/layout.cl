{# Needs: prelude.cl. #}
// A layout is a load and a store. Every complex array is passed as two pointers, a and b:
// the two planes if it is planar, and otherwise the same buffer twice. An index is signed, as it may
// count backwards from a pointer, which an unsigned one could only do by an undefined overflow.
#define BLOCK 32

INLINE cplx load_interleaved(__global const real *a, __global const real *b, long i)
{
    return ((__global const cplx *)a)[i];
}

INLINE void store_interleaved(__global real *a, __global real *b, long i, cplx z)
{
    ((__global cplx *)a)[i] = z;
}

INLINE cplx load_planar(__global const real *a, __global const real *b, long i)
{
    return cplx(a[i], b[i]);
}

INLINE void store_planar(__global real *a, __global real *b, long i, cplx z)
{
    a[i] = z.x;
    b[i] = z.y;
}

// Where element i keeps its real part. The imaginary part lies BLOCK further on.
INLINE long blocked_at(long i) { return 2 * i - (i & (BLOCK - 1)); }

INLINE cplx load_blocked(__global const real *a, __global const real *b, long i)
{
    return cplx(a[blocked_at(i)], a[blocked_at(i) + BLOCK]);
}

INLINE void store_blocked(__global real *a, __global real *b, long i, cplx z)
{
    a[blocked_at(i)] = z.x;
    a[blocked_at(i) + BLOCK] = z.y;
}
