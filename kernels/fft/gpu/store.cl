    if ({{ pass_.src.memory.buffer == pass_.dst.memory.buffer or stage.radix == 1 }})
        item = anew(item) % {{ kernel.group }};
    FOR(round, {{ stage.rounds }}) {
        BUTTERFLY({{ stage.radix }}, {{ stage.place }});
        SKIP_PAST_END();
        const Line line = locate{{ id }}(batch, first + (count)row);
        FOR(k, {{ stage.radix }})
            if ({{ pass_.points(pass_.dst) >= stage.radix * stage.count }} || (count)j + k * {{ stage.count }} < {{ pass_.points(pass_.dst) }})
                {{ put(0, "j", "k * %d" % stage.count, "z[k]") }};
    }
