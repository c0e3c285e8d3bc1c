    // Each butterfly's norms, and then those of its line. The last round turns them into divisors.
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        const cplx norms = {{ s.of_spectra }} ? spectrum_norms(z, {{ s.live }}, j, {{ stage.count }}, {{ points // 2 }}) : norms_of(z, {{ s.live }});
        spares[row * {{ p.tiling.spares }} + j] = {{ stage.count == 1 }} ? divisors_of(norms) : norms;
    }
{% for join, values in s.joins %}
    BARRIER(CLK_LOCAL_MEM_FENCE);
    FOR(round, {{ join.rounds }}) {
        PLACE({{ join.place }});
        __local cplx *spare = spares + row * {{ p.tiling.spares }};
        const cplx norms = joined_norms(spare, {{ join.radix }}, j, {{ join.count }}, {{ values }});
        spare[j] = {{ loop.last }} ? divisors_of(norms) : norms;
    }
{% endfor %}
    if ({{ stage.count > 1 }})
        BARRIER(CLK_LOCAL_MEM_FENCE);
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        const cplx both = spares[row * {{ p.tiling.spares }}];
        FOR(k, {{ s.live }}) {
            const uint at = j + k * {{ stage.count }};
            const cplx by = {{ not s.of_spectra }} || at == 0 ? both : at <= {{ points // 2 }} ? cplx(both.x, both.x) : cplx(both.y, both.y);
            z[k] = normalized(z[k], by.x, by.y);
        }
    }
