"""The letters of a logo as pen strokes, so that it looks the same with any fonts installed."""

import math

Stroke = list[tuple[float, float]]
SIZE, PEN = 10.0, 1.9  # a letter fills a square of this side; y grows downwards


def _line(*xy: float) -> Stroke:
    return list(zip(xy[::2], xy[1::2], strict=True))


def _arc(x: float, y: float, rx: float, ry: float, start: int, end: int) -> Stroke:
    """Angles are degrees, clockwise from the right."""
    angles = (math.radians(start + (end - start) * step / 18) for step in range(19))
    return [(round(x + rx * math.cos(a), 2), round(y + ry * math.sin(a), 2)) for a in angles]


_STEM = _line(1.3, 1, 1.3, 9)
_BOWL = _line(1.3, 9, 1.3, 1) + _arc(6, 3.3, 2.7, 2.3, -90, 90) + _line(1.3, 5.6)
GLYPHS: dict[str, list[Stroke]] = {
    "A": [_line(1.3, 9, 5, 1, 8.7, 9), _line(2.6, 6.6, 7.4, 6.6)],
    "C": [_arc(5.3, 5, 4, 4, 35, 325)],
    "D": [_line(1.3, 9, 1.3, 1) + _arc(4.5, 5, 4.2, 4, -90, 90) + _line(1.3, 9)],
    "E": [_line(8.7, 1, 1.3, 1, 1.3, 9, 8.7, 9), _line(1.3, 5, 7.5, 5)],
    "F": [_line(8.7, 1, 1.3, 1, 1.3, 9), _line(1.3, 5, 7.3, 5)],
    "G": [_arc(5.2, 5, 3.9, 4, 320, 30) + _line(8.6, 5.4, 5.5, 5.4)],
    "H": [_STEM, _line(8.7, 1, 8.7, 9), _line(1.3, 5, 8.7, 5)],
    "I": [_line(5, 1, 5, 9), _line(2.5, 1, 7.5, 1), _line(2.5, 9, 7.5, 9)],
    "K": [_STEM, _line(8.4, 1, 1.3, 6), _line(4, 4.4, 8.7, 9)],
    "L": [_line(1.3, 1, 1.3, 9, 8.7, 9)],
    "M": [_line(1.3, 9, 1.3, 1, 5, 6.5, 8.7, 1, 8.7, 9)],
    "N": [_line(1.3, 9, 1.3, 1, 8.7, 9, 8.7, 1)],
    "P": [_BOWL],
    "Q": [_arc(5, 4.9, 3.7, 3.9, 0, 360), _line(5.6, 6.2, 8.7, 9)],
    "R": [_BOWL, _line(5.5, 5.6, 8.7, 9)],
    "S": [_arc(5, 3, 3.5, 2, 335, 90) + _arc(5, 7, 3.7, 2, -90, 155)],
    "T": [_line(1.3, 1, 8.7, 1), _line(5, 1, 5, 9)],
    "U": [_line(8.7, 1) + _arc(5, 6, 3.7, 3, 0, 180) + _line(1.3, 1)],
    "V": [_line(1.3, 1, 5, 9, 8.7, 1)],
    "W": [_line(1.1, 1, 2.9, 9, 5, 3.5, 7.1, 9, 8.9, 1)],
    "Y": [_line(1.3, 1, 5, 5.2, 8.7, 1), _line(5, 5.2, 5, 9)],
}
