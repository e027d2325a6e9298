"""A player: pegasus run example:quest --plugin plugins/thrifty.py --player thrifty"""

import pegasus


@pegasus.player
def thrifty(choice: pegasus.Choice, options: pegasus.Options) -> pegasus.Option | None:
    """As the script does, but it leaves a shop rather than pay over 10 for anything."""
    for option in options:
        if option.is_scripts and option.price > 10:
            return options[-1]  # in a shop, the last option is to leave
    return None
