{# A `Superstep`: how many units it has, and the work on some of them. #}
{% set first = superstep.passes[0] %}
{% set lines = fused.lines_in_kernel(first.pass_) %}
INLINE count units{{ id }}(count batch)
{
{% if superstep.passes[1:] %}
    return ({{ lines }} - 1) / {{ first.chunk_lines }} + 1;
{% else %}
    const count run = {{ first.tile.run or lanes }}, vectors = (({{ lines }} - 1) / run + 1) * ((run - 1) / LANES + 1);
    return (vectors - 1) / {{ first.tile.vectors }} + 1;
{% endif %}
}

// Only the self-check gives `needed`, which says what lots it needs.
INLINE void superstep{{ id }}(BUFFERS, __local cplxv *shared, count worker, count begin, count end, volatile __global uint *needed)
{
{% if superstep.passes[1:] %}
    __global real *const all_work = work, *const all_hold = hold;
    for (count chunk = begin; chunk < end; chunk++) {
        if (needed && !needed[chunk])
            continue;
{% for buffer, reals in superstep.private.items() %}
        {{ buffer }} = all_{{ buffer }} - (long)(chunk - worker) * {{ reals }}; // each chunk falls on this worker's part
{% endfor %}
{% for p in superstep.passes %}
        for (count vector = 0; vector < {{ p.chunk_vectors }}; vector += {{ p.tile.vectors }})
            pass{{ p.number }}(ALL_BUFFERS, shared, vector, chunk * {{ p.chunk_lines }}, least((chunk + 1) * {{ p.chunk_lines }}, {{ fused.lines_in_kernel(p.pass_) }}));
{% endfor %}
    }
{% else %}
    if (needed && !needed[worker])
        return;
{% if outbox %}
    Outbox waiting = {shared, dst_a, 0}, *outbox = &waiting;
{% endif %}
    for (count tile = begin; tile < end; tile++)
        pass{{ first.number }}(ALL_BUFFERS, shared, tile * {{ first.tile.vectors }}, 0, {{ lines }}{{ outbox }});
{% if outbox %}
    send_all(outbox);
{% endif %}
{% endif %}
}
