"""Fits and exports the two published matchers, `dct` and `lgt`."""
