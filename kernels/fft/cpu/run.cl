{# A tile of short lines moves as one `Run` of memory. #}
{% set run, pointers, layout = move.run, move.one.pointers, move.one.side.memory.layout %}
{% set piece, part = name ~ "_piece", ".s" ~ "0123456789abcdef"[: run.piece] %}
typedef {{ "double" if precision == "double" else "float" }}{{ run.piece if run.piece > 1 }} __attribute__((aligned(sizeof(real)))) {{ piece }};

// False if a line or a partner is missing, which leaves the tile to the general way.
INLINE bool {{ name }}_run(BUFFERS, __local cplxv *shared, const Vector *vectors)
{
    if (vectors[{{ move.vectors - 1 }}].live < LANES)
        return false;
    const Line line = locate{{ id }}(batch, vectors[0].first), last = locate{{ id }}(batch, vectors[0].first + {{ move.vectors }} * LANES - 1);
    if ({{ run.paired }} && last.signal + last.paired < line.signal + {{ 2 * move.vectors }} * LANES - 1)
        return false;
    const long start = {{ name }}_one_element(line, line.signal, 0);
    // Whole vectors pass through here, if they are to be streamed or blocks would cut the pieces.
    realv staged[2][{{ move.vectors * run.width }}];
    const int size = {{ move.vectors * run.width }};
#define PLANE(number) part_{{ layout }}({{ pointers }}, start, number)
#define PIECE(plane, column) *({{ "%s *)((real *)staged[plane]" % piece if layout == "blocked" or move.streams else "__global %s *)(PLANE(plane)" % piece }} + (v * LANES + lane) * {{ run.width }} + column)
    for (int i = 0; {{ loads and layout == "blocked" }} && i < size; i++) {
        const cplxv z = loadv_blocked({{ pointers }}, start + i * LANES);
        staged[0][i] = z.x, staged[1][i] = z.y;
    }
    LOOP(v, {{ move.vectors }}) {
        __local cplxv *points = shared + v * {{ tile.slots }};
        realv square[LANES] = {0};
{% for plane, start, columns in run.pieces %}
{% if loads %}
        FOR(lane, LANES) square[lane]{{ part }} = PIECE({{ plane }}, {{ start }});
        transpose(square);
{% for column, slot, xy in columns %}
        points[{{ slot }}].{{ xy }} = {{ name }}_one_map(POINT(square[{{ column }}], square[{{ column }}])).{{ xy }};
{% endfor %}
{% else %}
        FOR(column, LANES) square[column] = 0;
{% for column, slot, xy in columns %}
        square[{{ column }}] = {{ name }}_one_map(points[{{ slot }}]).{{ xy }};
{% endfor %}
        transpose(square);
        FOR(lane, LANES) PIECE({{ plane }}, {{ start }}) = square[lane]{{ part }};
{% endif %}
{% endfor %}
    }
    for (int i = 0; {{ not loads and layout == "blocked" }} && i < size; i++)
        storev_blocked({{ pointers }}, start + i * LANES, POINT(staged[0][i], staged[1][i]));
    FOR(plane, {{ run.planes if move.streams else 0 }})
        stream_run(PLANE(plane), staged[plane], size);
    return true;
#undef PLANE
#undef PIECE
}
