"""HDF5 and netCDF-4 against h5py and netCDF4, and the child process that reads them."""

import gzip
import os
import signal
import subprocess
import time
import zlib
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import rasterio
from conftest import PROGRAM
from numpy.testing import assert_allclose, assert_array_equal

PACKED = {"compression": "gzip", "shuffle": True, "fletcher32": True}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.h5"


def write(path, data=None, attributes=(), **options):
    with h5py.File(path, "w") as file:
        file.create_dataset("values", data=data, **options).attrs.update(attributes)
    return path


def matrix_of(facts):
    return np.reshape(facts["matrix"], (4, 4))


@pytest.mark.parametrize("options", [{}, {"chunks": (2, 4, 5), **PACKED}], ids=["contiguous", "chunked"])
@pytest.mark.parametrize("dtype", ["u1", ">i2", "u4", ">i8", "f2", ">f4", "f8", "g", "?"])
def test_every_kind_of_number(ivcuda, path, noise, dtype, options):
    values = noise((5, 6, 7), "i1") > 0 if dtype == "?" else noise((5, 6, 7), dtype)
    assert_array_equal(ivcuda.read(write(path, values, **options)), values)


def test_numbers_that_fill_no_whole_bytes(ivcuda, path, noise):
    values = noise((6, 7), "i2") >> 4
    narrow = h5py.h5t.STD_I16BE.copy()
    narrow.set_precision(12)
    assert_array_equal(ivcuda.read(write(path, values, dtype=h5py.Datatype(narrow))), values)
    assert_array_equal(ivcuda.read(write(path, values, scaleoffset=0, compression="gzip")), values)
    assert ivcuda.read(write(path, 2.5)).item() == 2.5


@pytest.mark.parametrize("chunks", [None, (2, 2, 3, 4, 4, 2)])
def test_leading_axes_are_frames_and_a_short_last_one_is_components(ivcuda, path, noise, chunks):
    values = noise((2, 3, 5, 6, 7, 3), "u2")
    write(path, values, chunks=chunks)
    assert_array_equal(ivcuda.read(path, frame=4), values[1, 1])
    assert_array_equal(ivcuda.read(path, frame=2, channel=1), values[0, 2, ..., 1])
    assert_array_equal(ivcuda.read(path, frame=7, components=1), values[0, 1, 2])


def test_labels_tell_time_and_channels(ivcuda, path, noise):
    values = noise((2, 5, 3, 6, 4), "u2")
    with h5py.File(path, "w") as file:
        for dimension, label in zip(file.create_dataset("a", data=values, chunks=True).dims, "tzcyx"):
            dimension.label = label
    assert_array_equal(ivcuda.read(path, frame=1, channel=2), values[1, :, 2])


@pytest.mark.parametrize("chunks", [None, (7, 32, 50), (1, 150, 170)])
def test_any_box_at_a_small_budget(ivcuda, path, tmp_path, noise, chunks):
    values = noise((40, 150, 170), "u2")
    write(path, values, chunks=chunks, compression=chunks and 1)
    scene = ivcuda.scene(
        'DEF box SoCudaExtract { input SoCudaFile { filename "a.h5" } origin 33 21 5 size 100 120 30 }'
    )
    assert ivcuda.call("run", scene, "--memory", "700K", "--save", "box=box.npy") == 0, ivcuda.messages
    assert_array_equal(np.load(tmp_path / "box.npy"), values[5:35, 21:141, 33:133])


@pytest.mark.parametrize("chunks", [(50, 90, 70), (120, 200, 210)])
def test_more_than_the_shared_memory_holds(ivcuda, path, chunks):
    values = np.arange(120 * 200 * 210, dtype="u4").reshape(120, 200, 210)
    assert np.array_equal(ivcuda.read(write(path, values, chunks=chunks)), values)


