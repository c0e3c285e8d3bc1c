{# Needs: precision, the types `part` and `point`, and `lanes` if they are vectors. #}
// Two real signals in one complex transform share its rounding errors. So each is first divided by
// a power of two near its L2 norm, its level, and multiplied by that again at the end.
{% set width = lanes | default("") %}
{% if precision == "double" %}
#define BITS(a) as_long{{ width }}(a)
#define FROM_BITS(a) as_double{{ width }}(a)
#define RECIPROCALS(z) as_double2(2 * BITS_OF_ONE - as_long2(z))
#define BITS_OF_ONE 0x3ff0000000000000L
#define FRACTION 0x000fffffffffffffL
#define LEAST_UNIT 0x1p-1022
#define LARGEST_UNIT 0x1p1022
#define LEAST_ENERGY 0x1p-900
{% else %}
#define BITS(a) as_int{{ width }}(a)
#define FROM_BITS(a) as_float{{ width }}(a)
#define RECIPROCALS(z) as_float2(2 * BITS_OF_ONE - as_int2(z))
#define BITS_OF_ONE 0x3f800000
#define FRACTION 0x007fffff
#define LEAST_UNIT 0x1p-126f
#define LARGEST_UNIT 0x1p126f
#define LEAST_ENERGY 0x1p-90f
{% endif %}

// PoCL would call fabs and fmax as functions, and GPUs lack a double fmax. LARGER passes over a NaN.
#define ABS(a) {{ "((a) > -(a) ? (a) : -(a))" if width else "fabs(a)" }}
#define LARGER(top, a) {{ "(ABS(a) > (top) ? ABS(a) : (top))" if width or precision == "double" else "fmax(top, fabs(a))" }}

// In a half spectrum, every frequency but 0 stands for two.
#define WEIGHT_OF_ZERO R(0.7071)

// Whether a sum of squares has neither overflowed nor lost its terms. If it has, it is taken again
// in units of the largest term.
#define IS_SOUND(energy) (((energy) >= LEAST_ENERGY) & ((energy) <= LARGEST_UNIT))

INLINE part larger(part top, part a) { return LARGER(top, a); }

// The power of two at or below |a|, as far as it and its reciprocal are normal numbers.
INLINE part unit_of(part a)
{
    const part size = larger(LEAST_UNIT, a);
    return size < LARGEST_UNIT ? FROM_BITS(BITS(size) & ~FRACTION) : LARGEST_UNIT;
}

// a / unit, which is exact for a power of two and otherwise at most 13% more.
INLINE part in_units(part a, part unit) { return a * FROM_BITS(2 * BITS_OF_ONE - BITS(unit)); }
INLINE part square(part a, part unit) { return in_units(a, unit) * in_units(a, unit); }

// The square root within 2%: a guess at its reciprocal from the exponent, and a step of Newton's.
INLINE part root(part a)
{
    const part guess = FROM_BITS(BITS_OF_ONE / 2 * 3 - (BITS(a) >> 1)), near = a * guess;
    return near * (R(1.5) - R(0.5) * near * guess);
}

// Silence has the level 0, and comes out as silence. What is not finite has the level NaN.
INLINE part level_of(part norm, part unit) { return norm == 0 ? norm : unit + (norm - norm); }

// Two signals divided by their levels differ in norm by a factor of at most 1.5.
INLINE point levels_of(point norms)
{
    const part mantissa = FROM_BITS((BITS(norms.x) & FRACTION) | BITS_OF_ONE);
    const part second = R(1.333) * in_units(norms.y, mantissa);
    return (point){level_of(norms.x, unit_of(norms.x)), level_of(norms.y, unit_of(second))};
}

// A signal that is not finite goes in as silence, so that it spares its partner.
{% if width %}
INLINE cplxv levelledv(cplxv z, realv of_x, realv of_y)
{
    return (cplxv){of_x == of_x ? in_units(z.x, of_x) : 0, of_y == of_y ? in_units(z.y, of_y) : 0};
}
{% else %}
INLINE cplx levelled(cplx z, cplx level) { return level == level ? z * RECIPROCALS(level) : 0; }
{% endif %}
