import copy
import pickle

import numpy as np
import pytest

import inventor_cuda as ic
from inventor_cuda import nodes


class Counted:
    def __init__(self, array):
        self.array, self.shape, self.dtype = array, array.shape, array.dtype
        self.samples = 0
        self.failure = None

    def __getitem__(self, index):
        if self.failure:
            raise self.failure
        self.samples += self.array[index].size
        return self.array[index]


def as_kind(kind, array, folder):
    library = pytest.importorskip(kind)
    if kind == "zarr":
        return library.create_array(folder / "a.zarr", data=array, chunks=(4, 5, 6))
    if kind == "h5py":
        return library.File(folder / "a.h5", "w").create_dataset("a", data=array.astype(array.dtype.newbyteorder()))
    if kind == "xarray":
        return library.DataArray(array.transpose(2, 0, 1), dims=("x", "z", "y"))
    return library.from_array(array, chunks=7)


@pytest.mark.parametrize("kind", ["zarr", "h5py", "dask.array", "xarray"])
def test_a_lazy_array_gives_what_its_samples_do(kind, tmp_path, noise):
    array = noise((12, 13, 14), np.int16)
    lazy = as_kind(kind, array, tmp_path)
    np.testing.assert_array_equal(nodes.SoCudaMedian(input=lazy), nodes.SoCudaMedian(input=array))
    np.testing.assert_array_equal(ic.render(lazy, (64, 64)), ic.render(array, (64, 64)))


def test_only_the_box_and_its_margin_are_read(noise):
    lazy = Counted(noise((60, 60, 60), np.float32))
    part = nodes.SoCudaExtract(input=nodes.SoCudaMedian(input=lazy), origin=20, size=4)
    assert (part.shape, lazy.samples) == ((4, 4, 4), 0)
    part.numpy()
    assert lazy.samples == 6**3


def test_a_lazy_array_has_named_axes_and_other_types(noise):
    array = noise((1, 3, 5, 6, 7), np.int64)
    node = ic.from_array(Counted(array), axes="TCZYX", spacing=(3, 2, 1))
    assert (node.description.meaning, node.affine[2, 2]) == ("CHANNELS", 3)
    np.testing.assert_array_equal(node, np.moveaxis(array[0], 0, -1))
    with pytest.raises(ic.Error, match="2\\^53"):
        ic.from_array(Counted(np.full(9, 2**60))).numpy()
    with pytest.raises(ValueError, match="at most three axes"):
        ic.from_array(Counted(np.zeros((5, 5, 5, 5))))


def test_masked_samples_are_nan():
    masked = np.ma.masked_equal(np.arange(5.0), 3)
    np.testing.assert_array_equal(ic.from_array(Counted(masked)), [0, 1, 2, np.nan, 4])


def test_a_read_that_fails_names_its_cause_and_touch_reads_again():
    lazy = Counted(np.ones((5, 6)))
    lazy.failure = OSError("the share is gone")
    node = nodes.SoCudaConvert(input=lazy)
    with pytest.raises(ic.Error, match="the share is gone"):
        node.numpy()
    lazy.failure = None
    node.touch()
    assert node.statistics().sum == 30
    lazy.array[:] = 2
    node.touch()
    assert node.statistics().sum == 60


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SystemExit])
def test_ctrl_c_during_a_read_stops_the_node_and_does_not_fail_it(stop):
    lazy = Counted(np.ones((5, 6)))
    lazy.failure = stop()
    node = ic.from_array(lazy)
    with pytest.raises(stop):
        node.numpy()
    lazy.failure = None
    assert node.numpy().sum() == 30


def test_a_scene_with_a_lazy_array_is_not_saved_without_it(tmp_path):
    with pytest.raises(ic.Error, match="cannot hold a lazy array"):
        nodes.SoCudaSlice(input=Counted(np.ones((5, 6)))).save(tmp_path / "a.iv")
    assert not list(tmp_path.iterdir())


