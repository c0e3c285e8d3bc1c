{# What a vector of lines does about levels once it is read, unless tangling has seen to it. #}
{% from "fft/addresses.cl" import store with context %}
INLINE void gauge{{ id }}(BUFFERS, __local cplxv *points, Vector vector)
{
{% if step.measure_only %}
    const Lanes found = { {{ "" if step.digits else "levels_of" }}(norms{{ id }}(ALL_BUFFERS, points)) };
    for (int lane = 0; lane < vector.live; lane++) {
        const Line line = locate{{ id }}(vector.first + lane);
        {{ store(step.dst, "line.outer", "line.dst", "get_lane(&found, lane)") }};
    }
{% elif step.measures %}
    points[{{ tile.level_slot }}] = levels_of(norms{{ id }}(ALL_BUFFERS, points));
{% else %}
    Lanes stored;
    for (int lane = 0; lane < LANES; lane++)
        set_lane(&stored, lane, level{{ id }}(ALL_BUFFERS, locate{{ id }}(number_of(vector, lane))));
    points[{{ tile.level_slot }}] = stored.all;
{% endif %}
}
