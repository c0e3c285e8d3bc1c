{# The norms of what a vector of lines holds, before it is packed. Needs: id, step, n, slot_in. #}
{% set packed = step.src.length %}
{% set start = packed % 2 %}

{# Runs its body with two values of each sequence: those of the first in `a`, and the second in `b`. #}
{% macro each_pair() %}
    for (count k = {{ start }}; k < {{ packed // 2 + start }}; k++) {
        const cplxv low = *SLOT(points, {{ slot_in }}[k]), high = *SLOT(points, {{ slot_in }}[{{ packed - 1 + start }} - k]);
        const cplxv {{ "a = low, b = high" if step.src.is_spectrum else "a = {low.x, high.x}, b = {low.y, high.y}" }};
{{ caller() }}    }
{%- endmacro %}
INLINE cplxv norms{{ id }}(BUFFERS, __local cplxv *points)
{
    const real weight = {{ "WEIGHT_OF_ZERO" if step.src.is_spectrum else 1 }};
    const cplxv zero = {{ "{weight * points[0].x, weight * points[0].y}" if start else "splat(0)" }};
    cplxv sum = {zero.x * zero.x, zero.y * zero.y};
{% call each_pair() %}
        sum = addv(sum, (cplxv){a.x * a.x + a.y * a.y, b.x * b.x + b.y * b.y});
{% endcall %}

    const Lanes energies = {sum};
    int sound = 1;
    for (int lane = 0; lane < LANES; lane++)
        sound &= IS_SOUND(energies.parts[0][lane]) & IS_SOUND(energies.parts[1][lane]);
    if (sound)
        return (cplxv){root(sum.x), root(sum.y)};

    cplxv top = {larger(0, zero.x), larger(0, zero.y)};
{% call each_pair() %}
        top = (cplxv){larger(larger(top.x, a.x), a.y), larger(larger(top.y, b.x), b.y)};
{% endcall %}

    const cplxv unit = {unit_of(top.x), unit_of(top.y)};
    sum = (cplxv){square(zero.x, unit.x), square(zero.y, unit.y)};
{% call each_pair() %}
        sum = addv(sum, (cplxv){square(a.x, unit.x) + square(a.y, unit.x), square(b.x, unit.y) + square(b.y, unit.y)});
{% endcall %}

    return (cplxv){root(sum.x) * unit.x, root(sum.y) * unit.y};
}
