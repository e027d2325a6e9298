"""The rules of play, in the Python that Numba compiles. Start reading at `run.py`."""
