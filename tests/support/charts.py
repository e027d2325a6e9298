"""Draws one chart of a result, and reads what it and the page show."""

from pathlib import Path

from lxml import html

from pegasus.reporting.charts import canvas, gallery
from pegasus.tools.report import reader_of


def plot(result, *chart):
    with canvas.style():
        return gallery.draw_chart(reader_of(result), *chart).figure.axes[0]


def labelled(artists):
    return {artist.get_label(): artist for artist in artists}


def widths(bars):
    return [bar.get_width() for bar in bars]


def words(texts):
    return [text.get_text() for text in texts]


def said(id, folder="out"):
    """The text of one part of a result's page."""
    part = html.parse(Path(folder, "report.html")).getroot().get_element_by_id(id)
    return " ".join(" ".join(part.itertext()).split())
