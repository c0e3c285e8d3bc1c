{# Between vectors, their lanes and memory. #}
{% set picks = kernel.shuffles %}
// No such function may take local memory: PoCL moves a kernel's local arrays, and would miss it.
#define OUTLINE static __attribute__((noinline))

INLINE cplxv splat(cplx z) { return POINT(z.x, z.y); }
INLINE cplx first_lane(cplxv z) { return (cplx)(z.x.s0, z.y.s0); }
INLINE cplxv table_entry(__global const real *table, long i) { return POINT(table[2 * i], table[2 * i + 1]); }
INLINE cplxv reversed(cplxv z, int span) { return span ? POINT(z.x.s{{ picks.backwards }}, z.y.s{{ picks.backwards }}) : z; }
INLINE realv lane_numbers(int span) { return span ? (realv)({{ range(lanes) | join(", ") }}) : (realv)(0); }
INLINE realv backwards(realv a) { return a.s{{ picks.backwards }}; }
// Every second number of a run, whose second vector starts with the last number of the first.
INLINE realv every_second(realv a, realv b) { return (realv)(a.even, b.odd); }
#define first_part(a) (a).s0

// One lane of a vector, by a number that is known only at run time.
typedef union { cplxv all; real parts[2][LANES]; } Lanes;
INLINE cplx get_lane(const Lanes *z, int lane) { return (cplx)(z->parts[0][lane], z->parts[1][lane]); }
INLINE void set_lane(Lanes *z, int lane, cplx value) { z->parts[0][lane] = value.x, z->parts[1][lane] = value.y; }

INLINE bool every(maskv condition) // PoCL would call `all` as a function
{
    const Lanes spread = {POINT(condition ? (realv)(1) : (realv)(0), 0)};
    bool found = true;
    FOR(lane, LANES)
        found &= spread.parts[0][lane] != 0;
    return found;
}

// The lines in a vector's lanes. Lanes past the live ones repeat the first line.
typedef struct { count first; int live; } Vector;
INLINE count number_of(Vector vector, int lane, int stride) { return vector.first + (lane < vector.live ? lane * stride : 0); }

// Tables hold the places of slots in reals, which an address scales for free. Not in bytes: rusticl's
// compiler crashes on a struct that is copied through a pointer to char.
#define SLOT(points, offset) ((__local cplxv *)((__local real *)(points) + (offset)))

{% if target.clang_builtins %}
#define PICK __builtin_shufflevector
#define PREFETCH(pointer) __builtin_prefetch((const void *)(size_t)(pointer), 0, 2)
#define STREAM(to, value) __builtin_nontemporal_store(value, to)
{% else %}
#define PICK(a, b, ...) shuffle2(a, b, ({{ "ulong" if precision == "double" else "uint" }}{{ lanes }})(__VA_ARGS__))
#define PREFETCH(pointer) prefetch(pointer, 1)
#define STREAM(to, value) (*(to) = (value))
{% endif %}

// Between a vector of points and two vectors in which their parts take turns.
INLINE cplxv unzipped(realv a, realv b) { return POINT((realv)(a.even, b.even), (realv)(a.odd, b.odd)); }
INLINE realv zipped_low(cplxv z) { return PICK(z.x, z.y, {{ picks.zipped[:lanes] | join(", ") }}); }
INLINE realv zipped_high(cplxv z) { return PICK(z.x, z.y, {{ picks.zipped[lanes:] | join(", ") }}); }

// Stores two vectors. If they are whole cache lines and will not be read soon, there is no need to
// fetch what they replace.
INLINE void store_pair(__global real *to, realv low, realv high, bool stream)
{
    if (stream && (size_t)to % 64 == 0 && sizeof(cplxv) >= 64)
        STREAM((__global realv *)to, low), STREAM((__global realv *)to + 1, high);
    else
        STORE_LANES(to, low), STORE_LANES(to + LANES, high);
}

// The same for a run of vectors. If it ends within a cache line, the next run soon fills that.
INLINE void stream_run(__global real *to, const realv *run, int vectors)
{
    if ((size_t)to % sizeof(realv) == 0)
        for (int i = 0; i < vectors; i++)
            STREAM((__global realv *)to + i, run[i]);
    else
        for (int i = 0; i < vectors; i++)
            STORE_LANES(to + i * LANES, run[i]);
}

INLINE void streamv_interleaved(__global real *a, __global real *b, size_t i, cplxv z)
{
    store_pair(a + 2 * i, zipped_low(z), zipped_high(z), true);
}

INLINE void transpose(realv *rows)
{
    const realv {% for row in range(lanes) %}r0_{{ row }} = rows[{{ row }}]{{ ";" if loop.last else ", " }}{% endfor +%}
{% for round in picks.transposition %}
{% set number = loop.index0 %}
{% for a, b, chosen in round %}
    const realv r{{ number + 1 }}_{{ loop.index0 }} = PICK(r{{ number }}_{{ a }}, r{{ number }}_{{ b }}, {{ chosen | join(", ") }});
{% endfor %}
{% endfor %}
{% for row in range(lanes) %}
    rows[{{ row }}] = r{{ picks.transposition | length }}_{{ row }};
{% endfor %}
}

// out[i] takes entry i of each lane's own row of a table. `width` is a multiple of LANES.
INLINE void rows_to_lanes(__local cplxv *out, __global const real *table, const count *rows, int width)
{
    for (int i = 0; i < 2 * width; i += LANES) {
        realv square[LANES];
        FOR(lane, LANES)
            square[lane] = LOAD_LANES(table + 2 * (long)rows[lane] * width + i);
        transpose(square);
        FOR(k, LANES / 2) // whole structs: rusticl loses stores through another type
            out[i / 2 + k] = POINT(square[2 * k], square[2 * k + 1]);
    }
}
