{# A `Port`. Each access wraps the LOAD or STORE before it, and then takes its name. #}
{% set verb, result, z = ("LOAD", "point", "") if port.verbs.loads else ("STORE", "void", ", z") %}
INLINE long {{ port.name }}_element(Line line, count signal, count at)
{
    return (long)signal * {{ port.side.memory.rows * port.inner }} + line.inner + (long)at * {{ port.inner }};
}

#define ENTRY(table, from, ahead) {{ port.verbs.entry }}
#define SAMPLE(signal, at) part_{{ port.side.memory.layout }}({{ port.words.sample }})
#define {{ verb }}_SAMPLE(signal, at{{ z }}) ({{ port.verbs.sample.format(**port.words) }})
#define {{ verb }}(signal, from, ahead{{ z }}) ({{ port.verbs.point.format(**port.words) }})
{% for code, of_samples in port.links %}

{% if of_samples %}
INLINE {{ "void" if z else "part" }} {{ port.name }}_{{ loop.index }}(BUFFERS, Line line, count signal, count at{{ z and ", part z" }})
{
    const count SPAN = {{ port.verbs.span }};
    {{ code | indent }}
}
#undef {{ verb }}_SAMPLE
#define {{ verb }}_SAMPLE(signal, at{{ z }}) {{ port.name }}_{{ loop.index }}(ALL_BUFFERS, line, signal, at{{ z }})
{% else %}
INLINE {{ result }} {{ port.name }}_{{ loop.index }}(BUFFERS, Line line, count nth, count more, count signal, count from, count ahead{{ z and ", point z" }})
{
    const count at = from + ahead, SPAN = {{ port.verbs.span }};
    {{ code | indent }}
}
#undef {{ verb }}
#define {{ verb }}(signal, from, ahead{{ z }}) {{ port.name }}_{{ loop.index }}(ALL_BUFFERS, line, nth, more, signal, from, ahead{{ z }})
{% endif %}
{% endfor %}

INLINE point {{ port.name }}_map(point z) { return {{ port.maps }}; }

// Point nth + more of a line, where `more` is a constant.
INLINE {{ result }} {{ port.name }}(BUFFERS, Line line, count nth, count more{{ z and ", point z" }})
{
    const count from = line.{{ port.end }} + nth * {{ port.side.stride }}, ahead = more * {{ port.side.stride }};
{% if port.verbs.loads %}
    return {{ port.name }}_map(LOAD(line.signal, from, ahead));
{% else %}
    STORE(line.signal, from, ahead, {{ port.name }}_map(z));
{% endif %}
}
#undef ENTRY
#undef SAMPLE
#undef {{ verb }}_SAMPLE
#undef {{ verb }}
