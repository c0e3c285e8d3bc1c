{# From the number of a line of pass `id` to its coordinates. #}
INLINE Line locate{{ id }}(count batch, ucount number)
{
    Line line = {0, 0, 0, 0, 0, 1};
{% if fused.strip %}
    // Lines are counted a strip of columns at a time.
    const ucount width = {{ fused.strip }}, strips = {{ fused.columns }} / width, lines = {{ pass_.lines // fused.blocks }};
    const ucount block = number / lines, within = number % lines;
    number = (block / strips * lines + within / width * width) * strips + block % strips * width + within % width;
{% endif %}
    line.inner = number % {{ pass_.inner }}, number /= {{ pass_.inner }};
    count turn;
{% for digit in pass_.digits | reverse %}
    turn = number % {{ digit.count }}, number /= {{ digit.count }};
    if ({{ digit.zigzag }})
        turn = turn & 1 ? {{ digit.count - 1 }} - (turn >> 1) : turn >> 1;
    if ({{ digit.odd_pairs }})
        line.paired = turn < {{ digit.count - 1 }};
    line.src += turn * {{ digit.src }}, line.dst += turn * {{ digit.dst }};
    line.frequency += turn * {{ digit.frequency }}, line.signal += turn * {{ digit.signal }};
{% endfor %}
    if ({{ pass_.outer * fused.batch > 1 }})
        line.signal += number * {{ pass_.src.memory.signals // pass_.outer }};
    if ({{ pass_.outer % fused.batch > 0 }})
        line.paired = line.signal + 1 < batch * {{ pass_.src.memory.signals // fused.batch }};
    return line;
}
