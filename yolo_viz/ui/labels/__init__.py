"""The Labels page, and the reading and keeping of the data sets that visitors pick."""
