import gc
import weakref

import numpy as np
import pytest

import inventor_cuda as ic
from inventor_cuda import nodes

on_cpu = pytest.mark.skipif(ic.default_device().cuda_index >= 0, reason="NumPy shares memory only with the CPU")


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize(
    ("shape", "has_components", "dimensions"),
    [
        ((5,), False, (5, 1, 1)),
        ((2, 3, 4), False, (4, 3, 2)),
        ((5, 3), True, (5, 1, 1)),
        ((2, 3, 4, 2), True, (4, 3, 2)),
    ],
)
def test_an_array_goes_through_a_node_unchanged(dtype, shape, has_components, dimensions, noise):
    array = noise(shape, np.dtype(dtype))
    source = ic.from_array(array, has_components=has_components)
    assert source.dimensions == dimensions
    result = nodes.SoCudaExtract(input=source)
    assert (result.shape, result.dtype) == (shape, array.dtype)
    np.testing.assert_array_equal(result, array)


@on_cpu
def test_neither_way_makes_a_copy():
    array = np.ones((64, 64), np.float32)
    assert np.from_dlpack(ic.from_array(array)).ctypes.data == array.ctypes.data
    doubled = nodes.SoCudaConvert(input=array, scale=2)
    first = np.from_dlpack(doubled)
    assert np.from_dlpack(doubled).ctypes.data == first.ctypes.data
    doubled.scale = 3
    second = np.from_dlpack(doubled)
    del doubled, array
    assert (first.sum(), second.sum()) == (2 * 4096, 3 * 4096)


def test_a_change_in_place_shows_after_touch():
    array = np.zeros(4)
    total = nodes.SoCudaReduce(input=array)
    assert total.numpy() == 0
    array += 2
    total.touch()
    assert total.numpy() == 8
    with pytest.raises(ValueError, match="touch"):
        total.input.values = [1, 2, 3, 4]
    with pytest.raises(ValueError, match="touch"):
        total.input.connect("values", nodes.SoCudaMemset(), "value")


def test_an_array_lives_as_long_as_a_scene_has_it_and_no_longer():
    before = ic.counters().bytes_held
    array = np.arange(1000.0)
    watched = weakref.ref(array)
    scene = nodes.Separator(nodes.SoCudaConvert(input=array, def_name="last"))
    del array
    gc.collect()
    assert scene.find("last").statistics().max == 999
    scene.find("last").__dlpack__(stream=None)
    del scene
    assert watched() is None
    assert ic.counters().bytes_held == before


@pytest.mark.parametrize(
    ("array", "dtype"),
    [
        (np.arange(6), "f8"),
        (np.arange(6, dtype="u8"), "f8"),
        (np.array([True, False, True]), "u1"),
        (np.arange(3, dtype="f2"), "f4"),
        (np.arange(30.0).reshape(5, 6).T, "f8"),
        (np.arange(6.0)[::-1], "f8"),
        (np.arange(3, dtype=">f4"), "f4"),
    ],
)
def test_what_cannot_be_shared_is_copied_and_follows_touch(array, dtype):
    with pytest.raises((TypeError, ValueError), match="copy=False"):
        ic.from_array(array, copy=False)
    before = array.copy()
    follower, snapshot = nodes.SoCudaExtract(input=array), ic.from_array(array, copy=True)
    assert (follower.dtype, snapshot.dtype) == (dtype, dtype)
    np.testing.assert_array_equal(follower, before)
    array[1] = not array[1].any()
    follower.touch()
    snapshot.touch()
    assert not np.array_equal(array, before)
    np.testing.assert_array_equal(follower, array)
    np.testing.assert_array_equal(snapshot, before)


def test_integers_that_a_double_would_round_need_consent():
    array = np.array([1, 2**53 - 1])
    node = ic.from_array(array)
    assert int(node.numpy()[1]) == array[1]
    array[0] = -(2**53) - 1
    for attempt in (node.touch, lambda: ic.from_array(array)):
        with pytest.raises(ValueError, match=r"2\^53"):
            attempt()
    assert ic.from_array(array, copy=True).numpy()[0] == -(2.0**53)


def test_labels_of_64_bits_are_measured():
    table = nodes.SoCudaRegions(labels=np.array([0, 7, 7, 2, 0, 7], np.int64)).table()
    assert table[["label", "count"]].tolist() == [(2, 1), (7, 3)]


