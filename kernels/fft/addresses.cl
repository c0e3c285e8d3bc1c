{# Expressions that address a port of `step`, for the `line` in scope. #}
{% macro pointers(port) -%}
{{ "%s_a, %s_b" % (port.buffer, port.buffer) if port.buffer in ("src", "dst") else "%s, %s" % (port.buffer, port.buffer) }}
{%- endmacro %}

{% macro element(port, signal, position) -%}
{% if step.inner > 1 -%}
(long)({{ signal }}) * {{ port.rows * step.inner }} + line.inner + (long)({{ position }}) * {{ step.inner }}
{%- else -%}
(long)({{ signal }}) * {{ port.rows }} + ({{ position }})
{%- endif %}
{%- endmacro %}

{# The signal of a line. The odd forms have a second sequence, if `has_second`: it is in
   `second_signal`, `port.partner` positions further on. #}
{% macro signal_of(port, outer="line.outer") -%}
{% set pairs = (port.kin + 1) // 2 -%}
{% if not port.form.startswith("odd") or port.partner -%}
{{ outer }}
{%- elif port.kin % 2 and port.kin < port.signals -%}
2 * {{ outer }} - {{ outer }} / {{ pairs }}
{%- else -%}
2 * {{ outer }}
{%- endif %}
{%- endmacro %}

{% macro second_signal(port) -%}
{{ signal_of(port) }}{{ "" if port.partner else " + 1" }}
{%- endmacro %}

{% macro has_second(port, outer="line.outer") -%}
{{ "(!line.alone)" if port.partner else "((%s + 1) %% %d != 0)" % (outer, (port.kin + 1) // 2) if port.kin % 2 else "true" }}
{%- endmacro %}

{# A real sample. In a complex array, samples 2j and 2j + 1 are the parts of element j. #}
{% macro sample(port, signal, position) -%}
{% if port.layout == "real" -%}
{{ port.buffer }}_a[{{ element(port, signal, position) }}]
{%- else -%}
*part_{{ port.layout }}({{ pointers(port) }}, {{ element(port, signal, "(%s) >> 1" % position) }}, ({{ position }}) & 1)
{%- endif %}
{%- endmacro %}

{# A tapered signal is centred on position 0, so its padding lies between its halves. #}
{% macro in_padding(port, position) -%}
(ucount)({{ position }} - {{ (port.gridded + 1) // 2 }}) < {{ port.length - port.gridded }}
{%- endmacro %}

{% macro unpadded(port, position) -%}
({{ position }} < {{ (port.gridded + 1) // 2 }} ? {{ position }} : {{ position }} - {{ port.length - port.gridded }})
{%- endmacro %}

{# The arguments of a layout's load or store. `ahead` is a constant number of positions, kept apart
   so that all points of a butterfly share one address and differ in an immediate offset. #}
{% macro place(port, signal, position, ahead) -%}
{{ "AHEAD_%s(%s, %s, (long)(%s) * %d)" % (port.layout, pointers(port), element(port, signal, position), ahead, step.inner) if ahead else "%s, %s" % (pointers(port), element(port, signal, position)) }}
{%- endmacro %}

{% macro load(port, signal, position, verb=p.load, ahead="") -%}
{{ verb }}_{{ port.layout }}({{ place(port, signal, position, ahead) }})
{%- endmacro %}

{% macro store(port, signal, position, value, verb=p.store, ahead="") -%}
{{ verb }}_{{ port.layout }}({{ place(port, signal, position, ahead) }}, {{ value }})
{%- endmacro %}
