"""The options of each command, as keywords and as flags."""
