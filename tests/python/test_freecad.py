import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import inventor_cuda as ic

MACRO = Path(__file__).parents[2] / "docs/examples/ct_around_part.py"
# The start page would open a web browser.
PREFERENCES = """<FCParameters><FCParamGroup Name="Root"><FCParamGroup Name="BaseApp"><FCParamGroup Name="Preferences">
<FCParamGroup Name="General"><FCText Name="AutoloadModule">PartWorkbench</FCText></FCParamGroup>
</FCParamGroup></FCParamGroup></FCParamGroup></FCParameters>"""
SESSION = """
import json, os, runpy, sys, traceback
import FreeCAD, FreeCADGui

def capture(name):
    for _ in range(5):
        FreeCADGui.updateGui()
    view.saveImage(name, 800, 600, "Black")

try:
    sys.path.insert(0, os.environ["PACKAGE_FOLDER"])
    document = FreeCAD.newDocument()
    part = document.addObject("Part::Torus", "Ring")
    part.Radius1, part.Radius2, part.ViewObject.ShapeColor = 20, 6, (1.0, 0.0, 0.0)
    document.recompute()
    view = FreeCADGui.ActiveDocument.ActiveView
    view.setAnimationEnabled(False)
    view.viewIsometric()
    runpy.run_path(os.environ["MACRO"])
    view.fitAll()
    capture("both.png")
    assert view.getObjectInfo(view.getPointOnScreen(20, 0, 6))["Object"] == "Ring"
    mesh = document.Scanned.Mesh
    json.dump({"solid": mesh.isSolid(), "volume": mesh.Volume, "right": mesh.BoundBox.XMax}, open("mesh.json", "w"))
    document.saveAs(os.path.abspath("part.FCStd"))
    FreeCAD.closeDocument(document.Name)
except Exception:
    traceback.print_exc(file=sys.__stderr__)
FreeCADGui.getMainWindow().close()
"""


@pytest.mark.skipif(not shutil.which("freecad") or "DISPLAY" not in os.environ, reason="it needs FreeCAD and a display")
def test_the_macro_shows_a_ct_around_a_part_and_makes_a_mesh_of_it(tmp_path):
    z, y, x = np.mgrid[-12:12:0.5, -32:32:0.5, -32:32:0.5]
    scan = ic.from_array(1000.0 * (np.hypot(np.hypot(x, y) - 20, z) < 8))
    scan.affine = [[0.5, 0, 0, -32], [0, 0.5, 0, -32], [0, 0, 0.5, -12], [0, 0, 0, 1]]
    scan.save(tmp_path / "ct.nrrd")
    (tmp_path / "session.py").write_text(SESSION)
    (tmp_path / ".config/FreeCAD").mkdir(parents=True)
    (tmp_path / ".config/FreeCAD/user.cfg").write_text(PREFERENCES)
    (tmp_path / "macros").mkdir()
    for folder in Path(ic.__file__).parents[1].glob("inventor_cuda*"):
        (tmp_path / "macros" / folder.name).symlink_to(folder)
    settings = {
        "PACKAGE_FOLDER": "macros",
        "MACRO": str(MACRO),
        "HOME": str(tmp_path),
        "DISPLAY": os.environ["DISPLAY"],
    }
    settings |= {name: os.environ[name] for name in ("XAUTHORITY",) if name in os.environ}
    subprocess.run([shutil.which("freecad"), "session.py"], cwd=tmp_path, env=settings, check=True, timeout=120)

    mesh = json.loads((tmp_path / "mesh.json").read_text())
    assert mesh == {
        "solid": True,
        "volume": pytest.approx(2 * np.pi**2 * 20 * 64, 0.03),
        "right": pytest.approx(28, 0.01),
    }
    red, green = np.moveaxis(ic.nodes.SoCudaFile(filename=tmp_path / "both.png").numpy().astype(int), -1, 0)[:2]
    is_part = red > green + 20
    assert is_part.mean() > 0.02
    assert ((green > 20) & ~is_part).mean() > 0.01
    assert np.median(green[is_part]) > 20