@pytest.mark.parametrize("fill_time", ["ifset", "never"])
def test_what_was_never_written_is_the_fill_value(ivcuda, path, tmp_path, fill_time):
    with h5py.File(path, "w") as file:
        options = {"fillvalue": 7, "fill_time": fill_time, "chunks": (8, 8, 8)}
        file.create_dataset("huge", (10**5,) * 3, "i2", **options)[-8:, -8:, -8:] = 1
    scene = ivcuda.scene('DEF box SoCudaExtract { input SoCudaFile { filename "a.h5" }  origin 99980 99980 99980 }')
    assert ivcuda.call("run", scene, "--save", "box=box.npy") == 0, ivcuda.messages
    assert_array_equal(np.load(tmp_path / "box.npy"), np.pad(np.ones((8, 8, 8)), (12, 0), constant_values=7))
    assert_array_equal(ivcuda.read(write(path, shape=(5, 6), dtype="f4", fillvalue=3)), np.full((5, 6), 3))


def test_the_largest_array_of_numbers_is_the_default(ivcuda, path, noise):
    values = noise((6, 7), "f4")
    with h5py.File(path, "w") as file:
        file["entry/scan"], file["dark"], file["notes"] = values, values[0], ["note"] * 99
        file["entry/loop"], file["link"], file["lost"] = file["entry"], h5py.SoftLink("/entry"), h5py.SoftLink("/no")
    assert_array_equal(ivcuda.read(path), values)
    assert '"entry/scan", the largest' in ivcuda.messages
    assert_array_equal(ivcuda.read(path, array="dark"), values[0])
    assert_array_equal(ivcuda.read(path, array="/link/scan"), values)
    assert 'is not there; the file has "dark", "entry/scan"' in ivcuda.refusal(path, array="no/thing")
    assert "is a group" in ivcuda.refusal(path, array="entry")
    assert "leads to nothing" in ivcuda.refusal(path, array="lost")


@pytest.mark.parametrize("chunks", [None, True])
@pytest.mark.parametrize(("name", "block"), [("a.mat", 512), ("a.h5", 1 << 16), ("a.dat.gz", 1024)])
def test_a_user_block_or_gzip_around_it(ivcuda, tmp_path, noise, name, block, chunks):
    path, values = tmp_path / name, noise((6, 7), "f8")
    with h5py.File(path, "w", userblock_size=block) as file:
        file.create_dataset("a", data=values, chunks=chunks)
    stored = b"MATLAB 7.3 MAT-file" + path.read_bytes()[19:]
    path.write_bytes(gzip.compress(stored) if name.endswith(".gz") else stored)
    assert_array_equal(ivcuda.read(path), values)


def test_fijis_spacing(ivcuda, path, noise):
    facts = ivcuda.info(write(path, noise((5, 6, 3), "u1"), {"element_size_um": [2, 0.5, 0.25]}))
    assert_array_equal(matrix_of(facts), np.diag([0.25, 0.5, 2, 1]))
    assert (facts["axisUnits"], facts["dimensions"]) == (["um"] * 3, [3, 6, 5])


def write_netcdf(path, values, axes=None, fill_value=None, **attributes):
    """Each axis is a name with its coordinates and their unit, or with None."""
    axes = axes or {"row": None, "column": None}
    with netCDF4.Dataset(path, "w") as file:
        for (name, axis), length in zip(axes.items(), values.shape):
            file.createDimension(name, None if name == "time" else length)
            if axis:
                file.createVariable(name, "f4", name)[:] = axis[0]
                file[name].units = axis[1]
        variable = file.createVariable("values", values.dtype, tuple(axes), fill_value=fill_value, zlib=True)
        variable[:] = values
        variable.setncatts(attributes)
    return path


@pytest.mark.parametrize(
    ("dtype", "attributes"),
    [
        ("i2", {"scale_factor": 0.25, "add_offset": 270.0, "fill_value": -3}),
        ("i2", {"scale_factor": np.float32(0.5), "_Unsigned": "true", "fill_value": -1}),
        ("i4", {"missing_value": np.int32([2, 5])}),
        ("i2", {"valid_range": np.int16([-4, 9])}),
        ("f4", {"missing_value": np.float32(-0.1), "valid_max": np.float32(1)}),
        ("f8", {}),
    ],
)
def test_netcdf_gives_quantities(ivcuda, path, dtype, attributes):
    values = (np.arange(-15, 15).reshape(5, 6) / (10 if dtype[0] == "f" else 1)).astype(dtype)
    if not attributes:
        values[0, 0] = netCDF4.default_fillvals[dtype]
    with netCDF4.Dataset(write_netcdf(path, values, **attributes)) as file:
        expected = file["values"][:].astype("f8").filled(np.nan)
    assert np.isnan(expected).any()
    assert_array_equal(ivcuda.read(path), expected)


