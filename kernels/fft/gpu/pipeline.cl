// In each turn every pass does one slice of a chunk, {{ order.lag }} slices behind the pass before.
INLINE void take_tile(BUFFERS, __local cplx *shared, int chunks, uint ticket, volatile __global uint *done)
{
    const int slices = {{ order.slices }}, ring = {{ order.ring }};
    const uint turn_tiles = {{ passes | sum(attribute="slice_tiles") }};
    const int turn = ticket / turn_tiles;
    int tile = ticket % turn_tiles;
    // Tests of `tile` can become a switch on two or three bits, which Oclgrind gets wrong.
{% for p in passes %}
    {{ "" if loop.first else "else " }}if ({{ loop.last }} || ticket < turn * turn_tiles + {{ passes[: loop.index] | sum(attribute="slice_tiles") }}) {
        const int pass = {{ loop.index0 }}, slice = turn - {{ order.lag }} * pass, chunk = slice / slices;
        tile += slice % slices * {{ p.slice_tiles }} - {{ passes[: loop.index0] | sum(attribute="slice_tiles") }};
        if (slice < 0 || chunk >= chunks || tile >= {{ p.tiles }})
            return;
        const count start = (count)chunk * {{ p.chunk_lines }}, first = start + tile * {{ p.tiling.lines }};
        const count end = least(start + {{ p.chunk_lines }}, {{ fused.lines_in_kernel(p.pass_) }});
{% for buffer, nbytes in kernel.ring_bytes.items() %}
        {{ buffer }} -= (chunk - chunk % ring) * (long)({{ nbytes }} / sizeof(real));
{% endfor %}
        if ({{ not loop.first }})
            await(done + chunks * (pass - 1) + chunk, {{ passes[loop.index0 - 1].tiles }});
        if (first < end) // the last chunk may be short
            pass{{ loop.index0 }}(ALL_BUFFERS, shared, first, end, chunk < ring ? 0 : done + chunks * {{ loop.length - 1 }} + chunk - ring);
        if ({{ order.ring > 0 or not loop.last }})
            announce(done + chunks * pass + chunk);
    }
{% endfor %}
}
