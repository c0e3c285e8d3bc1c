{# The arithmetic of `Normalize`. The family has defined `every`. #}
{% if precision == "double" %}
#define BITS(a) as_long{{ lanes }}(a)
#define FROM_BITS(a) as_double{{ lanes }}(a)
#define BITS_OF_ONE 0x3ff0000000000000L
#define FRACTION 0x000fffffffffffffL
#define LEAST_UNIT 0x1p-1022
#define LARGEST_UNIT 0x1p1022
#define LEAST_ENERGY 0x1p-900
{% else %}
#define BITS(a) as_int{{ lanes }}(a)
#define FROM_BITS(a) as_float{{ lanes }}(a)
#define BITS_OF_ONE 0x3f800000
#define FRACTION 0x007fffff
#define LEAST_UNIT 0x1p-126f
#define LARGEST_UNIT 0x1p126f
#define LEAST_ENERGY 0x1p-90f
{% endif %}

// In a half spectrum, every frequency but 0 stands for two.
#define WEIGHT_OF_ZERO R(0.7071)

// Passes over a NaN. PoCL would call fabs and fmax as functions, and GPUs lack a double fmax.
INLINE part larger(part top, part a)
{
    const part size = {{ "a > -a ? a : -a" if lanes else "fabs(a)" }};
    return {{ "size > top ? size : top" if lanes or precision == "double" else "fmax(top, size)" }};
}

// The power of two at or below |a|, as far as it and its reciprocal are normal numbers.
INLINE part unit_of(part a)
{
    const part size = larger(LEAST_UNIT, a);
    return size < LARGEST_UNIT ? FROM_BITS(BITS(size) & ~FRACTION) : LARGEST_UNIT;
}

// a / unit, which is exact for a power of two and otherwise at most 13% more.
INLINE part in_units(part a, part unit) { return a * FROM_BITS(2 * BITS_OF_ONE - BITS(unit)); }

// The square root within 2%: a guess at its reciprocal from the exponent, and a step of Newton's.
INLINE part root(part a)
{
    const part guess = FROM_BITS(BITS_OF_ONE / 2 * 3 - (BITS(a) >> 1)), near = a * guess;
    return near * (R(1.5) - R(0.5) * near * guess);
}

// The body of a function that gives the L2 norms of two sequences, x and y. VALUES(loop, visit) must
// visit each value. If a sum overflows or loses its terms, it is taken again in units of the largest.
#define ADD_SQUARE(which, a) sum.which += (a) * (a)
#define FIND_LARGEST(which, a) unit.which = larger(unit.which, a)
#define ADD_IN_UNITS(which, a) ADD_SQUARE(which, in_units(a, unit.which))
#define IS_SOUND(energy) ((energy >= LEAST_ENERGY) & (energy <= LARGEST_UNIT))
#define RETURN_NORMS(VALUES)                                 \
    point sum = ZERO, unit = ZERO;                           \
    VALUES(FOR, ADD_SQUARE)                                  \
    if (every(IS_SOUND(sum.x) & IS_SOUND(sum.y)))            \
        return POINT(root(sum.x), root(sum.y));              \
    VALUES(LOOP, FIND_LARGEST)                               \
    sum = ZERO, unit = POINT(unit_of(unit.x), unit_of(unit.y)); \
    VALUES(LOOP, ADD_IN_UNITS)                               \
    return POINT(root(sum.x) * unit.x, root(sum.y) * unit.y);

// Silence has the divisor 0, and comes out as silence. What is not finite has the divisor NaN.
INLINE part divisor_of(part norm, part unit) { return norm == 0 ? norm : unit + (norm - norm); }

// Two signals divided by these differ in norm by a factor of at most 1.5.
INLINE point divisors_of(point norms)
{
    const part mantissa = FROM_BITS((BITS(norms.x) & FRACTION) | BITS_OF_ONE);
    const part second = R(1.333) * in_units(norms.y, mantissa);
    return POINT(divisor_of(norms.x, unit_of(norms.x)), divisor_of(norms.y, unit_of(second)));
}

// A signal that is not finite goes in as silence, so that it spares its partner.
INLINE point normalized(point z, part by_x, part by_y)
{
    return POINT(by_x == by_x ? in_units(z.x, by_x) : 0, by_y == by_y ? in_units(z.y, by_y) : 0);
}
