{# What every kernel starts with. The family has defined `part`, `point` and `mask`. #}
// Counts lines, and points along an axis.
typedef {{ "long" if wide else "int" }} count;
typedef {{ "ulong" if wide else "uint" }} ucount;

#define FOR(i, n) _Pragma("unroll") for (int i = 0; i < (n); i++)
#define LOOP(i, n) _Pragma("unroll 1") for (long i = 0; i < (n); i++)

// PoCL does not always inline `min`, and a call makes it save every vector register.
INLINE count least(count a, count b) { return a < b ? a : b; }

#define POINT(x, y) OF_PARTS(point, (part)(x), (part)(y))
#define ZERO POINT(0, 0)
INLINE point conjugate(point a) { return POINT(a.x, -a.y); }
INLINE point plus(point a, point b) { return POINT(a.x + b.x, a.y + b.y); }
INLINE point minus(point a, point b) { return POINT(a.x - b.x, a.y - b.y); }
INLINE point times(point a, point b) { return POINT(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
INLINE point scaled(part by, point a) { return POINT(by * a.x, by * a.y); }
INLINE point either(mask first, point a, point b) { return POINT(first ? a.x : b.x, first ? a.y : b.y); }

{% set summed = fused.passes[0].summed %}
{% set passed = parameters + [("count", "frame")] * summed %}
{% set declared %}{% for type, name in passed %}, {{ type }} {{ name }}{% endfor %}{% endset %}
{% set named %}{% for _, name in passed %}, {{ name }}{% endfor %}{% endset %}
// Every kernel and every pass takes all the buffers of its plan.
#define KERNEL_ARGUMENTS {{ arguments | map("join", " ") | join(", ") }}
#define BUFFERS                                                                             \
    __global real *src_a, __global real *src_b, __global real *dst_a, __global real *dst_b, \
    __global real *work, __global real *hold, __global const char *tables, count batch{{ declared }}
#define ALL_BUFFERS src_a, src_b, dst_a, dst_b, work, hold, tables, batch{{ named }}
#define TAKE_ARGUMENTS()                                                               \
    const count batch = {{ fused.batch > 1 }} ? given_batch : 1{{ ", frame = 0" * summed }};                                        \
    if ({{ shifted }})                                                                         \
        src_a += src_start, src_b += src_start, dst_a += dst_start, dst_b += dst_start
// What a number has grown to, from the batch that the kernel was designed for.
#define IN_BATCH(number) ((number) / {{ fused.batch }} * batch)
#define TABLE(type, offset) ((__global const type *)(tables + offset))

// A line of an array that is seen as [signal][position][inner].
typedef struct {
    count signal, inner;
    count src, dst;  // the positions of its first point
    count frequency; // the part of the output index that earlier passes have fixed
    int paired;      // 0 if it packs a real sequence that has no partner
} Line;

// Where a layout keeps the real (0) or the imaginary (1) part of element i.
#define part_real(a, b, i, which) ((a) + (i))
#define part_interleaved(a, b, i, which) ((a) + 2 * (i) + (which))
#define part_planar(a, b, i, which) (((which) ? (b) : (a)) + (i))
#define part_blocked(a, b, i, which) ((a) + blocked_at(i) + (which) * BLOCK)
{% for butterfly in butterflies %}

INLINE void dft{{ butterfly.radix }}(point *z)
{
{% for k in range(butterfly.radix) %}
    const part x{{ k }} = z[{{ k }}].x, y{{ k }} = z[{{ k }}].y;
{% endfor %}
{% for pair in butterfly.statements | batch(2) %}
    const part {{ pair | join(", ") }};
{% endfor %}
{% for x, y in butterfly.outputs %}
    z[{{ loop.index0 }}].x = {{ x }}, z[{{ loop.index0 }}].y = {{ y }};
{% endfor %}
}
{% endfor %}
