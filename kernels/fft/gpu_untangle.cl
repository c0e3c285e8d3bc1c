{# Writes the tile in local memory as a real transform's spectrum. #}
{% from "fft/gpu_loops.cl" import butterflies_of, each_point, level_of_line with context %}
{% set exchange, n = p.exchanges[-1], step.packed_length(step.dst) or step.dst.length %}
{% set stage, pairs = p.untangling %}
{% call butterflies_of(stage, "if it exists", holds=false) %}
        const cplx level = {{ level_of_line() }};
{% if step.folded %}
        const bool own_mirror = ({{ n + 2 * step.dst_step }} - 2 * line.dst) % {{ step.dst_step }} == 0;
        const uint mirror_row = own_mirror ? row : row ^ 1;
        const count mirror = {{ n // step.dst_step }} - (line.dst > {{ n % step.dst_step }});
{% else %}
        const uint mirror_row = row;
        const count mirror = {{ n }};
{% endif %}
        __local const cplx *points = tile + row * {{ exchange.line }}, *mirrors = tile + mirror_row * {{ exchange.line }};
{{ each_point(stage) }} {
            const count nth = (count)j + k * {{ stage.count }}, at = line.dst + nth * {{ step.dst_step }};
            if ({{ "at > %d" % (n // 2) if step.folded else "nth >= %d" % pairs }})
                break;
            const bool zero = k == 0 && {{ "at" if step.folded else "nth" }} == 0;
            untangle{{ id }}(ALL_BUFFERS, line, at, points[nth * {{ exchange.frequency }}],
                      *(zero ? points : mirrors + (mirror - nth) * {{ exchange.frequency }}), level);
        }
{% endcall %}
