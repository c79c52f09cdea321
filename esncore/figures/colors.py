"""Colours by meaning, the same on every page.

They follow Okabe and Ito's colour-blind safe set and read on a light or a dark ground.
"""

TRUTH = "#8a8f98"  # a target, a clean signal, a reference line
INPUT = "#E69F00"  # what the network is given
OURS = "#1f8ad6"  # the network's estimate, and invariant features
PARTNER = "#D55E00"  # the second run of a pair
PCA = "#CC79A7"  # principal components, or another classic method to compare with
RAW = "#009E73"  # the units themselves
LEARNED = "#8f6fd8"  # the weights that training sets

# For things that are only told apart, such as units or classes. Label them too.
SERIES = (OURS, INPUT, RAW, PCA, PARTNER, "#56B4E9", "#b5a800", TRUTH, "#8f6fd8", "#a6763d")

# The page swaps these two for the theme's text and background colours.
INK = "#31333f"
PAPER = "#fefefe"

VARIANT = INK  # a second version of the method, beside OURS
TRAINING = "#9ccbee"  # OURS, on the data that it learned from

INK_SCALE = [[0, PAPER], [1, INK]]  # handwriting
SIGNED_SCALE = [[0, OURS], [0.5, PAPER], [1, PARTNER]]  # zero in the middle
LEVEL_SCALE = "Viridis"  # power, error
