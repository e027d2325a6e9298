"""The look that every chart shares, the fitting of text, and the step from a matplotlib figure to a picture.

Make, draw and finish a figure inside `with style(...)`. Lengths are in inches, and the sizes of text in points.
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
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import BboxTransformTo, ScaledTranslation
from PIL import Image

from pegasus.reporting import palette
from pegasus.reporting.charts.pictures import Picture, warn_once
from pegasus.reporting.escaping import printable

WIDTH, WIDE, MARGIN = 6.4, 11.0, 0.16  # a chart with many columns is WIDE
TEXT, SMALL, TITLE = 10, 9, 12  # text below SMALL would make the page show its chart larger than the others
_DPI, _HEADING_HEIGHT = 150, 0.62
_BUNDLED_FONT = "DejaVu Sans"
_LETTERS_NAMED = 8  # the most that a warning about missing letters lists
_STYLE_LOCK = threading.RLock()  # matplotlib's settings are global, so one thread draws at a time
_TICKS = {"labelsize": 9, "major.size": 0, "major.pad": 5, "labelcolor": palette.INK}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a designer's text does not start a formula
    "text.hinting": "no_hinting",  # at this resolution it gains nothing, and it slows every measuring of a label
    "text.color": palette.INK,
    "font.size": TEXT,
    "axes.titlesize": TEXT,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or each pair of axes would be measured once more, to find room for a title
    "axes.labelsize": 9,
    "axes.labelcolor": palette.MUTED,
    "axes.edgecolor": palette.GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": palette.FAINT,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.hashsalt": "pegasus",  # with a fixed salt, the same chart gives the same file
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _TICKS.items()},
}


@contextmanager
def style(texts: Iterable[str] = ()) -> Iterator[None]:
    """Applies the shared style, with fonts that have the letters of `texts`: the names that may be drawn."""
    defaults: dict[Any, Any] = {name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"}
    font_log = logging.getLogger("matplotlib.font_manager")
    with _STYLE_LOCK, mpl.rc_context(defaults | _STYLE), warnings.catch_warnings():
        # `_font_families` warns once about all the missing letters.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        level = font_log.level
        font_log.setLevel(logging.ERROR)  # or it would warn of each fallback font that has no bold
        try:
            mpl.rcParams["font.family"] = list(_font_families(frozenset("".join(texts))))
            yield
        finally:
            font_log.setLevel(level)


def new_figure(title: str, subtitle: str, height: float = 3.8, width: float = WIDTH) -> Figure:
    """A figure with a heading and no axes yet. The subtitle says which runs it is drawn from."""
    figure = Figure((width, height), _DPI, layout=ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.06, hspace=0, wspace=0))
    FigureCanvasAgg(figure)
    # The heading is placed from the top left corner, since the figure may yet grow.
    corner = figure.dpi_scale_trans + ScaledTranslation(0, 1, BboxTransformTo(figure.bbox))
    room = width - 2 * MARGIN
    figure.text(MARGIN, -0.3, fit_text(title, room, TITLE, "bold"), size=TITLE, weight="bold", transform=corner)
    figure.text(MARGIN, -0.51, fit_text(subtitle, room, SMALL), size=SMALL, color=palette.MUTED, transform=corner)
    return figure


def new_chart(title: str, subtitle: str, height: float = 3.8, width: float = WIDTH) -> tuple[Figure, Axes]:
    """A figure with a heading and one pair of axes."""
    figure = new_figure(title, subtitle, height, width)
    return figure, figure.add_subplot()


def lay_out(figure: Figure) -> None:
    """Fits the axes below the heading. If this were left to `savefig`, it would draw the figure twice."""
    width, height = figure.get_size_inches()
    if isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
        engine.set(rect=(0.1 / width, 0.06 / height, 1 - 0.24 / width, 1 - (_HEADING_HEIGHT + 0.06) / height))
        engine.execute(figure)
        figure.set_layout_engine(None)


def to_picture(figure: Figure, name: str, alt: str, svg: bool = False) -> Picture:
    """Turns the figure into an image. `name` is for its file, and `alt` describes it."""
    lay_out(figure)
    content = io.BytesIO()
    if svg:
        figure.savefig(content, format="svg", metadata={"Date": None})
    else:
        _in_256_colours(figure).save(content, "png")
    smallest = min(text.get_fontproperties().get_size() for text in figure.findobj(Text) if text.get_text())
    return Picture(name, alt, svg, (figure.get_figwidth(), figure.get_figheight()), smallest, content.getvalue())


def _in_256_colours(figure: Figure) -> Image.Image:
    """As a PNG, this is a third the size of what `savefig` writes, and takes half the time to compress."""
    assert isinstance(figure.canvas, FigureCanvasAgg)  # this one has measured the text already
    pixels, size = figure.canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombytes("RGBA", size, pixels).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    # Quantizing leaves the background a little off white, which would show on the page.
    image.putpalette([255 if level > 252 else level for level in image.getpalette() or ()])
    return image


def add_height(figure: Figure, by: float) -> None:
    figure.set_figheight(figure.get_figheight() + by)


def format_as_percent(axis: Axis) -> None:
    """Labels an axis of shares, from 0 to 1, in percent."""
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(share * 100, 8) + 0:g}%"))


def text_width(line: str, size: float = TEXT, weight: str = "normal") -> float:
    return _text_width(line, size, weight, tuple(mpl.rcParams["font.family"]))


@lru_cache(4096)
def _text_width(line: str, size: float, weight: str, families: tuple[str, ...]) -> float:
    font = FontProperties(family=list(families), size=size, weight=weight)
    return text_to_path.get_text_width_height_descent(line, font, False)[0] / 72


def fit_text(text: str, room: float, size: float = TEXT, weight: str = "normal") -> str:
    """The text as one line that fits the room. It is cut in the middle, since an id or number may stand at its end."""
    shown = text = " ".join(printable(text).split())
    kept = len(text)
    while kept > 1 and (needed := text_width(shown, size, weight)) > room:
        kept = max(1, min(kept - 1, int(kept * room / needed)))
        shown = f"{text[: kept - kept // 3].rstrip()}…{text[len(text) - kept // 3 :].lstrip()}"
    return shown


def wrap_text(text: str, room: float, size: float, most: int, weight: str = "normal") -> list[str]:
    """Breaks the text between words into at most `most` lines, and cuts any that still do not fit the room."""
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == most or text_width(f"{lines[-1]} {word}", size, weight) <= room):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [fit_text(line, room, size, weight) for line in lines]


@cache
def _font_families(letters: frozenset[str]) -> tuple[str, ...]:
    """Matplotlib's own font, then installed ones for the letters that it lacks. Warns of letters that no font has."""
    chosen = [_BUNDLED_FONT]
    missing = _missing_letters(
        _BUNDLED_FONT, {letter for letter in letters if unicodedata.category(letter)[0] in "LMNPS"}
    )
    # The font "Last Resort" claims every letter, but draws only a box for each.
    installed = {font.name for font in fontManager.ttflist if not font.name.startswith("Last Resort")}
    for family in sorted(installed, key=lambda name: ("Sans" not in name, "Mono" in name, name)):
        if missing and (left := _missing_letters(family, missing)) != missing:
            chosen.append(family)
            missing = left
    if missing:
        named = " ".join(sorted(missing)[:_LETTERS_NAMED]) + (" ..." if len(missing) > _LETTERS_NAMED else "")
        warn_once(
            f"No font that matplotlib knows has {named}, so the charts show boxes there. Install one that does, such "
            "as a Noto Sans, and delete matplotlib's fontlist cache."
        )
    return tuple(chosen)


def _missing_letters(family: str, letters: set[str]) -> set[str]:
    with suppress(OSError, RuntimeError, ValueError):  # a font that was removed, or that FreeType cannot read
        font = get_font(findfont(FontProperties(family=[family]), fallback_to_default=False))
        return {letter for letter in letters if not font.get_char_index(ord(letter))}
    return letters
