{# A pass with no transform needs no tile. Unrolled, a line's points share their arithmetic. #}
INLINE void pointwise{{ id }}(BUFFERS, count first, int live)
{
{% if p.src.mode == "across" %}
    const Line line = locate{{ id }}(batch, first);
    const count at = line.src, SPAN = {{ p.src.lanes.verbs.span }};
    if (({{ p.src.is_whole }}) && ({{ p.dst.is_whole }})) {
        cplxv z[{{ pass_.length }}];
        FOR(k, {{ pass_.length }}) z[k] = load{{ id }}_lanes(ALL_BUFFERS, line, 0, k);
        FOR(k, {{ pass_.length }}) store{{ id }}_lanes(ALL_BUFFERS, line, 0, k, z[k]);
        return;
    }
{% endif %}
    LOOP(lane, live) LOOP(k, {{ pass_.length }}) {
        const Line own = locate{{ id }}(batch, first + lane);
        store{{ id }}_one(ALL_BUFFERS, own, k, 0, load{{ id }}_one(ALL_BUFFERS, own, k, 0));
    }
}
