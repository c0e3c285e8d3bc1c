{# Needs: prelude.cl, layout.cl, precision and lanes (2, 4, 8 or 16). #}
// The layouts again, for CPUs: LANES consecutive elements at once, from any index.
#define LANES {{ lanes }}
typedef {{ "double" if precision == "double" else "float" }}{{ lanes }} realv;
typedef {{ "long" if precision == "double" else "int" }}{{ lanes }} maskv;
typedef struct { realv x, y; } cplxv;

// Through a type that asks for no alignment, an access is one instruction. vload is often several.
typedef realv __attribute__((aligned(sizeof(real)))) unaligned_realv;
#define LOAD_LANES(pointer) (*(__global const unaligned_realv *)(pointer))
#ifndef STORE_LANES
#define STORE_LANES(pointer, value) (*(__global unaligned_realv *)(pointer) = (value))
#endif

INLINE cplxv loadv_interleaved(__global const real *a, __global const real *b, size_t i)
{
    const realv low = LOAD_LANES(a + 2 * i), high = LOAD_LANES(a + 2 * i + LANES);
    return (cplxv){(realv)(low.even, high.even), (realv)(low.odd, high.odd)};
}

INLINE void storev_interleaved(__global real *a, __global real *b, size_t i, cplxv z)
{
{% for half in range(2) %}
    STORE_LANES(a + 2 * i + {{ half }} * LANES, (realv)(
        {%- for lane in range(half * lanes // 2, (half + 1) * lanes // 2) -%}
        z.x.s{{ "%x" % lane }}, z.y.s{{ "%x" % lane }}{{ "" if loop.last else ", " }}
        {%- endfor %}));
{% endfor %}
}

INLINE cplxv loadv_planar(__global const real *a, __global const real *b, size_t i)
{
    return (cplxv){LOAD_LANES(a + i), LOAD_LANES(b + i)};
}

INLINE void storev_planar(__global real *a, __global real *b, size_t i, cplxv z)
{
    STORE_LANES(a + i, z.x);
    STORE_LANES(b + i, z.y);
}

INLINE bool within_block(size_t i) { return i % BLOCK + LANES <= BLOCK; }

INLINE cplxv loadv_blocked(__global const real *a, __global const real *b, size_t i)
{
    if (within_block(i))
        return loadv_planar(a, a + BLOCK, blocked_at(i));
    // The lanes past the end of a block lie one block further on than they would.
    const __global real *from = a + blocked_at(i);
    const maskv past = (maskv)({{ range(lanes) | join(", ") }}) >= (maskv)((int)(BLOCK - i % BLOCK));
    const realv first = LOAD_LANES(from), middle = LOAD_LANES(from + BLOCK), last = LOAD_LANES(from + 2 * BLOCK);
    return (cplxv){past ? middle : first, past ? last : middle};
}

INLINE void storev_blocked(__global real *a, __global real *b, size_t i, cplxv z)
{
    if (within_block(i))
        storev_planar(a, a + BLOCK, blocked_at(i), z);
    else
        for (int lane = 0; lane < LANES; lane++)
            store_blocked(a, b, i + lane, (cplx)(((real *)&z.x)[lane], ((real *)&z.y)[lane]));
}
