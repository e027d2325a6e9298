"""The look that every chart shares. Make, draw and finish a figure inside `style`.

Finds installed fonts for the letters that matplotlib's own font lacks.
"""

import io
import logging
import threading
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import BboxTransformTo, ScaledTranslation
from PIL import Image

from pegasus.reporting import pictures
from pegasus.reporting.escaping import printable
from pegasus.reporting.pictures import Picture

WIDTH, MARGIN = 6.4, 0.16  # inches
TEXT, SMALL, TITLE = 10, 8.5, 12  # points
_DPI, _HEADING = 150, 0.62
_ONE_AT_A_TIME = threading.RLock()  # matplotlib's settings are global
_TICKS = {"labelsize": 9, "major.size": 0, "major.pad": 5, "labelcolor": pictures.INK}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a designer's $ stays a $
    "text.color": pictures.INK,
    "font.size": TEXT,
    "axes.titlesize": TEXT,
    "axes.titlelocation": "left",
    "axes.labelsize": 9,
    "axes.labelcolor": pictures.MUTED,
    "axes.edgecolor": pictures.GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": pictures.FAINT,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.hashsalt": "pegasus",  # the same chart gives the same file
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _TICKS.items()},
}


@contextmanager
def style(texts: Iterable[str] = ()) -> Iterator[None]:
    """`texts` are the designer's names that may be drawn, for which fonts have to be found."""
    defaults: dict[Any, Any] = {name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"}
    finder = logging.getLogger("matplotlib.font_manager")
    with _ONE_AT_A_TIME, mpl.rc_context(defaults | _STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")  # `fonts` says so
        level = finder.level
        finder.setLevel(logging.ERROR)  # it remarks on each fallback font that has no bold
        try:
            mpl.rcParams["font.family"] = list(families(frozenset("".join(texts))))
            yield
        finally:
            finder.setLevel(level)


def sheet(title: str, covers: str, height: float = 3.8, width: float = WIDTH) -> Figure:
    """A figure with a heading, and no axes yet. `covers` says which runs it is drawn from."""
    figure = Figure((width, height), _DPI, layout=ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.06, hspace=0, wspace=0))
    FigureCanvasAgg(figure)
    # The heading hangs from the top, since the sheet may yet grow.
    corner = figure.dpi_scale_trans + ScaledTranslation(0, 1, BboxTransformTo(figure.bbox))
    room = width - 2 * MARGIN
    figure.text(MARGIN, -0.3, fit(title, room, TITLE, "bold"), size=TITLE, weight="bold", transform=corner)
    figure.text(MARGIN, -0.51, fit(covers, room, SMALL), size=SMALL, color=pictures.MUTED, transform=corner)
    return figure


def chart(title: str, covers: str, height: float = 3.8, width: float = WIDTH) -> tuple[Figure, Axes]:
    figure = sheet(title, covers, height, width)
    return figure, figure.add_subplot()


def lay_out(figure: Figure) -> None:
    """Left to `savefig`, this would cost a second drawing."""
    width, height = figure.get_size_inches()
    if isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
        engine.set(rect=(0.1 / width, 0.06 / height, 1 - 0.24 / width, 1 - (_HEADING + 0.06) / height))
        engine.execute(figure)
        figure.set_layout_engine(None)


def finish(figure: Figure, name: str, alt: str, svg: bool = False) -> Picture:
    lay_out(figure)
    content = io.BytesIO()
    if svg:
        figure.savefig(content, format="svg", metadata={"Date": None})
    else:
        _in_256_colours(figure).save(content, "png")
    return Picture(name, alt, svg, (figure.get_figwidth(), figure.get_figheight()), content.getvalue())


def _in_256_colours(figure: Figure) -> Image.Image:
    """A third of the size of `savefig`'s file, in half the time to compress."""
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombytes("RGBA", size, pixels).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    image.putpalette([255 if level > 252 else level for level in image.getpalette() or ()])  # the ground stays white
    return image


def grow(figure: Figure, by: float) -> None:
    figure.set_figheight(figure.get_figheight() + by)


def as_percent(axis: Axis) -> None:
    """For an axis of shares, from 0 to 1."""
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(share * 100, 8) + 0:g}%"))


def inches(line: str, size: float = TEXT, weight: str = "normal") -> float:
    return _inches(line, size, weight, tuple(mpl.rcParams["font.family"]))


@lru_cache(4096)
def _inches(line: str, size: float, weight: str, families: tuple[str, ...]) -> float:
    font = FontProperties(family=list(families), size=size, weight=weight)
    return text_to_path.get_text_width_height_descent(line, font, False)[0] / 72


def fit(text: str, room: float, size: float = TEXT, weight: str = "normal") -> str:
    """One line of at most `room` inches. A cut keeps the end, where an id or a number tells names apart."""
    shown = text = " ".join(printable(text).split())
    kept = len(text)
    while kept > 1 and (needed := inches(shown, size, weight)) > room:
        kept = max(1, min(kept - 1, int(kept * room / needed)))
        shown = f"{text[: kept - kept // 3].rstrip()}…{text[len(text) - kept // 3 :].lstrip()}"
    return shown


def wrap(text: str, room: float, size: float, most: int, weight: str = "normal") -> list[str]:
    """At most `most` lines that fit, broken between words."""
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == most or inches(f"{lines[-1]} {word}", size, weight) <= room):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [fit(line, room, size, weight) for line in lines]


_OWN = "DejaVu Sans"
_SHOWN = 8


@cache
def families(letters: frozenset[str]) -> tuple[str, ...]:
    """The fonts to try in turn. Says once if some letter is in none."""
    chosen = [_OWN]
    missing = _lacking(_OWN, {letter for letter in letters if unicodedata.category(letter)[0] in "LMNPS"})
    # "Last Resort" has a box for every letter.
    installed = {font.name for font in fontManager.ttflist if not font.name.startswith("Last Resort")}
    for family in sorted(installed, key=lambda name: ("Sans" not in name, "Mono" in name, name)):
        if missing and (left := _lacking(family, missing)) != missing:
            chosen.append(family)
            missing = left
    if missing:
        logging.getLogger(__name__).warning(
            "No font that matplotlib knows has %s, so the charts show boxes there. Install one that does, such as a "
            "Noto Sans, and delete matplotlib's fontlist cache.",
            " ".join(sorted(missing)[:_SHOWN]) + " ..." * (len(missing) > _SHOWN),
        )
    return tuple(chosen)


def _lacking(family: str, letters: set[str]) -> set[str]:
    with suppress(OSError, RuntimeError, ValueError):  # a font that was removed, or that FreeType cannot read
        font = get_font(findfont(FontProperties(family=[family]), fallback_to_default=False))
        return {letter for letter in letters if not font.get_char_index(ord(letter))}
    return letters
