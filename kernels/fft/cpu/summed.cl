{# A tile of bundles. The frames of each go through it in turn, and then it takes their summed powers. #}
{% set bins = p.dst.row_points %}
    __local cplxv *sums = shared + {{ tile.slots }}; // of two bins each
    __global const uint *places = TABLE(uint, {{ p.dst.rows[0][0] }});
#define BIN(k) SLOT(shared, places[least(k, {{ bins - 1 }})])
    LOOP(k, {{ (bins + 1) // 2 }})
        sums[k] = ZERO;
    for (frame = 0; frame < frames_bundle; frame++) {
        load{{ id }}(ALL_BUFFERS, shared, vectors);
        transform{{ id }}(ALL_BUFFERS, shared, sums, vectors[0], 0);
        LOOP(k, {{ (bins + 1) // 2 }}) {
            const cplxv a = *BIN(2 * k), b = *BIN(2 * k + 1);
            sums[k] = plus(sums[k], POINT(a.x * a.x + a.y * a.y, b.x * b.x + b.y * b.y));
        }
    }
    LOOP(k, {{ (bins + 1) // 2 }}) {
        *BIN(2 * k + 1) = POINT(sums[k].y, 0);
        *BIN(2 * k) = POINT(sums[k].x, 0);
    }
#undef BIN
    store{{ id }}(ALL_BUFFERS, shared, vectors);