def test_a_pickled_node_has_its_arrays_files_and_exact_fields(tmp_path, monkeypatch, noise):
    monkeypatch.chdir(tmp_path)
    array = noise((6, 7, 8), np.float32)
    np.save("b.npy", array[::-1])
    shown = ic.from_array(array, spacing=(0.1, 1 / 3, 1e-7))
    shown.def_name = "shown"
    sigma = np.random.default_rng(1).uniform(0.1, 2, 3)
    smooth = nodes.SoCudaGaussian(input=shown, sigma=sigma)
    node = nodes.SoCudaCalculator(a=smooth, b=nodes.SoCudaFile(filename="b.npy"), c=Counted(array), d=shown)
    node.expression = "a * b + c - d"
    expected, pickled = node.numpy(), pickle.dumps(node)
    monkeypatch.chdir("/")
    back = pickle.loads(pickled)
    assert back != node
    assert back.d == back.a.input == back.find("shown")
    np.testing.assert_array_equal(back.affine, node.affine)
    np.testing.assert_array_equal(back, expected)
    assert node.d == shown


def test_a_pickled_scene_keeps_its_connections():
    cube, array = nodes.Cube(def_name="cube"), np.full(9, 4.0)
    cube.connect("width", nodes.SoCudaStatistics(input=array), "max")
    scene = nodes.Separator(cube)
    shallow, deep = copy.copy(scene), copy.deepcopy(scene)
    array[0] = 7
    for each in (scene, shallow, deep):
        each.touch()
    assert [each.find("cube").width for each in (scene, shallow, deep)] == [7, 7, 4]


def test_unpickling_gives_no_trust():
    kernel = nodes.SoCudaKernel(In=np.ones(9), Gain=2.5, source="out = Gain * In;").trust()
    back = pickle.loads(pickle.dumps(kernel))
    with pytest.raises(ic.Error, match="trust"):
        back.numpy()
    np.testing.assert_array_equal(back.trust(), kernel)


def test_no_array_of_a_zarr_is_lost_to_a_save(tmp_path):
    zarr, da = pytest.importorskip("zarr"), pytest.importorskip("dask.array")
    ones, group, plain = np.ones((5, 6)), tmp_path / "group.zarr", tmp_path / "plain.zarr"
    for name in ("raw", "0"):
        zarr.open_group(group, mode="w").create_array(name, data=ones)
        with pytest.raises(ic.Error, match=f'also holds "{name}"'):
            ic.from_array(ones).save(group)
    stored = zarr.create_array(plain, data=ones)
    ours = nodes.SoCudaFile(filename=str(plain)).to_dask(), ic.from_array(stored).to_dask()
    for lazy in (stored, da.from_zarr(plain) + 1, da.from_zarr(plain, inline_array=True), *ours):
        with pytest.raises(ic.Error, match="a lazy array reads it"):
            ic.from_array(lazy).save(plain / "inside.npy")
        for write in (ic.Node.save, ic.Node.to_zarr):
            with pytest.raises(ic.Error, match="a lazy array reads it"):
                write(nodes.SoCudaConvert(input=lazy, scale=2), plain)
    assert zarr.open_array(plain)[:].sum() == zarr.open_array(group / "0")[:].sum() == 30


@pytest.mark.parametrize("chunks", [None, {}])
def test_a_store_that_xarray_reads_is_spared(tmp_path, chunks):
    xarray, path = pytest.importorskip("xarray"), tmp_path / "a.zarr"
    xarray.Dataset({"0": (("y", "x"), np.ones((5, 6)))}).to_zarr(path, consolidated=False)
    with pytest.raises(ic.Error, match="a lazy array reads it"):
        ic.from_array(xarray.open_zarr(path, chunks=chunks, consolidated=False)["0"]).save(path)


def test_empty_chunks_give_no_samples():
    values = pytest.importorskip("dask.array").ones((3, 5, 6), chunks=((0, 3), (5,), (6,)))
    assert nodes.SoCudaConvert(input=values).to_dask(values.chunks).compute().shape == (3, 5, 6)
