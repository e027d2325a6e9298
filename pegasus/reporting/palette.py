"""The colours of every chart and page. They are Okabe and Ito's, which stay apart in each kind of colour blindness."""

BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PURPLE, SKY, YELLOW, BLACK = "#cc79a7", "#56b4e9", "#f0e442", "#000000"
INK, MUTED, GREY, FAINT = "#1d2430", "#5b6573", "#9aa3af", "#e6e9ee"

OUTCOMES = {"victory": BLUE, "defeat": VERMILION, "stuck": ORANGE, "stalemate": PURPLE, "lost": MUTED}
LETHALITY = ("#fff4e6", ORANGE, VERMILION, "#6b2400")  # each step is darker, so the scale also reads in greyscale

_DARK_YELLOW = "#b5a800"  # the palette's own yellow does not show on white
# The colours of victory and defeat come late, so that in a party of the usual size no hero has either.
_SERIES = (GREEN, PURPLE, SKY, ORANGE, BLACK, BLUE, VERMILION, _DARK_YELLOW)
# With nine markers to eight colours, 72 series each get a different pair.
_MARKERS = "os^DvPX*h"


def colour(index: int) -> str:
    """The colour of the party's nth hero, or of the nth series of any chart."""
    return _SERIES[index % len(_SERIES)]


def marker(index: int) -> str:
    """The matplotlib marker of the nth series."""
    return _MARKERS[index % len(_MARKERS)]
