"""Error rates of a matcher on a data set: protocols, intervals and reports."""
