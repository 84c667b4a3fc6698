"""Draws chart.png, the image of spectrum.iv. Each of its patterns has a signature in the spectrum."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIZE = 512
OVERSAMPLING = 4

Plane = NDArray[np.float64]


def star(x: Plane, y: Plane) -> Plane:
    """Spokes, whose frequency rises towards the middle."""
    return np.where(np.sin(18 * np.arctan2(y, x)) > 0, 1.0, 0.0)


def rings(x: Plane, y: Plane) -> Plane:
    """A zone plate, whose frequency rises towards the rim."""
    return np.asarray(0.5 + 0.5 * np.cos(np.pi * (x * x + y * y) / 330))


def honeycomb(x: Plane, y: Plane) -> Plane:
    """A hexagonal lattice, which gives a lattice of peaks."""
    waves = sum(np.cos(0.36 * (x * np.cos(a) + y * np.sin(a))) for a in (0, np.pi / 3, 2 * np.pi / 3))
    return np.where(waves > 0.2, 1.0, 0.0)


def tiles(x: Plane, y: Plane) -> Plane:
    """A tilted checkerboard, whose edges give rays."""
    return np.where(np.sin(0.11 * x + 0.04 * y) * np.sin(0.11 * y - 0.04 * x) > 0, 1.0, 0.0)


def main() -> None:
    steps = (np.arange(SIZE * OVERSAMPLING) + 0.5) / OVERSAMPLING
    x, y = np.meshgrid(steps, steps)
    chart = np.full_like(x, 0.5)
    for place, pattern in enumerate((star, rings, honeycomb, tiles)):
        dx, dy = x - SIZE * (1 + 2 * (place % 2)) / 4, y - SIZE * (1 + 2 * (place // 2)) / 4
        chart = np.where(np.hypot(dx, dy) < 0.23 * SIZE, pattern(dx, dy), chart)
    pixels = chart.reshape(SIZE, OVERSAMPLING, SIZE, OVERSAMPLING).mean(axis=(1, 3))
    Image.fromarray(np.rint(255 * pixels).astype(np.uint8)).save(Path(__file__).with_name("chart.png"), optimize=True)


if __name__ == "__main__":
    main()
