    // Each point meets its mirror in local memory, unless one item has both.
{% if stage.count > 1 %}
    if ({{ s.waits }})
        BARRIER(CLK_LOCAL_MEM_FENCE);
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        FOR(k, {{ stage.radix }})
            if (j + k * {{ stage.count }} < {{ points }})
                (shared + row * {{ s.pitch }} + j)[k * {{ stage.count }}] = z[k];
    }
    BARRIER(CLK_LOCAL_MEM_FENCE);
{% endif %}
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        const count n = {{ points }}, apart = {{ stage.count }};
{# Oclgrind rejects a negative index from just past an array's end, so this lies one before. #}
        __local const cplx *mirrors = shared + row * {{ s.pitch }} + n - 1 - j;
        cplx held_before[{{ stage.radix }}];
        FOR(k, {{ stage.radix }})
            held_before[k] = z[k];
        FOR(k, {{ stage.radix }}) {
            const count at = (count)j + k * apart;
            if (at >= n)
                continue;
            const bool is_zero = k == 0 && j == 0; // and the next is a constant for all k but one
            const bool is_low = (k + 1) * apart - 1 <= n / 2 || (k * apart <= n / 2 && at <= n / 2);
            const cplx own = is_zero ? POINT(z[0].x, 0) : z[k];
            const cplx mirror = is_zero ? POINT(z[0].y, 0) : apart > 1 ? mirrors[1 - k * apart] : held_before[(n - k) % n];
            const count pair = is_low ? at : n - at;
            cplx low = is_low ? own : mirror, high = is_low ? mirror : own;
            {{ s.code | indent(12) }}
            z[k] = is_low ? low : high;
        }
    }
