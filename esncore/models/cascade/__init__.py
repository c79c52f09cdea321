"""A linear filter, and reservoirs that correct what it gets wrong."""

from esncore.models.cascade.estimator import Cascade

__all__ = ["Cascade"]
