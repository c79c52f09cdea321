"""Hidden state association (Emmerich, Reinhart and Steil 2012)."""

from esncore.association.associator import HiddenStateAssociator
from esncore.association.layer import RECURRENCE
from esncore.association.recall import Recall

__all__ = ["RECURRENCE", "HiddenStateAssociator", "Recall"]
