{# No vector lies in one piece, so points move one by one. #}
        Line lines[LANES];
        FOR(lane, LANES)
            lines[lane] = {{ name }}_line(batch, NUMBER(lane), partner);
        LOOP(nth, n) {
            Lanes z;
{% if loads %}
            FOR(lane, LANES)
                set_lane(&z, lane, first_lane({{ name }}_one(ALL_BUFFERS, lines[lane], nth, 0)));
            *SLOT(points, slots[nth]) = z.all;
{% else %}
            z.all = *SLOT(points, slots[nth]);
            FOR(lane, LANES)
                {{ name }}_one(ALL_BUFFERS, lines[lane], nth, 0, splat(get_lane(&z, lane)));
{% endif %}
        }
