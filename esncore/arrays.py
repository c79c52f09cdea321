"""The array type of the annotations."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
