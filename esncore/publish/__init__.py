"""The board's static host: a course or a figure whose frames are all computed beforehand."""
