{# What a work-item of the GPU family works with. A point is a single complex number. #}
typedef real part;
typedef cplx point;
typedef int mask;
#define every(condition) (condition)
#define reversed(z, span) (z)
#define first_part(a) (a)
#define lane_numbers(span) R(0.0)
#define table_entry(table, i) (((__global const cplx *)(table))[i])

// In this round, the item has butterfly j of tile line `row`. A `break` would make compilers clone
// all the rounds, which Intel's vectorizer then mixes up.
#define PLACE(ROW, J, idle) const uint row = ROW, j = J; if (idle) continue
#define BUTTERFLY(radix, ROW, J, idle) PLACE(ROW, J, idle); cplx *z = held + round * radix
#define SKIP_PAST_END() if (ragged && first + (count)row >= end) continue

// Element i + ahead, as the arguments of a load or store that counts from element i.
#define AHEAD_interleaved(a, b, i, ahead) (a) + 2 * (i), b, ahead
#define AHEAD_planar(a, b, i, ahead) (a) + (i), (b) + (i), ahead
#define AHEAD_blocked(a, b, i, ahead) carried((a) + blocked_at(i), i, ahead), b, ahead

// If two places within a block add up to one in the next, its imaginary parts lie between.
INLINE __global real *carried(__global real *start, long i, long ahead)
{
    return (uint)i % BLOCK >= BLOCK - (uint)ahead % BLOCK ? start + BLOCK : start;
}

{% if target.volatile_barriers %}
// The compiler may mix up what work-items computed before a barrier, so all they keep is in memory.
#define BARRIER(flags) {                                                 \
        volatile cplx kept[sizeof held / sizeof *held];                  \
        volatile uint number = item;                                     \
        for (int k = 0; k < sizeof held / sizeof *held; k++)             \
            kept[k] = held[k];                                           \
        barrier(flags);                                                  \
        for (int k = 0; k < sizeof held / sizeof *held; k++)             \
            held[k] = kept[k];                                           \
        item = number;                                                   \
    }
{% else %}
#define BARRIER barrier
{% endif %}
