import pegasus


@pegasus.targeting
def first_in_line(me, candidates):
    """Strike the first."""
    return candidates[0]
