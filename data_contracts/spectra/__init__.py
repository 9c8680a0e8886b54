"""Infrared spectra as spectrometers and their programs save them, and the sheets that describe them."""
