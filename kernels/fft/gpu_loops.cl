{# Loops over an item's share of a tile. Needs: id, step, p, group. #}

{# Runs its body for each of an item's butterflies: number `j` of tile line `row`, held in `z`. #}
{% macro butterflies_of(stage, located=false, holds=true) %}
    #pragma unroll
    for (int round = 0; round < {{ stage.rounds }}; round++) {
        const uint row = {{ stage.coordinates[0] }}, j = {{ stage.coordinates[1] }};
{% if holds %}
        cplx *z = held + round * {{ stage.radix }};
{% endif %}
{% if stage.has_idle_items %}
{# A `break` would make compilers clone all the rounds, which Intel's vectorizer then mixes up. #}
        if (round == {{ stage.rounds - 1 }} && item >= {{ stage.lines * stage.count % group }})
            continue;
{% endif %}
{% if located == "if it exists" and p.ragged %}
        if (first + (count)row >= end)
            continue;
{% endif %}
{% if located == "or else the last" and p.ragged %}
        const Line line = locate{{ id }}(min(first + (count)row, end - 1));
{% elif located %}
        const Line line = locate{{ id }}(first + (count)row);
{% endif %}
{{ caller() }}    }
{% endmacro %}

{# The same for a stage that only moves points, where the tile is one run: as one long line. #}
{% macro densely(stage) %}
    #pragma unroll
    for (int round = 0; round < {{ stage.rounds }}; round++) {
{% if p.ragged or stage.has_idle_items %}
        if ((int)item >= {{ "(int)min(end - first, (count)%d)" % stage.lines if p.ragged else stage.lines }} * {{ step.length }} - round * {{ group }})
            continue;
{% endif %}
{{ caller() }}    }
{% endmacro %}

{% macro each_point(stage) %}
        #pragma unroll
        for (int k = 0; k < {{ stage.radix }}; k++)
{%- endmacro %}

{% macro level_of_line() -%}
{{ "norms[row * %d]" % p.norms.pitch if step.levelled else "1" }}
{%- endmacro %}
