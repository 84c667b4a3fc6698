import multiprocessing
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import inventor_cuda as ic
from inventor_cuda import nodes


@pytest.mark.parametrize(
    ("kind", "field", "value"),
    [
        ("SoCudaFftFilter", "cutoff", 0.125),
        ("SoCudaFftFilter", "mode", "BAND_PASS"),
        ("SoCudaFftFilter", "axes", (1, 0, 1)),
        ("SoCudaFft", "centered", True),
        ("SoCudaMemset", "value", [1.5, -2.0]),
        ("SoCudaMemset", "matrix", ((2, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (5, 6, 7, 1))),
        ("SoCudaColorMap", "colors", [(1, 0, 0), (0, 0.5, 1)]),
        ("SoCudaColorMap", "opacity", []),
        ("SoCudaCalculator", "expression", ['a "b" } \\ #', "ü"]),
        ("Info", "string", '"quoted" = USE x'),
        ("SoPackedColor", "orderedRGBA", [0xFF0000FF]),
    ],
)
def test_a_field_gives_back_what_was_set_also_from_a_file(kind, field, value, tmp_path):
    node = getattr(nodes, kind)(def_name="node", **{field: value})
    assert getattr(node, field) == node[field] == value
    node.save(tmp_path / "scene.iv")
    assert ic.load(tmp_path / "scene.iv").find("node")[field] == value


def test_every_field_of_every_class_takes_its_own_value():
    assert len(dir(nodes)) > 25
    for name in dir(nodes):
        node = getattr(nodes, name)()
        for field in node.fields:
            assert not hasattr(ic.Node, field)
            node[field] = value = node[field]
            assert node[field] == value


@pytest.mark.parametrize(
    ("field", "value", "error", "cause"),
    [
        ("cutof", 1, AttributeError, "did you mean cutoff"),
        ("cutoff", "0.5", TypeError, "cutoff: it takes numbers"),
        ("cutoff", float("nan"), ValueError, "finite"),
        ("cutoff", 1e60, ValueError, "finite"),
        ("axes", (0, 0), ValueError, "axes: a value has 3 numbers, x first"),
        ("axes", (2**40, 0, 0), ValueError, "too large"),
        ("mode", "LOUD", ValueError, "one of LOW_PASS"),
        ("input", "text", TypeError, "a node or an array"),
        ("def_name", "two words", ValueError, "no spaces"),
    ],
)
def test_a_bad_value_raises_and_changes_nothing(field, value, error, cause):
    node = nodes.SoCudaFftFilter()
    before = [node[name] for name in node.fields]
    with pytest.raises(error, match=cause):
        setattr(node, field, value)
    assert [node[name] for name in node.fields] == before


def test_rows_of_another_width_are_not_regrouped():
    with pytest.raises(ValueError, match=r"3 numbers.*\(3, 4\)"):
        nodes.SoCudaColorMap(colors=np.ones((3, 4)))


def test_one_number_stands_for_three_and_none_unsets():
    node = nodes.SoCudaGaussian(sigma=2)
    assert (node.sigma, node.is_set("sigma")) == ((2, 2, 2), True)
    node.sigma = None
    assert (node.sigma, node.is_set("sigma")) == (nodes.SoCudaGaussian().sigma, False)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_is_refused_and_does_not_hang():
    nodes.SoCudaNoise().numpy()
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(ic.Error, match="spawn"):
        pool.apply_async(ic.counters).get(60)


def test_an_unknown_class_gets_a_suggestion():
    with pytest.raises(AttributeError, match="did you mean SoCudaGaussian"):
        nodes.Gaussian()


def test_a_failure_raises_every_time_and_is_mended_by_the_field(capfd):
    last = nodes.SoCudaConvert(input=nodes.SoCudaCalculator(def_name="sum", dimensions=(2, 1, 1), expression="1 +"))
    for _ in range(2):
        with pytest.raises(ic.Error, match="sum.*expression"):
            last.numpy()
    last.input.expression = "1 + x"
    assert last.numpy().tolist() == [1, 2]
    assert capfd.readouterr().err == ""


def test_groups_hold_nodes_and_refuse_cycles():
    cube, sphere = nodes.Cube(), nodes.Sphere()
    inner = nodes.Group(cube)
    root = nodes.Separator(inner)
    root.insert(0, sphere)
    assert root.child_nodes == [sphere, inner]
    assert isinstance(inner.child_nodes[0], nodes.SoCube)
    with pytest.raises(ValueError, match="cycle"):
        inner.add(root)
    root.remove(inner)
    assert root.child_nodes == [sphere]


def test_an_engine_drives_a_field_and_follows_the_time():
    fill = nodes.SoCudaMemset(value=3)
    cube = nodes.Cube()
    cube.connect("width", nodes.SoCudaStatistics(input=fill), "max")
    fill.value = 5
    assert cube.width == 5
    ic.set_time(0)
    cube.connect("depth", nodes.ElapsedTime(), "timeOut")
    ic.set_time(2.5)
    assert cube.depth == 2.5


def test_a_kernel_gets_fields_by_their_values_and_runs_only_when_trusted():
    kernel = nodes.SoCudaKernel(source="out = In * Gain + Step;", In=np.float32([1, 2]), Gain=2.0, Step=1)
    with pytest.raises(ic.Error, match="trust"):
        kernel.numpy()
    assert kernel.trust().numpy().tolist() == [3, 5]


def test_threads_take_turns_even_while_an_array_is_being_freed():
    def work(value):
        node = nodes.SoCudaReduce()
        for _ in range(100):
            node.input = array = np.full(4, float(value))
            weakref.finalize(array, time.sleep, 0.0001)
            del array
            assert node.numpy() == 4 * value
            with pytest.raises(ic.Error, match="none.npy"):
                nodes.SoCudaFile(filename="none.npy").numpy()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_a_field_raises_the_failure_behind_its_engine():
    cube = nodes.Cube()
    cube.connect("width", nodes.SoCudaStatistics(input=nodes.SoCudaFile(filename="none.npy")), "max")
    with pytest.raises(ic.Error, match="none.npy"):
        cube["width"]


def test_devices():
    assert ic.devices()[-1].cuda_index == -1
    assert ic.default_device() in ic.devices()
    with pytest.raises(ic.Error, match="99|CUDA"):
        ic.set_device(99)


def test_a_class_has_the_help_of_its_fields():
    assert "bins = 256\n    How many bins there are. It must be from 1 to" in nodes.SoCudaHistogram.__doc__


def test_a_plugin_adds_its_classes():
    with pytest.raises(ic.Error, match="cannot load the plug-in"):
        ic.load_plugin("none.so")
    library = Path(ic.__file__).parents[2] / "lib/libown_plugin.so"
    if not library.exists():
        pytest.skip("the example is built only beside the tests")
    ic.load_plugin(library)
    ic.load_plugin(library)
    assert nodes.Smear(input=np.array([1, 0, 0, 0, 2], "f4")).numpy().tolist() == [1, 1, 0, 2, 2]
    assert dir(nodes).count("Smear") == 1
