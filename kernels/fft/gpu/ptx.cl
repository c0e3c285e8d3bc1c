{% if not target.ptx %}
#define anew(number) (number)
{% else %}
{% set type, reg = ("f64", "d") if precision == "double" else ("f32", "f") %}
// The same number, as far as the compiler can tell a new one. Otherwise it keeps the addresses
// and twiddles that will come up again in registers meanwhile, and the points spill.
INLINE uint anew(uint number)
{
    uint zero;
    asm volatile("mov.u32 %0, %%ctaid.y;" : "=r"(zero));
    return number + zero;
}

// Loads and stores of data that is not needed again, so that the cache drops it first.
INLINE cplx drain_interleaved(__global real *a, __global real *b, long i)
{
    real x, y;
    asm volatile("ld.global.cs.v2.{{ type }} { %0, %1 }, [%2];" : "={{ reg }}"(x), "={{ reg }}"(y) : "l"(a + 2 * i));
    return cplx(x, y);
}

INLINE void stream_interleaved(__global real *a, __global real *b, long i, cplx z)
{
    asm volatile("st.global.cs.v2.{{ type }} [%0], { %1, %2 };" :: "l"(a + 2 * i), "{{ reg }}"(z.x), "{{ reg }}"(z.y));
}
{% for layout in ("planar", "blocked") %}

INLINE cplx drain_{{ layout }}(__global real *a, __global real *b, long i)
{
    real x, y;
    asm volatile("ld.global.cs.{{ type }} %0, [%1];" : "={{ reg }}"(x) : "l"(part_{{ layout }}(a, b, i, 0)));
    asm volatile("ld.global.cs.{{ type }} %0, [%1];" : "={{ reg }}"(y) : "l"(part_{{ layout }}(a, b, i, 1)));
    return cplx(x, y);
}

INLINE void stream_{{ layout }}(__global real *a, __global real *b, long i, cplx z)
{
    asm volatile("st.global.cs.{{ type }} [%0], %1;" :: "l"(part_{{ layout }}(a, b, i, 0)), "{{ reg }}"(z.x));
    asm volatile("st.global.cs.{{ type }} [%0], %1;" :: "l"(part_{{ layout }}(a, b, i, 1)), "{{ reg }}"(z.y));
}
{% endfor %}
{% endif %}
