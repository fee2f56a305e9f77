"""The array types of pixels and labels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.unsignedinteger[Any]]  # (H, W, C), of 8 or 16 bits
Images = NDArray[np.unsignedinteger[Any]]  # (N, H, W, C), of 8 or 16 bits
Labels = NDArray[np.integer[Any]]  # of pixels or of nuclei
Integers = NDArray[np.int64]
Targets = NDArray[Any]  # a class for each item, or a row of floats
Mask = NDArray[np.bool_]
