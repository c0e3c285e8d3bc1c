{# The stage of a large prime: see `clbench/fft/codegen/gpu/shared_prime.py`. #}
    if ({{ s.waits }})
        BARRIER(CLK_LOCAL_MEM_FENCE);
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        {{ s.twiddles | indent(8) }}
        __local cplx *slot = shared + ({{ s.write[0] }});
        FOR(k, {{ stage.radix }})
            slot[k * {{ s.write[1] }}] = z[k];
    }
    BARRIER(CLK_LOCAL_MEM_FENCE{{ " | CLK_GLOBAL_MEM_FENCE" if s.fences_global }});
{% for sweep in s.sweeps %}
    FOR(round, {{ (sweep.butterflies - 1) // kernel.group + 1 }}) {
        const uint i = item + round * {{ kernel.group }};
        if ({{ sweep.butterflies % kernel.group > 0 }} && i >= {{ sweep.butterflies }})
            continue;
        __local cplx *slot = shared + ({{ sweep.place }});
        cplx z[{{ sweep.radix }}];
        FOR(k, {{ sweep.radix }})
            z[k] = slot[k * {{ sweep.apart }}];
        {{ sweep.code | indent(8) }}
        FOR(k, {{ sweep.radix }})
            slot[k * {{ sweep.apart }}] = z[k];
    }
    BARRIER(CLK_LOCAL_MEM_FENCE);
{% endfor %}
    item = anew(item) % {{ kernel.group }};
    FOR(round, {{ s.reader.rounds }}) {
        BUTTERFLY({{ s.reader.radix }}, {{ s.reader.place }});
        __local const cplx *slot = shared + ({{ s.read[0] }});
        FOR(k, {{ s.reader.radix }})
            z[k] = slot[k * {{ s.read[1] }}];
    }
