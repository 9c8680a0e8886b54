"""How surveys, waveforms and temperature tables become one row for each acquisition of an arrester."""
