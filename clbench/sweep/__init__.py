"""Options become cases, and workers measure them into a result file."""
