"""The estimators, the checks of their input, and saving them."""
