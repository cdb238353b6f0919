"""From a face surface to a template, and from templates to scores."""

MATCHERS = ("default", "dct", "lgt")
