    // Each butterfly's sum, and then that of its line. The last round turns it into the mean.
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        cplx total = 0;
        FOR(k, {{ stage.radix }})
            total += z[k];
        spares[row * {{ p.tiling.spares }} + j] = {{ "total" if s.joins else s.mean }};
    }
{% for join, values in s.joins %}
    BARRIER(CLK_LOCAL_MEM_FENCE);
    FOR(round, {{ join.rounds }}) {
        PLACE({{ join.place }});
        __local cplx *spare = spares + row * {{ p.tiling.spares }};
        cplx total = 0;
        FOR(k, {{ join.radix }})
            if (j + k * {{ join.count }} < {{ values }})
                total += spare[j + k * {{ join.count }}];
        spare[j] = {{ s.mean if loop.last else "total" }};
    }
{% endfor %}
    if ({{ stage.count > 1 }})
        BARRIER(CLK_LOCAL_MEM_FENCE);