@pytest.mark.parametrize(
    ("axes", "shape", "arranged", "meaning"),
    [
        ("CZYX", (2, 5, 6, 3), "czyx->zyxc", "CHANNELS"),
        ("tzcyx", (1, 5, 3, 6, 7), "tzcyx->zyxc", "CHANNELS"),
        ("XYZ", (5, 6, 3), "xyz->zyx", "VALUES"),
        ("CYXS", (1, 5, 6, 3), "cyxs->yxs", "COLORS"),
    ],
)
def test_axes_are_taken_by_their_names(axes, shape, arranged, meaning, noise):
    array = noise(shape, np.dtype("f4"))
    node = ic.from_array(array, axes=axes)
    assert node.description.meaning == meaning
    np.testing.assert_array_equal(node, np.einsum(arranged, array))
    array += 1
    node.touch()
    np.testing.assert_array_equal(node, np.einsum(arranged, array))


def test_spacing_follows_named_axes():
    node = ic.from_array(np.ones((6, 2, 5)), axes="XCZ", spacing=(2, 7))
    assert (node.dimensions, node.components) == ((6, 1, 5), 2)
    np.testing.assert_array_equal(node.affine, np.diag([2, 1, 7, 1]))


@pytest.mark.parametrize("shape", [(1, 1, 5, 6, 7), (1, 1, 5, 6, 7, 3), (1, 1, 1, 6, 7)])
def test_leading_axes_of_length_1_do_no_harm(shape, noise):
    array = noise(shape, np.dtype("f4"))
    np.testing.assert_array_equal(nodes.SoCudaExtract(input=array).numpy(), array.squeeze())


@pytest.mark.parametrize(
    ("array", "options", "cause"),
    [
        (np.ones((2, 2, 2, 5)), {}, "4 axes"),
        (np.ones((2, 5)), {"has_components": True}, "5 items"),
        (np.array(["a"]), {"copy": True}, "nodes take uint8"),
        (np.array(["a"]), {}, "nodes take uint8"),
        (np.ma.masked_all(3), {}, "mask"),
        ([1.0, 2.0], {}, "list.*copy=True"),
        (np.ones((5, 2, 6)), {"axes": "YTX"}, r"T has 2 items.*array\[:, :1\]"),
        (np.ones((2, 5, 3)), {"axes": "CXS"}, "either C or S"),
        (np.ones((5, 6)), {"axes": "CX"}, "5 items"),
        (np.ones((5, 6)), {"axes": "ZYX"}, "needs 2 different letters"),
        (np.ones((5, 6, 7)), {"spacing": (1, 2)}, "one for each of Z, Y, X"),
        (np.ones((5, 6)), {"axes": "XX"}, "needs 2 different letters"),
        (np.ones((5, 6)), {"axes": "YX", "spacing": (1, 2, 3)}, "spacing"),
    ],
)
def test_what_is_no_array_of_ours_is_refused(array, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        ic.from_array(array, **options)


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="it cannot export a read-only array")
def test_a_read_only_array_is_shared(tmp_path):
    np.save(tmp_path / "a.npy", np.arange(4.0))
    assert ic.from_array(np.load(tmp_path / "a.npy", mmap_mode="r")).statistics().sum == 6


def test_empty_and_unaligned_arrays():
    assert ic.from_array(np.zeros((0, 3))).numpy().shape == (0, 3)
    assert ic.from_array(np.arange(9, dtype=np.uint8)[1:]).statistics().sum == 36


def test_spacing_is_in_the_order_of_the_axes():
    node = ic.from_array(np.ones((2, 2, 6)), spacing=(5, 2, 1))
    np.testing.assert_array_equal(node.affine, np.diag([1, 2, 5, 1]))
    assert node.statistics().integral == 240


@pytest.mark.parametrize(("shape", "components"), [((9, 3), 3), ((5, 6, 4), 4), ((3,), 1), ((4, 5), 1), ((4, 1), 1)])
def test_a_short_last_axis_is_the_components_unless_the_caller_says(shape, components):
    assert ic.from_array(np.ones(shape)).components == components


def test_a_table_of_regions_is_a_structured_array():
    labels = np.array([0, 7, 7, 2, 0, 7], np.uint16)
    regions = nodes.SoCudaRegions(labels=labels, values=np.array([9.0, 1, 2, 5, 9, 6]))
    table = regions.numpy()
    assert table.dtype.names == regions.description.names
    assert table["label"].dtype == np.int64
    assert table[["label", "count", "mean"]].tolist() == [(2, 1, 5.0), (7, 3, 3.0)]
    assert np.array_equal(np.asarray(regions), regions.table())
    assert nodes.SoCudaRegions(labels=labels * 0).numpy().shape == (0,)
    assert nodes.SoCudaThreshold(input=labels).found_level() == 2
    with pytest.raises(ValueError, match="no table"):
        regions.labels.table()
