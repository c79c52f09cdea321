"""Every claim of both papers, beside what we measure.

`card` reads and writes the outcome and loads no maths. `compute` makes it from the studies, each
a module that declares its claims and measures them. `rules` turns the numbers into verdicts.
"""
