{# The L2 norms of two sequences, of which a work-item sees n points. #}

{# Runs its body on `a`, one value of sequence `which`, for every value. #}
{% macro each_value(kind, rarely) %}
    #pragma unroll{{ " 1" if rarely and kind == "local" }}
    for (int k = 0; k < n; k++) {
{% if kind == "spectrum" %}
        const uint at = j + k * step;
        const cplx both = at == 0 ? WEIGHT_OF_ZERO * z[k] : z[k];
        if (at > middle)
            {{ caller("both.x", "y") }};
        else
            {{ caller("both.x", "x") }};
        if (at > middle || at == 0)
            {{ caller("both.y", "y") }};
        else
            {{ caller("both.y", "x") }};
{% else %}
        const cplx both = {{ "j + k * step < end ? z[j + k * step] : 0" if kind == "local" else "z[k]" }};
        {{ caller("both.x", "x") }};
        {{ caller("both.y", "y") }};
{% endif %}
    }
{%- endmacro %}

{% macro body(kind) %}
{
    cplx sum = 0, top = 0;
{% call(a, which) each_value(kind, false) %}sum.{{ which }} += {{ a }} * {{ a }}{% endcall %}

    if (IS_SOUND(sum.x) && IS_SOUND(sum.y))
        return (cplx)(root(sum.x), root(sum.y));
{% call(a, which) each_value(kind, true) %}top.{{ which }} = larger(top.{{ which }}, {{ a }}){% endcall %}

    const cplx unit = (cplx)(unit_of(top.x), unit_of(top.y));
    sum = 0;
{% call(a, which) each_value(kind, true) %}sum.{{ which }} += square({{ a }}, unit.{{ which }}){% endcall %}

    return (cplx)(root(sum.x), root(sum.y)) * unit;
}
{%- endmacro %}
// Of the real parts, and of the imaginary ones.
INLINE cplx norms_of(const cplx *z, int n)
{{ body("registers") }}

// Of two half spectra. z[k] is point j + k step of a line that has both at frequency 0, then the
// first up to `middle`, and then the second.
INLINE cplx spectrum_norms(const cplx *z, int n, uint j, uint step, uint middle)
{{ body("spectrum") }}

// Of the norms j + k step before `end`. Reading them again spares the registers that hold points.
INLINE cplx joined_norms(__local const cplx *z, int n, uint j, uint step, uint end)
{{ body("local") }}
