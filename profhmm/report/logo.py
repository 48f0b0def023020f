"""Sequence logos. A stack is as tall as its node's relative entropy, shared out by probability."""

import io
import math
from dataclasses import dataclass, field
from html import escape

import numpy as np

from profhmm.profile.estimate import relative_entropies
from profhmm.profile.model import Profile
from profhmm.report.glyphs import GLYPHS, PEN, SIZE

# Lengths are pixels.
_NODES_PER_ROW, _NODE_WIDTH, _STACK_HEIGHT = 60, 16, 100
_LEFT, _TOP, _ROW_HEIGHT, _FONT = 44, 34, 132, 11
_FLATTEST = 0.4  # flatter letters are left out
_INK = "#444444"
# By chemistry, in Okabe and Ito's colours, which stay distinct with colour blindness.
_AMINO_COLOURS = {
    "AILMV": "#222222",
    "FWY": "#cc79a7",
    "HKR": "#0072b2",
    "DE": "#d55e00",
    "NQST": "#009e73",
    "CGP": "#e69f00",
}
_BASE_COLOURS = {"A": "#009e73", "C": "#0072b2", "G": "#e69f00", "TU": "#d55e00"}


@dataclass
class Logo:
    """Where everything goes, for either kind of picture."""

    width: int
    height: int
    colours: dict[str, str]
    letters: list[tuple[str, int, float, float]] = field(default_factory=list)  # x, top, height
    labels: list[tuple[str, int, int, str]] = field(default_factory=list)  # x, baseline, anchor
    axes: list[tuple[int, int, int]] = field(default_factory=list)  # top, bottom, right


def lay_out(profile: Profile, first: int = 1, last: int | None = None) -> Logo:
    """The logo of the nodes first..last."""
    nodes = range(first, (last or profile.length) + 1)
    match = profile.match[nodes.start : nodes.stop]
    bits = np.maximum(relative_entropies(match, profile.alphabet), 0)
    top_bits = max(1, math.ceil(bits.max()))
    heights = match * bits[:, None] * (_STACK_HEIGHT / top_bits)
    order = np.argsort(heights, axis=1, kind="stable")
    heights = np.take_along_axis(heights, order, axis=1)
    tops = heights.cumsum(axis=1)
    groups = _BASE_COLOURS if profile.alphabet.is_nucleic else _AMINO_COLOURS
    logo = Logo(
        _LEFT + _NODE_WIDTH * (min(max(len(nodes), 20), _NODES_PER_ROW) + 1),
        _TOP + _ROW_HEIGHT * math.ceil(len(nodes) / _NODES_PER_ROW),
        {letter: colour for letters, colour in groups.items() for letter in letters},
    )
    logo.labels.append((f"{profile.name} {profile.accession}".strip(), _LEFT, 16, "start"))

    def corner(index: int) -> tuple[int, int]:
        row, column = divmod(index, _NODES_PER_ROW)
        return _LEFT + column * _NODE_WIDTH, _TOP + row * _ROW_HEIGHT + _STACK_HEIGHT

    for index, node in enumerate(nodes):
        x, y = corner(index)
        if x == _LEFT:
            right = x + _NODE_WIDTH * min(_NODES_PER_ROW, len(nodes) - index)
            logo.axes.append((y - _STACK_HEIGHT, y, right))
            logo.labels.append((f"{top_bits} bits", x - 5, y - _STACK_HEIGHT + 8, "end"))
            logo.labels.append(("0", x - 5, y, "end"))
        if node % 10 == 0 or x == _LEFT:
            logo.labels.append((str(node), x + _NODE_WIDTH // 2, y + 14, "middle"))
    shown = heights >= _FLATTEST
    stacks = np.nonzero(shown)[0], order[shown], tops[shown], heights[shown]
    for index, residue, top, height in zip(*(part.tolist() for part in stacks), strict=True):
        x, y = corner(index)
        logo.letters.append((profile.alphabet.residues[residue], x, y - top, height))
    return logo


def as_svg(logo: Logo) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{logo.width}" height="{logo.height}" '
        f'viewBox="0 0 {logo.width} {logo.height}" font-family="sans-serif" font-size="{_FONT}">',
        '<rect width="100%" height="100%" fill="white"/><defs>',
    ]
    for letter, colour in logo.colours.items():
        path = "".join("M" + " ".join(f"{x},{y}" for x, y in line) for line in GLYPHS[letter])
        parts.append(f'<path id="{letter}" stroke="{colour}" d="{path}"/>')
    rounded = 'stroke-linecap="round" stroke-linejoin="round"'
    parts.append(f'</defs><g fill="none" stroke-width="{PEN}" {rounded}>')
    parts += [
        f'<use href="#{letter}" transform="matrix({_NODE_WIDTH / SIZE} 0 0 {height / SIZE:.2f} '
        f'{x} {top:.1f})"/>'
        for letter, x, top, height in logo.letters
    ]
    path = "".join(f"M{_LEFT - 1},{top}V{bottom + 1}H{right}" for top, bottom, right in logo.axes)
    parts.append(f'</g><path fill="none" stroke="{_INK}" d="{path}"/>')
    for text, x, y, anchor in logo.labels:
        text = escape("".join(filter(str.isprintable, text)))
        parts.append(f'<text x="{x}" y="{y}" fill="{_INK}" text-anchor="{anchor}">{text}</text>')
    return "\n".join([*parts, "</svg>\n"])


def as_png(logo: Logo, zoom: int = 2) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    def stencil(letter: str, scale: int = 24) -> Image.Image:
        mask = Image.new("L", (int(SIZE * scale),) * 2)
        pen = ImageDraw.Draw(mask)
        for stroke in GLYPHS[letter]:
            points = [(x * scale, y * scale) for x, y in stroke]
            pen.line(points, 255, round(PEN * scale))
            for point in points:
                pen.circle(point, PEN * scale / 2, 255)
        return mask

    picture = Image.new("RGB", (logo.width * zoom, logo.height * zoom), "white")
    stencils = {letter: stencil(letter) for letter in logo.colours}
    for letter, x, top, height in logo.letters:
        mask = stencils[letter].resize((_NODE_WIDTH * zoom, max(1, round(height * zoom))))
        picture.paste(logo.colours[letter], (x * zoom, round(top * zoom)), mask)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(_FONT * zoom)
    for top, bottom, right in logo.axes:
        corners = (_LEFT - 1, top), (_LEFT - 1, bottom + 1), (right, bottom + 1)
        pen.line([(x * zoom, y * zoom) for x, y in corners], _INK, zoom)
    for text, x, y, anchor in logo.labels:
        side = {"start": "l", "middle": "m", "end": "r"}[anchor]
        pen.text((x * zoom, y * zoom), text, _INK, font, side + "s")
    picture.save(out := io.BytesIO(), "PNG")
    return out.getvalue()
