import functools
import importlib.util
import os
import re
from pathlib import Path

import pytest

import inventor_cuda as ic

BLOCKS = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/python.md").read_text(), re.DOTALL)


def show_without_waiting(show, what, block=True, **options):
    return ic.render(what, (8, 8)) if block else show(what, block=False, **options)


@pytest.mark.parametrize("block", BLOCKS, ids=range(len(BLOCKS)))
def test_each_example_runs_after_the_first(block, tmp_path, monkeypatch):
    if "torch" in block and (ic.default_device().cuda_index < 0 or not importlib.util.find_spec("torch")):
        pytest.skip("there is no GPU, or no PyTorch")
    if "pivy" in block and not importlib.util.find_spec("pivy"):
        pytest.skip("there is no Pivy")
    monkeypatch.chdir(tmp_path)
    if "DISPLAY" not in os.environ and "block=False" in block:
        pytest.skip("there is no display")
    monkeypatch.setattr(ic, "show", functools.partial(show_without_waiting, ic.show))
    names = {}
    exec(BLOCKS[0] + block, names)
    assert names["picture"].std() > 5


def test_the_tutorial_on_segmenting_counts_its_grains(tmp_path, monkeypatch):
    root = Path(__file__).parents[2]
    page = (root / "docs/segmenting.md").read_text()
    monkeypatch.chdir(tmp_path)
    ic.load(root / "data/grains.iv").find("scan").save("scan.nrrd")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert len(names["table"]) == 120
    Path("grains.iv").write_text(re.search(r"```\n(#Inventor.*?)```", page, re.DOTALL)[1])
    assert (ic.load("grains.iv").find("table").numpy() == names["table"]).all()


def test_the_example_for_dask_writes_its_mask(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    root = Path(__file__).parents[2]
    monkeypatch.chdir(tmp_path)
    ic.load(root / "data/grains.iv").find("scan").save("scan.ome.zarr")
    names = {"__name__": "__main__"}
    exec(re.search(r"```python\n(.*?)```", (root / "docs/dask.md").read_text(), re.DOTALL)[1], names)
    assert names["porosity"] == pytest.approx(1 - names["mask"].statistics().mean)
    assert (ic.load("mask.ome.zarr").find("data").numpy() == names["mask"].numpy()).all()