def test_a_valid_range_of_quantities_masks_no_packed_number(ivcuda, path):
    values = np.arange(-15, 15, dtype="i2").reshape(5, 6)
    write_netcdf(path, values, scale_factor=0.5, add_offset=250.0, valid_range=np.float32([150, 350]))
    assert_array_equal(ivcuda.read(path), values / 2 + 250)
    assert ivcuda.messages == ""


def test_a_grid_mapping_is_the_space_and_reaches_a_geotiff(ivcuda, path, noise):
    def space_with(**mapping):
        axes = {"y": ([0, 10], "m"), "x": (np.arange(5), "m")}
        with netCDF4.Dataset(write_netcdf(path, noise((2, 5), "f4"), axes, grid_mapping="crs"), "a") as file:
            file.createVariable("crs", "i4").setncatts(mapping)
        return ivcuda.info(path)["space"]

    zones = [space_with(grid_mapping_name="transverse_mercator", longitude_of_central_meridian=m) for m in (9, 15)]
    assert zones[0].startswith("transverse_mercator #")
    assert zones[0] != zones[1]
    assert space_with(crs_wkt=rasterio.CRS.from_epsg(32633).to_wkt()) == "EPSG:32633"
    with rasterio.open(ivcuda.convert(path, "a.tif")) as image:
        assert image.crs.to_epsg() == 32633


def test_longitude_and_latitude_make_a_map(ivcuda, path, noise):
    values = noise((3, 5, 4), "f4")
    times, north = ([0, 1, 5], "days since 2000-01-01"), (50 - 0.1 * np.arange(5), "degrees_north")
    east = (170 + 0.2 * np.arange(4), "degrees_east")
    facts = ivcuda.info(write_netcdf(path, values, {"time": times, "lat": north, "lon": east}, units="K"))
    assert (facts["space"], facts["axisUnits"], facts["frames"]) == ("map", ["degree", "degree", ""], 3)
    assert b'"K"' in ivcuda.convert(path, "a.nrrd").read_bytes().split(b"\n\n")[0]
    assert_allclose(matrix_of(facts)[:2], [[0.2, 0, 0, 170], [0, -0.1, 0, 50]], atol=1e-5)
    assert_array_equal(ivcuda.read(path, frame=2), values[2])
    facts = ivcuda.info(write_netcdf(path, values[0].T, {"lon": east, "lat": north}))
    assert_allclose(matrix_of(facts)[:2], [[0, 0.2, 0, 170], [-0.1, 0, 0, 50]], atol=1e-5)


def test_lengths_get_one_unit_and_uneven_coordinates_a_notice(ivcuda, path, noise):
    axes = {"depth": ([0, 1, 5], "m"), "y": ([10, 20], "cm"), "x": ([1, 3, 5], "km")}
    facts = ivcuda.info(write_netcdf(path, noise((3, 2, 3), "f4"), axes))
    assert_allclose(matrix_of(facts)[:3], [[2000, 0, 0, 1000], [0, 0.1, 0, 0.1], [0, 0, 1, 0]])
    assert (facts["space"], facts["axisUnits"]) == ("", ["m", "m", ""])
    assert ivcuda.run(path) == 0
    assert '"depth" are not evenly spaced' in ivcuda.messages


def test_east_is_x_and_depth_is_down_in_any_order_of_axes(ivcuda, path, noise):
    axes = {"lon": ([10, 11], "degrees_east"), "lat": ([50, 52, 54], "degrees_north"), "depth": ([0, 5], "m")}
    with netCDF4.Dataset(write_netcdf(path, noise((2, 3, 2), "f4"), axes), "a") as file:
        file["depth"].positive = "down"
    facts = ivcuda.info(path)
    assert_allclose(matrix_of(facts)[:3], [[0, 0, 1, 10], [0, 2, 0, 50], [-5, 0, 0, 0]])
    assert (facts["space"], facts["axisUnits"]) == ("map", ["degree", "degree", "m"])


