{# What `grid.cl` and `cpu_resample.cl` share. Needs: step, p. #}
{% set inverse = step.src.form == "onto_grid" %}
{% set samples = step.src.gridded %}
{% set points = step.src.length if inverse else step.src.rows %}
{% set reach = p.taps | map(attribute="offset") | map("abs") | max %}

{# Whether the taps around these points stay clear of the ends. #}
{% macro is_inside(lowest, highest) -%}
{{ lowest }} > {{ reach }}{{ " && %s < %d" % (highest, (samples + 1) // 2 - reach) if inverse }}
{%- endmacro %}

{% macro horner(coefficients) -%}
{{ "(" * (coefficients | length - 1) }}{% for c in coefficients %}{{ " * square + " if not loop.first }}R({{ "%.17e" % c }}){{ ")" if not loop.first }}{% endfor %}
{%- endmacro %}

{# Runs its body for each tap, whose weight at `t` is even + t odd. #}
{% macro each_tap(type) %}
    const {{ type }} square = t * t;
    {{ type }} even, odd;
{% for tap in p.taps %}
    even = {{ horner(tap.even) }};
    odd = {{ horner(tap.odd) }};
{{ caller(loop.index0, tap) }}{% endfor %}
{% endmacro %}
