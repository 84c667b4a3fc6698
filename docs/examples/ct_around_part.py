"""A FreeCAD macro. It shows a CT around the open document's parts, and adds the CT's surface as a mesh object."""

import FreeCAD
import FreeCADGui
import Mesh

import inventor_cuda as ic

scan = ic.nodes.SoCudaGaussian(input=ic.nodes.SoCudaFile(filename="ct.nrrd"))  # Put your scan's full name here.
colors = ic.nodes.SoCudaColorMap(map="GRAY", opacity=[0, 0, 0.03, 0.06])
# Clicks go through it, to the parts.
volume = ic.nodes.Separator(ic.nodes.PickStyle(style="UNPICKABLE"), ic.nodes.SoCudaVolume(input=scan, colorMap=colors))
volume.def_name = "ct"
view = ic.from_pivy(FreeCADGui.ActiveDocument.ActiveView.getSceneGraph())
for earlier in [child for child in view.child_nodes if child.def_name == "ct"]:
    view.remove(earlier)
view.add(volume)

surface = ic.nodes.SoCudaIsosurface(input=scan, level=ic.nodes.SoCudaThreshold(input=scan).found_level()).mesh()
scanned = FreeCAD.ActiveDocument.addObject("Mesh::Feature", "Scanned")
scanned.Mesh = Mesh.Mesh(surface.vertices[surface.indices].reshape(-1, 3).tolist())
scanned.Visibility = False
