"""Every claim of both papers, beside what we measure.

An experiment's `claims.py` exports a `study.Study`, which declares its claims and measures them.
`compute` runs the studies, and `rules` turns their numbers into verdicts. `card` reads and writes
the outcome, and loads no maths.
"""
