"""The types of NumPy arrays that the library passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
