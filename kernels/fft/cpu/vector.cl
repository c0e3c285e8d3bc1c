{# One vector in memory: point `nth` of the lines from `first` on, or along a line, the points from `nth` on. #}
{% set across, port = move.mode != "along", move.lanes %}
// Lane by lane, for edges and odd cases. Idle lanes load what the first does.
OUTLINE void {{ name }}_each(BUFFERS, Lanes *z, count first, count partner, count nth, int live)
{
    Line line = {{ name }}_line(batch, first, partner);
    for (int lane = 0; lane < live; lane++) {
{% if loads %}
        const cplxv found = {{ name }}_one(ALL_BUFFERS, line, nth, 0);
        if (lane == 0)
            z->all = found;
        set_lane(z, lane, first_lane(found));
{% else %}
        {{ name }}_one(ALL_BUFFERS, line, nth, 0, splat(get_lane(z, lane)));
{% endif %}
        if ({{ not across }})
            nth++;
        else if ({{ not port.links }})
            line.inner++; // which is the next element
        else
            line = {{ name }}_line(batch, first + lane + 1, partner);
    }
}

INLINE {{ "cplxv" if loads else "void" }} {{ name }}_vector(BUFFERS, count first, count partner, count nth, int live{{ ", cplxv z" if not loads }})
{
    const Line line = {{ name }}_line(batch, first, partner), last = locate{{ id }}(batch, first + {{ lanes - 1 if across else 0 }});
    const count at = line.{{ end }} + nth * {{ port.side.stride }}, SPAN = {{ port.verbs.span }};
    Lanes spread;
{% if loads %}
    if ({{ move.is_whole }})
        return {{ port.name }}(ALL_BUFFERS, line, nth, 0);
    spread.all = ZERO;
    {{ name }}_each(ALL_BUFFERS, &spread, first, partner, nth, live);
    return spread.all;
{% else %}
    if ({{ move.is_whole }})
        {{ port.name }}(ALL_BUFFERS, line, nth, 0, z);
    else
        spread.all = z, {{ name }}_each(ALL_BUFFERS, &spread, first, partner, nth, live);
{% endif %}
}
