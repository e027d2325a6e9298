"""Plays runs: in chunks, on threads, with progress."""
