"""Hidden state association (Emmerich, Reinhart and Steil 2012)."""

from esncore.models.association.associator import HiddenStateAssociator
from esncore.models.association.layer import RECURRENCE
from esncore.models.association.recall import Recall

__all__ = ["RECURRENCE", "HiddenStateAssociator", "Recall"]
