"""All that touches Numba's machinery, and nothing else. `marks` alone can be imported without loading Numba."""
