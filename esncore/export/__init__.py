"""A run as things to take home: a script, data files, models and figures."""
