"""Lets long work deep in the package say how far it has got. A command shows that as a bar, or as lines."""

import logging

STEPS_LOG = "pegasus.progress.steps"


def report_steps(what: str, done: int, steps: int) -> None:
    logging.getLogger(STEPS_LOG).info("%s: %d of %d", what, done, steps)
