"""From a face surface to a template, and from templates to scores."""

MATCHERS = ("default", "dct", "lgt")
VARIANTS = ("dct-closest", "lgt-all", "lgt-nose-eye")  # the alternatives that the papers describe
