{# Needs: wide, butterflies, and the types `part` and `point`, which are scalars or vectors. #}
// Counts lines, and points along an axis.
typedef {{ "long" if wide else "int" }} count;
typedef {{ "ulong" if wide else "uint" }} ucount;

// PoCL does not always inline `min`, and a call makes it save every vector register.
INLINE count least(count a, count b) { return a < b ? a : b; }

// Of each n in a row: 0, n - 1, 1, n - 2 and so on.
INLINE count zigzag(ucount turn, ucount n) { return turn % n % 2 ? n - 1 - turn % n / 2 : turn % n / 2; }

// Row -j of the image that has this one as row j.
INLINE count mirror_row(ucount row, ucount n) { return row % n ? row + n - 2 * (row % n) : row; }

// Every kernel and every pass takes all the buffers of its plan.
#define ARRAYS                                                                              \
    __global real *src_a, __global real *src_b, __global real *dst_a, __global real *dst_b, \
    __global real *work, __global real *hold
#define BUFFERS ARRAYS, __global const char *tables
#define KERNEL_BUFFERS ARRAYS, __global const char *restrict tables, volatile __global uint *progress
#define ALL_BUFFERS src_a, src_b, dst_a, dst_b, work, hold, tables
#define TABLE(type, offset) ((__global const type *)(tables + offset))

// A line of an array that is seen as [outer][position][inner].
typedef struct {
    count outer, inner;
    count src, dst;  // the positions of its first point
    count frequency; // the output index that the passes before have settled
    int alone;       // it has one column of a signal, where the others pack two
} Line;

// Where a layout keeps the real (0) or the imaginary (1) part of element i.
#define part_interleaved(a, b, i, which) ((a) + 2 * (i) + (which))
#define part_planar(a, b, i, which) (((which) ? (b) : (a)) + (i))
#define part_blocked(a, b, i, which) ((a) + blocked_at(i) + (which) * BLOCK)

// Element i + ahead, as the arguments of a load or store that counts from element i.
#define AHEAD_interleaved(a, b, i, ahead) (a) + 2 * (i), b, ahead
#define AHEAD_planar(a, b, i, ahead) (a) + (i), (b) + (i), ahead
#define AHEAD_blocked(a, b, i, ahead) carried((a) + blocked_at(i), i, ahead), b, ahead

// If two places within a block add up to one in the next, its imaginary parts lie between.
INLINE __global real *carried(__global real *start, long i, long ahead)
{
    return (uint)i % BLOCK >= BLOCK - (uint)ahead % BLOCK ? start + BLOCK : start;
}

INLINE void dft1(point *z) {}
{% for butterfly in butterflies %}

INLINE void dft{{ butterfly.radix }}(point *z)
{
{% for k in range(butterfly.radix) %}
    const part x{{ k }} = z[{{ k }}].x, y{{ k }} = z[{{ k }}].y;
{% endfor %}
{% for pair in butterfly.steps | batch(2) %}
    const part {{ pair | join(", ") }};
{% endfor %}
{% for x, y in butterfly.outputs %}
    z[{{ loop.index0 }}].x = {{ x }}, z[{{ loop.index0 }}].y = {{ y }};
{% endfor %}
}
{% endfor %}
