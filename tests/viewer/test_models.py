"""The models that came with SGI's Open Inventor, from Debian's inventor-data."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

MODELS = Path("/usr/share/inventor/data/models")


def test_the_models_are_installed():
    assert len(list(MODELS.rglob("*.iv"))) > 90


@pytest.mark.parametrize("model", sorted(MODELS.rglob("*.iv")), ids=lambda path: str(path.relative_to(MODELS)))
def test_a_model_renders(ivcuda, model):
    picture = np.asarray(Image.open(ivcuda.render(model, "--size", "160x160", "--background", "blue")).convert("RGB"))
    assert np.any(picture != (0, 0, 255), axis=-1).sum() > 40
