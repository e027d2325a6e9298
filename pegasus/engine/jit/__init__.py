"""All that touches Numba or LLVM. Start at `marks`, the only module here that the rules import, and `program`."""
