{# Arithmetic and shuffles on vectors of complex numbers. Needs: lanes, transposition. #}
// No such function may take local memory: PoCL moves a kernel's local arrays, and would miss it.
#define OUTLINE static __attribute__((noinline))

INLINE cplxv splat(cplx z) { return (cplxv){(realv)(z.x), (realv)(z.y)}; }
INLINE cplxv splat_entry(__global const real *table, size_t i) { return (cplxv){(realv)(table[2 * i]), (realv)(table[2 * i + 1])}; }
INLINE cplxv conjv(cplxv a) { return (cplxv){a.x, -a.y}; }
INLINE cplxv addv(cplxv a, cplxv b) { return (cplxv){a.x + b.x, a.y + b.y}; }
INLINE cplxv subv(cplxv a, cplxv b) { return (cplxv){a.x - b.x, a.y - b.y}; }
INLINE cplxv mulv(cplxv a, cplxv b) { return (cplxv){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
INLINE cplxv scaledv(realv by, cplxv a) { return (cplxv){by * a.x, by * a.y}; }
INLINE cplxv add_scaled(cplxv sum, realv by, cplxv a) { return (cplxv){sum.x + by * a.x, sum.y + by * a.y}; }
INLINE cplxv either(maskv second, cplxv a, cplxv b) { return (cplxv){second ? b.x : a.x, second ? b.y : a.y}; }

// The transforms of the two real sequences in a packed one, from its points k and -k.
INLINE cplxv even_part(cplxv z, cplxv mirror, realv level) { return (cplxv){R(0.5) * level * (z.x + mirror.x), R(0.5) * level * (z.y - mirror.y)}; }
INLINE cplxv odd_part(cplxv z, cplxv mirror, realv level) { return (cplxv){R(0.5) * level * (z.y + mirror.y), R(0.5) * level * (mirror.x - z.x)}; }

{% set backwards %}s{% for lane in range(lanes) | reverse %}{{ "%x" % lane }}{% endfor %}{% endset %}
INLINE cplxv reversed(cplxv a) { return (cplxv){a.x.{{ backwards }}, a.y.{{ backwards }}}; }

INLINE cplxv joined(const cplx *z)
{
{% for part in "xy" %}
    const realv {{ part }} = (realv)({% for lane in range(lanes) %}z[{{ lane }}].{{ part }}{{ "" if loop.last else ", " }}{% endfor %});
{% endfor %}
    return (cplxv){x, y};
}

INLINE void take_apart(cplxv all, cplx *z)
{
{% for lane in range(lanes) %}
    z[{{ lane }}] = (cplx)(all.x.s{{ "%x" % lane }}, all.y.s{{ "%x" % lane }});
{% endfor %}
}

// The lines in a vector's lanes. Lanes past the live ones repeat the first line.
typedef struct { count first; int live; } Vector;
INLINE count number_of(Vector vector, int lane) { return vector.first + (lane < vector.live ? lane : 0); }

// Tables hold the places of slots in reals, which an address scales for free. Not in bytes: rusticl's
// compiler crashes on a struct that is copied through a pointer to char.
#define SLOT(points, offset) ((__local cplxv *)((__local real *)(points) + (offset)))

// One lane of a vector, by a number that is known only at run time.
typedef union { cplxv all; real parts[2][LANES]; } Lanes;
INLINE cplx get_lane(const Lanes *z, int lane) { return (cplx)(z->parts[0][lane], z->parts[1][lane]); }
INLINE void set_lane(Lanes *z, int lane, cplx value)
{
    z->parts[0][lane] = value.x;
    z->parts[1][lane] = value.y;
}

{% if target.clang_builtins %}
#define PICK __builtin_shufflevector
#define PREFETCH_TO(level, pointer) __builtin_prefetch((const void *)(size_t)(pointer), 0, 4 - level)
#define PREFETCH(pointer, soon) (soon ? PREFETCH_TO(1, pointer) : PREFETCH_TO(2, pointer))
{% else %}
#define PICK(a, b, ...) shuffle2(a, b, ({{ "ulong" if precision == "double" else "uint" }}{{ lanes }})(__VA_ARGS__))
#define PREFETCH(pointer, soon) prefetch(pointer, 1)
{% endif %}

// Stores two vectors. If they are whole cache lines and will not be read soon, there is no need to
// fetch what they replace.
INLINE void store_pair(__global real *to, realv low, realv high, bool stream)
{
{% if target.clang_builtins %}
    if (stream && (size_t)to % 64 == 0 && sizeof(cplxv) >= 64) {
        __builtin_nontemporal_store(low, (__global realv *)to);
        __builtin_nontemporal_store(high, (__global realv *)to + 1);
        return;
    }
{% endif %}
    STORE_LANES(to, low);
    STORE_LANES(to + LANES, high);
}

// The same for a run of vectors. If it ends within a cache line, the next run soon fills that.
INLINE void stream_run(__global real *to, const realv *run, int vectors)
{
{% if target.clang_builtins %}
    if ((size_t)to % sizeof(realv) == 0) {
        for (int i = 0; i < vectors; i++)
            __builtin_nontemporal_store(run[i], (__global realv *)to + i);
        return;
    }
{% endif %}
    for (int i = 0; i < vectors; i++)
        STORE_LANES(to + i * LANES, run[i]);
}

INLINE void streamv_interleaved(__global real *a, __global real *b, size_t i, cplxv z)
{
{% for half in ("low", "high") %}
{% set start = loop.index0 * lanes // 2 %}
    const realv {{ half }} = PICK(z.x, z.y{% for lane in range(start, start + lanes // 2) %}, {{ lane }}, {{ lane + lanes }}{% endfor %});
{% endfor %}
    store_pair(a + 2 * i, low, high, true);
}

INLINE void transpose(realv *rows)
{
{% for row in range(lanes) %}
    const realv r0_{{ row }} = rows[{{ row }}];
{% endfor %}
{% for round in transposition %}
{% set number = loop.index0 %}
{% for a, b, picks in round %}
    const realv r{{ number + 1 }}_{{ loop.index0 }} = PICK(r{{ number }}_{{ a }}, r{{ number }}_{{ b }}, {{ picks | join(", ") }});
{% endfor %}
{% endfor %}
{% for row in range(lanes) %}
    rows[{{ row }}] = r{{ transposition | length }}_{{ row }};
{% endfor %}
}

// out[i] takes entry i of each lane's own row of a table. `width` is a multiple of LANES.
INLINE void rows_to_lanes(__local cplxv *out, __global const real *table, const count *rows, int width)
{
    for (int i = 0; i < 2 * width; i += LANES) {
        realv square[LANES];
        #pragma unroll
        for (int lane = 0; lane < LANES; lane++)
            square[lane] = LOAD_LANES(table + 2 * (long)rows[lane] * width + i);
        transpose(square);
        #pragma unroll
        for (int k = 0; k < LANES / 2; k++) // whole structs: rusticl loses stores through another type
            out[i / 2 + k] = (cplxv){square[2 * k], square[2 * k + 1]};
    }
}