@pytest.mark.parametrize(
    ("code", "north", "space"), [(32633, [0, 1, 2], "EPSG:32633"), (2263, [0, 1, 2], "map"), (32633, [0, 1, 9], "")]
)
def test_a_projection_counts_only_if_the_coordinates_are_its_own(ivcuda, path, noise, code, north, space):
    write_netcdf(path, noise((3, 5), "f4"), {"y": (north, "m"), "x": (np.arange(5), "m")}, grid_mapping="crs: x y")
    with netCDF4.Dataset(path, "a") as file:
        file["y"].standard_name = "projection_y_coordinate"
        file.createVariable("crs", "i4").crs_wkt = rasterio.CRS.from_epsg(code).to_wkt()
    assert ivcuda.info(path)["space"] == space


def test_attributes_as_old_programs_write_them(ivcuda, path):
    values = np.uint8([[1, 100, 200, 250, 7]] * 2)
    write(path, values.view("i1"), {"valid_range": np.int16([0, 255]), "scale_factor": "0.5"})
    assert_array_equal(ivcuda.read(path), values / 2)


def test_imaris_is_cut_to_its_size_and_has_its_place(ivcuda, path, noise):
    def letters(**texts):
        return {name: np.frombuffer(str(text).encode(), "S1") for name, text in texts.items()}

    values = noise((10, 12, 14), "u2")
    with h5py.File(path, "w") as file:
        channel = file.create_group("DataSet/ResolutionLevel 0/TimePoint 0/Channel 0")
        channel.create_dataset("Data", (16, 16, 16), "u2", chunks=(8, 8, 8))[:10, :12, :14] = values
        channel.attrs.update(letters(ImageSizeX=14, ImageSizeY=12, ImageSizeZ=10))
        extent = letters(ExtMin0=10, ExtMin1=0, ExtMin2=0, ExtMax0=17, ExtMax1=12, ExtMax2=20, Unit="um")
        file.create_group("DataSetInfo/Image").attrs.update(extent)
    assert_array_equal(ivcuda.read(path), values)
    assert_allclose(matrix_of(ivcuda.facts)[:3], [[0.5, 0, 0, 10.25], [0, 1, 0, 0.5], [0, 0, 2, 1]])


@pytest.mark.parametrize(
    ("data", "cause"), [(h5py.ExternalLink("b.h5", "/a"), "external link"), (np.ones(99, "c8"), "compound")]
)
def test_a_larger_array_that_is_not_read_gets_a_notice(ivcuda, path, data, cause):
    with h5py.File(write(path, np.arange(7.0)), "a") as file:
        file["data"] = data
    assert ivcuda.run(path) == 0
    assert cause in ivcuda.messages


def test_a_file_that_is_being_written(ivcuda, path, noise):
    values = noise((5, 6), "f4")
    with h5py.File(path, "w", libver=("v110", "v110")) as file:
        file.create_dataset("values", data=values, maxshape=(None, 6))
        file.swmr_mode = True
        file.flush()
        assert_array_equal(ivcuda.read(path), values)


def test_other_files_are_never_opened(ivcuda, path, tmp_path):
    other = str(tmp_path / "other")
    layout = h5py.VirtualLayout((9,), "u1", maxshape=(None,))
    layout[: h5py.h5s.UNLIMITED] = h5py.VirtualSource(other, "a", (9,), maxshape=(None,))[: h5py.h5s.UNLIMITED]
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("stored", (5,), "u1", external=[(other, 0, 5)])
        file["linked"], file["soft"] = h5py.ExternalLink(other, "/"), h5py.SoftLink("/linked/a")
    # Opening it would wait for ever.
    os.mkfifo(other)
    assert "is a virtual data set" in ivcuda.refusal(path)
    assert "has external storage" in ivcuda.refusal(path, array="stored")
    assert "is an external link" in ivcuda.refusal(path, array="linked/a")
    assert "nothing within the file" in ivcuda.refusal(path, array="soft")


