"""The numerical routines under the estimators. They take plain arrays and check nothing."""
