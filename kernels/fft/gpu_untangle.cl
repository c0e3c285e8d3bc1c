{# Writes the tile in local memory as a real transform's spectrum. #}
{% from "fft/gpu_loops.cl" import butterflies_of, each_point, level_of_line with context %}
{% set exchange, n = p.exchanges[-1], step.packed_length(step.dst) %}
{% set stage, pairs = p.untangling %}
{% call butterflies_of(stage, "if it exists", holds=false) %}
        const cplx level = {{ level_of_line() }};
        __local const cplx *points = tile + row * {{ exchange.line }};
{{ each_point(stage) }} {
            const count nth = (count)j + k * {{ stage.count }};
            if (nth >= {{ pairs }})
                continue;
            const count mirror = k == 0 && nth == 0 ? 0 : {{ n }} - nth;
            untangle{{ id }}(ALL_BUFFERS, line, line.dst + nth * {{ step.dst_step }}, points[nth * {{ exchange.frequency }}],
                      points[mirror * {{ exchange.frequency }}], level);
        }
{% endcall %}