def test_what_is_not_read_is_refused_with_the_cause(ivcuda, path):
    assert "filter 32000 (lzf)" in ivcuda.refusal(write(path, np.zeros(99), compression="lzf"))
    assert "compound" in ivcuda.refusal(write(path, np.zeros(9, "f4,u1")))
    assert "strings" in ivcuda.refusal(write(path, ["text"]))
    h5py.File(path, "w").close()
    assert "no data set" in ivcuda.refusal(path)
    netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC").close()
    assert "nccopy" in ivcuda.refusal(path)


@pytest.mark.parametrize("options", [{"compression": "gzip"}, {"fletcher32": True}])
def test_a_damaged_chunk_is_an_error(ivcuda, path, noise, options):
    with h5py.File(write(path, noise((20, 20), "u2"), chunks=(10, 10), **options)) as file:
        chunk = file["values"].id.get_chunk_info(2)
    stored = bytearray(path.read_bytes())
    stored[chunk.byte_offset + chunk.size // 2] ^= 1
    path.write_bytes(stored)
    assert '"values": in the chunk at [10, 0], the HDF5 data is damaged' in ivcuda.refusal(path)
    path.write_bytes(stored[:-1])
    assert "truncated" in ivcuda.refusal(path)


def test_a_chunk_that_unpacks_to_too_little_is_an_error(ivcuda, path):
    with h5py.File(write(path, np.ones((20, 20), "u1"), chunks=(10, 10), compression="gzip"), "r+") as file:
        file["values"].id.write_direct_chunk((10, 0), zlib.compress(bytes(99)))
    assert "damaged" in ivcuda.refusal(path)


def test_a_chunk_that_the_index_has_lost_is_an_error(ivcuda, path):
    stored = bytearray(write(path, np.ones((20, 20), "u1"), chunks=(10, 10)).read_bytes())
    first_row_of_last_chunk = stored.index(b"TREE\1") + 24 + 3 * 40 + 8
    assert stored[first_row_of_last_chunk] == 10
    stored[first_row_of_last_chunk] = 50
    path.write_bytes(stored)
    assert "lost a chunk" in ivcuda.refusal(path)


def test_damage_anywhere_is_read_or_refused(ivcuda, path, noise):
    sound = write(path, noise((20, 20), "u2"), {"units": "K"}, chunks=(10, 10), **PACKED).read_bytes()
    statuses = []
    for offset in range(800, 1000, 8):
        path.write_bytes(sound[:offset] + b"\x7f" * 4 + sound[offset + 4 :])
        statuses.append(ivcuda.call("info", path))
        assert statuses[-1] == 0 or (path.name in ivcuda.messages and ivcuda.messages.count("\n") == 1)
    assert set(statuses) == {0, 1}


def test_a_heap_that_libhdf5_goes_round_in_for_ever(ivcuda, path):
    stored = write(path, np.ones(9), {"units": "K"}).read_bytes()
    first_object = stored.index(b"GCOL") + 16
    path.write_bytes(stored[:first_object] + bytes(16) + stored[first_object + 16 :])
    assert "damaged" in ivcuda.refusal(path)


def parent_of(process):
    """None once it has ended."""
    try:
        state, parent = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[:2]
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if state == "Z" else int(parent)


def children_of(process):
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and parent_of(name) == process]


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


@pytest.fixture
def busy(path):
    """An ivcuda and its child, which has minutes of work to do."""
    write(path, shape=(1000,) * 3, dtype="u1", chunks=(2, 2, 2))
    command = [PROGRAM, "run", path, "--device", "cpu", "--memory", "64M", "--print", "data"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as host:
        (child,) = wait_for(lambda: children_of(host.pid))
        wait_for(lambda: len(os.listdir(f"/proc/{child}/task")) == 2)
        yield host, child
        host.kill()


@pytest.mark.parametrize(("cause", "message"), [(signal.SIGKILL, "has crashed"), (signal.SIGPROF, "came to no end")])
def test_the_end_of_the_child_is_an_error(busy, cause, message):
    host, child = busy
    os.kill(child, cause)
    messages = host.communicate(timeout=20)[1]
    assert host.returncode == 1
    assert "a.h5" in messages
    assert message in messages


def test_the_child_ends_with_its_parent(busy):
    host, child = busy
    assert parent_of(child) == host.pid
    host.kill()
    wait_for(lambda: parent_of(child) is None)
