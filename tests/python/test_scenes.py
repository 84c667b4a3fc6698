import ctypes
import subprocess
import sys

import numpy as np
import pytest

import inventor_cuda as ic
from inventor_cuda import nodes

RED_TO_GREEN = {"range": (0, 1), "colors": [(1, 0, 0), (0, 1, 0)]}


def ball():
    z, y, x = np.mgrid[-8:8, -8:8, -8:8]
    return np.maximum(7 - np.sqrt(x * x + y * y + z * z), 0)


def test_a_renderer_follows_an_array_and_allocates_nothing():
    array = np.zeros((6, 6), np.float32)
    shape = nodes.SoCudaSlice(input=array, colorMap=nodes.SoCudaColorMap(**RED_TO_GREEN))
    renderer = ic.Renderer(shape, (40, 30), background=(0, 0, 1))
    picture = renderer.render()
    assert (picture.shape, picture[15, 20].tolist(), picture[15, 0].tolist()) == ((30, 40, 3), [255, 0, 0], [0, 0, 255])
    before = ic.counters()
    array[3:] = 1
    shape.input.touch()
    assert renderer.render()[[5, 25], 20].tolist() == [[0, 255, 0], [255, 0, 0]]
    assert ic.counters().allocations == before.allocations
    renderer.orbit(180)
    assert renderer.render()[5, 20].tolist() == [0, 255, 0]


def test_an_array_gets_a_scene_which_is_saved_with_it(tmp_path):
    scene = ic.scene_for(ball(), "surface", "slice", legend=False)
    scene.find("surface").level = 2
    picture = ic.render(scene, (64, 64))
    assert len(np.unique(picture)) > 50
    scene.save(tmp_path / "scene.iv.gz")
    assert np.abs(ic.render(ic.load(tmp_path / "scene.iv.gz"), (64, 64)).astype(int) - picture).mean() < 0.05
    scene.find("surface").save(tmp_path / "ball.ply")
    assert ic.load(tmp_path / "ball.ply").find("mesh").shapeType == "TRIANGLES"


@pytest.mark.parametrize("spacing", [None, 0.5])
def test_an_image_has_its_first_row_at_the_top(spacing, tmp_path):
    image = ic.from_array(np.repeat(np.float32([[1], [0]]), 3, 0).repeat(6, 1), spacing=spacing)
    ic._viewer.with_first_row_on_top(image).save(tmp_path / "shown.nrrd")
    for picture in (ic.render(image, (32, 32)), ic.render(ic.load(tmp_path / "shown.nrrd"), (32, 32))):
        assert picture[6, 16, 0] > 240 > 15 > picture[26, 16, 0]


def test_a_scene_with_nothing_to_see_warns_and_can_be_framed_later():
    renderer = ic.Renderer(nodes.Separator(nodes.SoCudaNoise()), (8, 8), background=(0, 0, 0))
    with pytest.warns(UserWarning, match="needs a shape"):
        renderer.render()
    renderer.scene.add(nodes.Translation(translation=(50, 0, 0)), nodes.Cube())
    renderer.view_all()
    assert renderer.render()[4, 4].all()


def test_a_failed_shape_raises_for_every_picture_that_has_it():
    scene = nodes.Switch(nodes.SoCudaVolume(input=nodes.SoCudaFile(filename="none.npy")), nodes.Cube(), whichChild=0)
    renderer = ic.Renderer(scene, (8, 8))
    for _ in range(2):
        with pytest.raises(ic.Error, match="none.npy"):
            renderer.render()
    scene.whichChild = 1
    assert renderer.render().shape == (8, 8, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("SoCudaNoise { sed 1 }", "sed"),
        ('File { name "gone.iv" }', "gone.iv"),
        ('Texture2 { filename "gone.png" }', "no such file"),
    ],
)
def test_a_bad_file_raises(text, cause, tmp_path):
    if text:
        (tmp_path / "bad.iv").write_text("#Inventor V2.1 ascii\n" + text)
    with pytest.raises(ic.Error, match=cause):
        ic.load(tmp_path / "bad.iv")


def test_a_scene_runs_its_source_only_when_trusted(tmp_path):
    (tmp_path / "own.iv").write_text(
        '#Inventor V2.1 ascii\nDEF own SoCudaKernel { dimensions 1 1 1 source "out = 7;" }'
    )
    with pytest.raises(ic.Error, match="trust"):
        ic.load(tmp_path / "own.iv").find("own").numpy()
    assert ic.load(tmp_path / "own.iv", trust=True).find("own").numpy() == 7


@pytest.mark.parametrize("shown", [ic.from_array, ic.scene_for, lambda array: nodes.SoCudaIsosurface(input=array)])
def test_a_notebook_gets_a_picture(shown, tmp_path):
    node = shown(ball())
    (tmp_path / "a.png").write_bytes(node._repr_png_())
    picture = nodes.SoCudaFile(filename=tmp_path / "a.png").numpy()
    assert picture.std() > 5
    np.testing.assert_array_equal(picture, ic.render(node, (640, 480)))


def test_a_notebook_gets_no_picture_of_what_has_none():
    for node in (nodes.Material(), nodes.ElapsedTime(), nodes.SoCudaRegions(labels=np.ones(5, np.uint8))):
        assert node._repr_png_() is None


