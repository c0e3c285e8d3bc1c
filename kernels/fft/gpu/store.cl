    if ({{ step.src.view.buffer == step.dst.view.buffer or stage.radix == 1 }})
        item = anew(item) % {{ kernel.group }};
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        SKIP_PAST_END();
        const Line line = locate{{ id }}(batch, first + (count)row);
        FOR(k, {{ stage.radix }})
            if ({{ step.points(step.dst) >= stage.radix * stage.count }} || (count)j + k * {{ stage.count }} < {{ step.points(step.dst) }})
                store{{ id }}(ALL_BUFFERS, line, j, k * {{ stage.count }}, z[k]);
    }