def test_the_interpreter_ends_cleanly_with_everything_alive():
    code = (
        "import inventor_cuda as ic, numpy as np; node = ic.nodes.SoCudaGaussian(input=np.random.rand(8, 8, 8)); "
        "renderer = ic.Renderer(node, (8, 8)); renderer.render(); capsule = node.__dlpack__(); cycle = [renderer]; "
        "cycle.append(cycle)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_coin_can_find_opengl_by_name():
    assert hasattr(ctypes.CDLL(None), "glXGetCurrentDisplay")


def test_drawing_leaves_the_hosts_choice_of_opengl_es():
    egl, opengl_es = ctypes.CDLL("libEGL.so.1"), 0x30A0
    assert egl.eglBindAPI(opengl_es)
    renderer = ic.Renderer(ball(), (8, 8))
    first = renderer.render()
    assert egl.eglQueryAPI() == opengl_es
    assert len(np.unique(first)) > 2
    assert np.array_equal(renderer.render(), first)


def test_saving_replaces_nothing_that_the_scene_reads(tmp_path):
    np.save(tmp_path / "a.npy", np.ones((5, 5), "f4"))
    (tmp_path / "part.iv").write_text("#Inventor V2.1 ascii\nCube { }")
    (tmp_path / "a.iv").write_text(
        '#Inventor V2.1 ascii\nFile { name "part.iv" } DEF data SoCudaFile {  filename "a.npy" }'
        "DEF other SoCudaNoise { }"
    )
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    scene = ic.load(tmp_path / "a.iv")
    blurred = nodes.SoCudaGaussian(input=nodes.SoCudaFile(filename=tmp_path / "a.npy"))
    for node, name in [
        (blurred, "a.npy"),
        (scene.find("other"), "a.npy"),
        (scene, "part.iv"),
        (scene.find("other"), "a.iv"),
    ]:
        with pytest.raises(ic.Error, match="the scene reads"):
            node.save(tmp_path / name)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

    scene.find("other").seed = 7
    scene.save(tmp_path / "a.iv")
    assert ic.load(tmp_path / "a.iv").find("other").seed == 7


def test_saving_spares_files_after_the_scene_or_the_folder_has_gone(tmp_path, monkeypatch):
    np.save(tmp_path / "a.npy", np.ones((5, 5), "f4"))
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ic.Error, match="the scene reads"):
        nodes.Separator(nodes.SoCudaFile(filename="a.npy"), nodes.SoCudaNoise(def_name="b")).find("b").save("a.npy")
    read = nodes.SoCudaFile(filename="a.npy")
    assert read.shape == (5, 5)
    monkeypatch.chdir("below")
    with pytest.raises(ic.Error, match="the scene reads"):
        read.save("../a.npy")


def test_an_array_keeps_its_place_and_description(tmp_path):
    affine = np.array([[0.1, 0, 0, 500000.123], [0, -0.1, 0, 5400000.456], [0, 0, 1, 0], [0, 0, 0, 1]])
    node = nodes.SoCudaNoise(meaning="LABELS", lengthUnit="m", def_name="a")
    node.affine = affine
    node.save(tmp_path / "a.iv")
    for each in [node, ic.load(tmp_path / "a.iv").find("a")]:
        assert (each.affine == affine).all()
        assert (np.transpose(each.matrix) == affine).all()
        assert each.description == ic.Description("LABELS", ("m", "m", "m"), "", ())


def test_a_mesh_comes_out_as_arrays():
    z, y, x = np.mgrid[-8:9, -8:9, -8:9]
    ball = nodes.SoCudaIsosurface(input=ic.from_array(np.sqrt(x * x + y * y + z * z), spacing=2), level=6)
    mesh = ball.mesh()
    np.testing.assert_allclose(np.linalg.norm(mesh.vertices - 16, axis=1), 12, rtol=0.01)
    assert len(mesh.vertices) - len(mesh.indices) / 2 == 2
    assert (mesh.normals.shape, mesh.labels) == (mesh.vertices.shape, None)
    ball.level = 99
    assert ball.mesh().vertices.shape == (0, 3)
    with pytest.raises(TypeError, match="has no mesh"):
        ball.input.mesh()


def test_a_pick_has_the_sample_under_a_pixel():
    array = np.arange(35.0).reshape(5, 7)
    shape = nodes.SoCudaSlice(input=array)
    camera = nodes.OrthographicCamera(position=(3, 2, 5), height=10)
    renderer = ic.Renderer(nodes.Separator(camera, shape), (100, 100))
    assert ic.Renderer(array, (100, 100)).pick(50, 50)[2:4] == ((0, 2, 3), (17,))
    pick = renderer.pick(70, 39)
    assert (pick.shape, pick.indices, pick.values) == (shape, (0, 3, 5), (array[3, 5],))
    assert pick.position == pytest.approx((5.05, 3.05, 0), abs=1e-4)
    assert renderer.pick(1, 1) is None


def test_a_connection_keeps_its_engines_alive():
    cube, fill, double = nodes.Cube(), nodes.SoCudaMemset(dimensions=2), nodes.Calculator(expression="oa = 2 * a")
    double.connect("a", nodes.SoCudaStatistics(input=fill), "max")
    cube.connect("width", double, "oa")
    del double
    fill.value = 3
    assert cube.width == 6
