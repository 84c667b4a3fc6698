"""Zarr in both directions, against zarr-python."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time

import numcodecs
import numpy as np
import pytest
import tifffile
import xarray
import zarr
from conftest import PROGRAM
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, ShardingCodec, TransposeCodec

SHAPE = (9, 13, 17)
CHUNKS = (4, 5, 6)
AXIS_TYPES = {"t": "time", "c": "channel"}


def write_array(path, values, **options):
    zarr.create_array(path, shape=values.shape, dtype=values.dtype, **options)[...] = values
    return path


def write_image(path, levels, axes="zyx", version=3, unit="micrometer", top=None, **more):
    """Each level has twice the spacing of the one before, along x and y."""
    datasets = []
    for level in range(len(levels)):
        scale = [{"x": 0.5 * 2**level, "y": 0.25 * 2**level, "z": 3}.get(name, 1) for name in axes]
        shift = [{"x": 10 + level, "y": 20, "z": 30}.get(name, 0) for name in axes]
        steps = [{"type": "scale", "scale": scale}, {"type": "translation", "translation": shift}]
        datasets.append({"path": f"s{level}", "coordinateTransformations": steps})
    described = [
        {"name": name, "type": AXIS_TYPES.get(name, "space")} | ({} if name in AXIS_TYPES else {"unit": unit})
        for name in axes
    ]
    ome = {"multiscales": [{"axes": described, "datasets": datasets} | (top or {})], **more}
    zarr.create_group(path, zarr_format=version, attributes={"ome": ome | {"version": "0.5"}} if version == 3 else ome)
    for level, values in enumerate(levels):
        write_array(path / f"s{level}", values, chunks=(2,) * (values.ndim - 2) + (5, 6), zarr_format=version)
    return path


def edit(path, change):
    header = json.loads(path.read_text())
    change(header)
    path.write_text(json.dumps(header))


def matrix_of(facts):
    return np.reshape(facts["matrix"], (4, 4))


def sharded(**options):
    return {"chunks": (8, 10, 12), "serializer": ShardingCodec(chunk_shape=CHUNKS, **options), "compressors": None}


ENCODINGS = {
    "zstd": {},
    "plain": {"compressors": None},
    "blosc": {"compressors": BloscCodec(cname="lz4", shuffle="bitshuffle")},
    "gzip and checksums": {"compressors": [Crc32cCodec(), GzipCodec(), Crc32cCodec()]},
    "big-endian": {"serializer": BytesCodec(endian="big")},
    "transposed twice": {"filters": [TransposeCodec(order=(1, 2, 0)), TransposeCodec(order=(0, 2, 1))]},
    "dots": {"chunk_key_encoding": {"name": "default", "separator": "."}},
    "keys of 2": {"chunk_key_encoding": {"name": "v2", "separator": "."}},
    "shards": {"shards": (8, 10, 12)},
    "index first": sharded(index_location="start", codecs=[TransposeCodec(order=(2, 0, 1)), BytesCodec()]),
    "2 blosc": {"zarr_format": 2, "compressors": numcodecs.Blosc("zstd")},
    "2 zlib in order F": {"zarr_format": 2, "compressors": numcodecs.Zlib(), "order": "F"},
    "2 nested": {"zarr_format": 2, "chunk_key_encoding": {"name": "v2", "separator": "/"}},
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings_with_missing_chunks(ivcuda, tmp_path, noise, encoding):
    values = noise(SHAPE, np.int16)
    values[:4, :5] = values[8:] = -7
    path = write_array(tmp_path / "a", values, **{"chunks": CHUNKS, "fill_value": -7} | ENCODINGS[encoding])
    np.testing.assert_array_equal(ivcuda.read(path), values, strict=True)


@pytest.mark.parametrize(
    ("stored", "read", "fill", "version"),
    [
        ("bool", "u1", True, 3),
        ("i1", "i1", -3, 2),
        (">u4", "u4", 5, 2),
        (">i8", "f8", -(2**40), 2),
        ("u8", "f8", 2**40, 3),
        ("f2", "f4", -np.inf, 3),
        (">f4", "f4", np.nan, 2),
        ("c8", "c8", 1 - 2j, 3),
        (">c16", "c16", 3j, 2),
    ],
)
def test_types_and_fill_values(ivcuda, tmp_path, noise, stored, read, fill, version):
    values = noise(SHAPE, np.float32) > 0 if stored == "bool" else noise(SHAPE, np.dtype(stored))
    values[:4] = fill
    path = write_array(tmp_path / "a.zarr", values, chunks=CHUNKS, fill_value=fill, zarr_format=version)
    np.testing.assert_array_equal(ivcuda.read(path), values.astype(read), strict=True)


def test_a_fill_value_in_bits(ivcuda, tmp_path):
    zarr.create_array(tmp_path / "a", shape=(5,), dtype="f2")
    edit(tmp_path / "a/zarr.json", lambda header: header.update(fill_value="0xc100"))
    assert list(ivcuda.read(tmp_path / "a")) == [-2.5] * 5


def test_rounding_gets_a_notice(ivcuda, tmp_path):
    assert ivcuda.run(write_array(tmp_path / "a", np.array([2**60 + 1]))) == 0
    assert "rounds" in ivcuda.messages


def test_the_names_of_a_store(ivcuda, tmp_path, noise):
    values = noise(SHAPE, np.uint8)
    path = write_array(tmp_path / "scan", values, chunks=CHUNKS, zarr_format=2, attributes={"limit": np.nan})
    for name in (f"{path}/", path / ".zarray", path / ".zattrs"):
        np.testing.assert_array_equal(ivcuda.read(name), values)


def test_the_axes_of_plain_arrays(ivcuda, tmp_path, noise):
    values = noise((2, 5, 6, 7, 3), np.uint8)
    path = write_array(tmp_path / "a", values, chunks=(2, 2, 4, 4, 2))
    np.testing.assert_array_equal(ivcuda.read(path, frame=1), values[1])
    np.testing.assert_array_equal(ivcuda.read(path, frame=7, components=1).ravel(), values[1, 2].ravel())
    path = write_array(tmp_path / "b", values[0], dimension_names=["time", "lat", "lon", "band"])
    np.testing.assert_array_equal(ivcuda.read(path, frame=3), values[0, 3])


def test_packed_numbers_are_unpacked(ivcuda, tmp_path):
    attributes = {"scale_factor": 0.5, "add_offset": 100, "_FillValue": -1}
    path = write_array(tmp_path / "a", np.int16([2, -1, 5]), attributes=attributes)
    np.testing.assert_array_equal(ivcuda.read(path), [101, np.nan, 102.5])


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("encoding", [{"_FillValue": -9999.5}, {"_FillValue": -9999, "dtype": "i2"}, {}])
def test_no_data_of_xarray(ivcuda, tmp_path, version, encoding):
    values = np.float32([[1, np.nan], [0, 3]])
    data = xarray.Dataset({"a": (("y", "x"), values)})
    data.to_zarr(tmp_path / "a", zarr_format=version, encoding={"a": encoding}, consolidated=False)
    np.testing.assert_array_equal(ivcuda.read(tmp_path / "a"), values)


@pytest.mark.parametrize("version", [2, 3])
def test_unsigned_numbers_of_xarray(ivcuda, tmp_path, version):
    values = np.float32([[1, np.nan], [201, 3]])
    encoding = {"a": {"dtype": "i1", "_Unsigned": "true", "_FillValue": -1}}
    xarray.Dataset({"a": (("y", "x"), values)}).to_zarr(
        tmp_path / "a", zarr_format=version, encoding=encoding, consolidated=False
    )
    np.testing.assert_array_equal(ivcuda.read(tmp_path / "a"), values)


def test_an_extension_is_refused_unless_it_may_be_ignored(ivcuda, tmp_path):
    header = write_array(tmp_path / "a", np.arange(5.0)) / "zarr.json"
    header.write_text(json.dumps(json.loads(header.read_text()) | {"twist": {"must_understand": False}}))
    np.testing.assert_array_equal(ivcuda.read(header.parent), np.arange(5.0))
    header.write_text(json.dumps(json.loads(header.read_text()) | {"twist": {"name": "twist"}}))
    assert "twist" in ivcuda.refusal(header.parent)


def test_nested_chunks_are_found_though_the_first_are_empty(ivcuda, tmp_path, noise):
    values = noise(SHAPE, np.uint8)
    values[:4] = 0
    keys = {"name": "v2", "separator": "/"}
    header = write_array(tmp_path / "a", values, chunks=CHUNKS, zarr_format=2, chunk_key_encoding=keys) / ".zarray"
    header.write_text(json.dumps(json.loads(header.read_text()) | {"dimension_separator": None}))
    np.testing.assert_array_equal(ivcuda.read(header.parent), values)


def test_coarse_labels_come_from_the_middle_of_their_blocks(ivcuda, tmp_path):
    np.save(tmp_path / "a.npy", np.add.outer(np.arange(1100) << 16, np.arange(1100)).astype("u4"))
    coarse = zarr.open_array(ivcuda.convert(tmp_path / "a.npy", "b.zarr", meaning="LABELS") / "2")[:2, :2]
    np.testing.assert_array_equal([coarse[0] & 0xFFFF, coarse[:, 0] >> 16], [[2, 6], [2, 6]])


def test_holes_do_not_spread_through_a_saved_pyramid(ivcuda, tmp_path, noise):
    values = noise((70, 66, 68), np.float32)
    values[::3, ::2, ::5] = values[:2, :2, :2] = np.nan
    np.save(tmp_path / "a.npy", values)
    assert ivcuda.run(tmp_path / "a.npy", "--save", f"data={tmp_path / 'a.ome.zarr'}") == 0
    means = np.ma.masked_invalid(values.reshape(35, 2, 33, 2, 34, 2)).mean(axis=(1, 3, 5)).filled(np.nan)
    np.testing.assert_allclose(zarr.open_array(tmp_path / "a.ome.zarr/1")[:], means, atol=1e-5 * np.nanmax(values))


@pytest.mark.parametrize("version", [2, 3])
def test_ome_images(ivcuda, tmp_path, noise, version):
    full = noise((3, 2, *SHAPE), np.uint16)
    channels = [{"label": "DAPI", "color": "0000FF"}, {"label": "GFP", "color": "00ff80"}]
    path = tmp_path / "a.ome.zarr"
    write_image(path, [full, full[..., ::2, ::2]], "tczyx", version, omero={"channels": channels})
    facts = ivcuda.info(path)
    assert (facts["frames"], facts["channels"], facts["levels"]) == (3, 2, 2)
    assert (facts["meaning"], facts["names"], facts["axisUnits"]) == ("CHANNELS", ["DAPI", "GFP"], ["um"] * 3)
    np.testing.assert_array_equal(matrix_of(facts)[:3], [[0.5, 0, 0, 10], [0, 0.25, 0, 20], [0, 0, 3, 30]])

    np.testing.assert_array_equal(ivcuda.read(path, frame=1), np.moveaxis(full[1], 0, -1))
    np.testing.assert_array_equal(ivcuda.read(path, frame=2, channel=1, level=1), full[2, 1, :, ::2, ::2])
    assert ivcuda.facts["names"] == ["GFP"]
    np.testing.assert_array_equal(matrix_of(ivcuda.facts)[:3], [[1, 0, 0, 11], [0, 0.5, 0, 20], [0, 0, 3, 30]])
    assert "there is no level 2" in ivcuda.refusal(path, level=2)

    saved = zarr.open_group(ivcuda.convert(path, "b.zarr")).attrs["ome"]["omero"]["channels"]
    assert [(one["label"], one["color"]) for one in saved] == [("DAPI", "0000FF"), ("GFP", "00FF80")]
    assert saved[0]["window"]["max"] == 65535


def test_many_channels_are_frames(ivcuda, tmp_path, noise):
    values = noise((2, 5, 13, 17), np.uint8)
    path = write_image(tmp_path / "a", [values], "tcyx")
    np.testing.assert_array_equal(ivcuda.read(path, frame=8), values[1, 3])
    np.testing.assert_array_equal(ivcuda.read(path, frame=1, channel=4), values[1, 4])


def test_axes_in_another_order_and_a_common_scale(ivcuda, tmp_path, noise):
    top = {"coordinateTransformations": [{"type": "scale", "scale": [2, 1, 1]}]}
    facts = ivcuda.info(write_image(tmp_path / "a", [noise(SHAPE, np.uint8)], "xyz", unit="centimeter", top=top))
    assert facts["axisUnits"] == ["mm"] * 3
    np.testing.assert_array_equal(matrix_of(facts)[:3], [[0, 0, 10, 200], [0, 2.5, 0, 200], [30, 0, 0, 300]])


def test_a_missing_coarse_level_is_left_out(ivcuda, tmp_path, noise):
    path = write_image(tmp_path / "a", [noise(SHAPE, np.uint8)] * 2)
    shutil.rmtree(path / "s1")
    assert ivcuda.run(path) == 0
    assert "levels from 1 on were left out" in ivcuda.messages
    assert '"s1" has no zarr.json' in ivcuda.refusal(path, level=1)


@pytest.mark.parametrize("version", [2, 3])
def test_series_and_labels(ivcuda, tmp_path, noise, version):
    """As bioformats2raw lays them out."""
    values = noise(SHAPE, np.uint8)
    path = tmp_path / "a.zarr"
    zarr.create_group(path, zarr_format=version).create_group("OME")
    for series in (2, 10):
        write_image(path / str(series), [values // series], version=version)
    zarr.create_group(path / "2/labels", zarr_format=version)
    write_image(path / "2/labels/cells", [values % 3], version=version)

    np.testing.assert_array_equal(ivcuda.read(path), values // 2)
    assert '"2", "2/labels/cells", "10"' in ivcuda.messages
    np.testing.assert_array_equal(ivcuda.read(path, array='"10"'), values // 10)
    np.testing.assert_array_equal(ivcuda.read(path / "2", array='"labels/cells"'), values % 3)
    assert ivcuda.facts["meaning"] == "LABELS"
    assert 'only "labels/cells"' in ivcuda.refusal(path / "2", array='"nuclei"')


def test_a_group_gives_its_largest_array(ivcuda, tmp_path):
    group = zarr.create_group(tmp_path / "a")
    group.create_array("axis", data=np.arange(5.0))
    group.create_array("deep/values", data=np.arange(9.0))
    group.create_array("words", shape=(99,), dtype=str)
    np.testing.assert_array_equal(ivcuda.read(tmp_path / "a"), np.arange(9.0))
    assert 'type "string" is not supported' in ivcuda.refusal(tmp_path / "a", array='"words"')


def test_a_box_of_a_sparse_terabyte(ivcuda, tmp_path, noise):
    array = zarr.create_array(tmp_path / "a", shape=(8192,) * 3, dtype="u2", chunks=(16,) * 3, shards=(64,) * 3)
    array[4090:4100, 4090:4100, 4090:4100] = noise((10, 10, 10), np.uint16)
    # The first inner chunk of this shard is not needed, so its damage does not show.
    array[4032, 4032, 4032] = 1
    with (tmp_path / "a/c/63/63/63").open("r+b") as shard:
        shard.write(b"damage")
    scene = 'DEF data SoCudaExtract {{ input SoCudaFile {{ filename "a" }} origin {0} {0} {0} size 30 30 30 }}'
    np.testing.assert_array_equal(ivcuda.read(ivcuda.scene(scene.format(4080))), array[4080:4110, 4080:4110, 4080:4110])
    assert ivcuda.run(ivcuda.scene(scene.format(4030))) == 1
    assert 'its shard "c/63/63/63"' in ivcuda.messages


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[-10] ^= 1
    path.write_bytes(data)


def replace_by(make):
    return lambda path: (path.unlink(), make(path))


def cut_short(path):
    os.truncate(path, path.stat().st_size - 5)


@pytest.mark.parametrize(
    ("encoding", "damage", "cause"),
    [
        ("zstd", cut_short, "zstd data is broken"),
        ("zstd", lambda path: os.truncate(path, 0), "truncated"),
        ("zstd", lambda path: os.truncate(path, 1 << 30), "too long"),
        ("zstd", replace_by(os.mkfifo), "not a regular file"),
        ("zstd", replace_by(lambda path: path.symlink_to("nowhere")), "No such file"),
        ("plain", cut_short, "235 bytes, where 240 belong"),
        ("blosc", cut_short, "blosc data is broken"),
        ("gzip and checksums", flip_a_byte, "checksum"),
        ("2 zlib in order F", cut_short, "truncated"),
        ("shards", flip_a_byte, "checksum"),
        ("index first", cut_short, "truncated"),
    ],
)
def test_a_damaged_chunk_is_named(ivcuda, tmp_path, noise, encoding, damage, cause):
    path = write_array(tmp_path / "a.zarr", noise(SHAPE, np.int16), **{"chunks": CHUNKS} | ENCODINGS[encoding])
    key = "0.0.1" if encoding.startswith("2") else "c/0/0/1"
    damage(path / key)
    assert f'"{key}": ' in ivcuda.refusal(path)
    assert cause in ivcuda.messages


def grid_of(*lengths):
    return {"name": "regular", "configuration": {"chunk_shape": lengths}}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"codecs": [{"name": "bytes"}, {"name": "numcodecs.lzma"}]}, 'codec "numcodecs.lzma" is not supported'),
        ({"codecs": [{"name": "transpose", "configuration": {"order": [0, 0, 3]}}, "bytes"]}, "order of axes"),
        ({"storage_transformers": [{"name": "manifest"}]}, '"manifest" is not supported'),
        ({"chunk_grid": {"name": "rectilinear"}}, '"rectilinear" is not supported'),
        ({"chunk_grid": grid_of(4, 0, 6)}, "does not suit"),
        ({"chunk_grid": grid_of(*[2**40] * 3)}, "too large"),
        ({"shape": [2**40] * 3}, "too large"),
        ({"shape": [10**5] * 3}, "too large"),
        ({"shape": [9, -13, 17]}, "no list of sizes"),
        ({"fill_value": 300}, "fill value"),
        ({"zarr_format": 4}, "zarr_format"),
    ],
)
def test_bad_metadata(ivcuda, tmp_path, change, cause):
    zarr.create_array(tmp_path / "a.zarr", shape=SHAPE, dtype="u1")
    edit(tmp_path / "a.zarr/zarr.json", lambda header: header.update(change))
    assert cause in ivcuda.refusal(tmp_path / "a.zarr")


def test_what_is_no_store(ivcuda, tmp_path):
    path = tmp_path / "a.zarr"
    path.mkdir()
    assert "has no zarr.json" in ivcuda.refusal(path)
    for text, cause in (('{"shape": [', "JSON is broken"), ("[" * 10**5, "nested too deeply")):
        (path / "zarr.json").write_text(text)
        assert cause in ivcuda.refusal(path)
    path = write_array(tmp_path / "b", np.arange(5), zarr_format=2, filters=[numcodecs.Delta("i8")])
    assert 'codec "delta" is not supported' in ivcuda.refusal(path)


def test_datasets_stay_in_the_store(ivcuda, tmp_path, noise):
    outside = write_array(tmp_path / "outside", noise(SHAPE, np.uint8))
    for number, name in enumerate(("../outside", str(outside), "link")):
        path = write_image(tmp_path / f"out{number}", [], top={"datasets": [{"path": name}]})
        (path / "link").symlink_to(outside)
        assert "leads outside the store" in ivcuda.refusal(path)


@pytest.mark.parametrize(
    ("shape", "dtype"), [((7,), "f8"), ((600, 700, 3), "u1"), ((9, 70, 13, 2), "c8"), ((70, 65, 67), "i4")]
)
def test_zarr_python_reads_what_we_write(ivcuda, tmp_path, noise, shape, dtype):
    values = noise(shape, np.dtype(dtype))
    np.save(tmp_path / "a.npy", values)
    group = zarr.open_group(ivcuda.convert(tmp_path / "a.npy", "b.ome.zarr"), mode="r")
    before = ivcuda.facts
    assert group.attrs["ome"]["version"] == "0.5"
    names = tuple(axis["name"] for axis in group.attrs["ome"]["multiscales"][0]["axes"])
    assert group["0"].metadata.dimension_names == names
    stored = np.moveaxis(group["0"][...], 0, -1) if "c" in names else group["0"][...]
    np.testing.assert_array_equal(stored.squeeze(), values, strict=True)
    np.testing.assert_array_equal(ivcuda.read(tmp_path / "b.ome.zarr"), values, strict=True)
    assert ivcuda.facts | {"levels": 1} == before


def halved(values, factors):
    padded = np.pad(values, [(0, -length % factor) for length, factor in zip(values.shape, factors)], "edge")
    split = [number for length, factor in zip(padded.shape, factors) for number in (length // factor, factor)]
    return np.floor(padded.reshape(split).mean((1, 3, 5)) + 0.5).astype(values.dtype)


@pytest.mark.parametrize("memory", ["8G", "1M"])
def test_the_pyramid(ivcuda, tmp_path, noise, device, memory):
    """It has more than one block of 32 MiB."""
    values = noise((131, 261, 259), np.uint32)
    values[:64, :64] = 0
    np.save(tmp_path / "a.npy", values)
    ivcuda.device = device
    place = {"matrix": "1 0 0 0  0 1 0 0  0 0 2 0  5 6 7 1", "lengthUnit": "NANOMETER"}
    assert ivcuda.run(tmp_path / "a.npy", "--memory", memory, "--save", f"data={tmp_path}/b.zarr", **place) == 0
    group = zarr.open_group(tmp_path / "b.zarr", mode="r")
    (image,) = group.attrs["ome"]["multiscales"]
    assert image["axes"] == [{"name": name, "type": "space", "unit": "nanometer"} for name in "zyx"]
    steps = [dataset["coordinateTransformations"] for dataset in image["datasets"]]
    assert [scale["scale"] for scale, _ in steps] == [[2, 1, 1], [2, 2, 2], [4, 4, 4], [8, 8, 8]]
    assert steps[2][1]["translation"] == [8, 7.5, 6.5]
    assert not (tmp_path / "b.zarr/0/c/0/0/0").exists()
    for level, factors in enumerate([(1, 1, 1), (1, 2, 2), (2, 2, 2), (2, 2, 2)]):
        values = halved(values, factors)
        np.testing.assert_array_equal(group[str(level)][...], values)


def test_a_result_that_needs_whole_lines(ivcuda, tmp_path, device):
    mask = np.ones((130, 256, 257), np.uint8)
    mask[3, 4, 5] = 0
    np.save(tmp_path / "a.npy", mask)
    scene = ivcuda.scene('DEF data SoCudaDistance { input SoCudaFile { filename "a.npy" } }')
    assert ivcuda.call("run", scene, "--device", device, "--memory", "8M", "--save", "data=b.zarr") == 0, (
        ivcuda.messages
    )
    z, y, x = np.ogrid[-3:127, -4:252, -5:252]
    np.testing.assert_allclose(zarr.open_array(tmp_path / "b.zarr/0")[...], np.sqrt(z**2 + y**2 + x**2), rtol=1e-6)


def test_labels_and_palettes_are_not_averaged(ivcuda, tmp_path, noise):
    values = noise((601, 700), np.uint8)
    np.save(tmp_path / "a.npy", values)
    colormap = noise((3, 256), np.uint8).astype(np.uint16) * 257
    tifffile.imwrite(tmp_path / "a.tif", values, colormap=colormap)
    for name, fields in (("a.npy", {"meaning": "LABELS"}), ("a.tif", {})):
        path = ivcuda.convert(tmp_path / name, "b.zarr", **fields)
        np.testing.assert_array_equal(zarr.open_array(path / "1")[...], values[::2, ::2])
        assert ivcuda.info(path)["meaning"] == fields.get("meaning", "VALUES")
    with tifffile.TiffFile(ivcuda.convert(path, "b.tif")) as file:
        np.testing.assert_array_equal(file.pages[0].colormap, colormap)


def test_what_ome_cannot_hold_is_read_back(ivcuda, tmp_path, noise):
    np.save(tmp_path / "a.npy", noise((65, 66, 67, 3), np.float32))
    turn = "0.6 0.8 0 0  -0.8 0.6 0 0  0 0 -1 0  5 6 7 1"
    scan = ivcuda.convert(tmp_path / "a.npy", "a.nii", matrix=turn, meaning="VECTORS", lengthUnit="MILLIMETER")
    path = ivcuda.convert(scan, "b.zarr")
    before = ivcuda.facts
    assert ivcuda.run(path) == 0
    assert ivcuda.facts | {"levels": 1} == before
    coarser = [[2, 0, 0, 0.5], [0, 2, 0, 0.5], [0, 0, 2, 0.5], [0, 0, 0, 1]]
    np.testing.assert_allclose(matrix_of(ivcuda.info(path, level=1)), matrix_of(before) @ coarser)


def test_only_a_store_that_is_not_read_is_replaced(ivcuda, tmp_path, noise):
    source = write_image(tmp_path / "a.zarr", [noise(SHAPE, np.uint8)])
    (tmp_path / "folder.zarr").mkdir()
    (tmp_path / "file.zarr").write_text("notes")
    (tmp_path / "link").symlink_to(source)
    for name in ("noted.zarr", "labelled.zarr"):
        write_image(tmp_path / name, [noise(SHAPE, np.uint8)])
    (tmp_path / "noted.zarr/notes.txt").write_text("notes")
    zarr.open_group(tmp_path / "labelled.zarr").create_array("labels/cells/0", data=np.arange(5))
    before = sorted(tmp_path.rglob("*"))
    for read, name, cause in (
        (source, "a.zarr/", "the scene reads"),
        (source / "s0", "a.zarr", "the scene reads"),
        (source / "zarr.json", "a.zarr/b.zarr", "the scene reads"),
        (source, "link/s0/b.npy", "the scene reads"),
        (source, "folder.zarr", "no Zarr store"),
        (source, "file.zarr", "no Zarr store"),
        (source, "noted.zarr", '"notes.txt", which would be lost'),
        (source, "labelled.zarr", '"labels", which would be lost'),
    ):
        assert ivcuda.call("run", read, "--save", f"data={name}") == 1
        assert cause in ivcuda.messages
    assert sorted(tmp_path.rglob("*")) == before

    old = write_array(tmp_path / "old.zarr", np.arange(5), zarr_format=2)
    old.chmod(0o750)
    for _ in range(2):
        assert ivcuda.call("run", source, "--save", "data=old.zarr/") == 0
    assert sorted(os.listdir(old)) == ["0", "zarr.json"]
    assert old.stat().st_mode & 0o777 == 0o750
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, None])
def test_an_unfinished_store_leaves_nothing(ivcuda, tmp_path, ending):
    old = write_array(tmp_path / "old.zarr", np.arange(5))
    scene = ivcuda.scene("DEF data SoCudaNoise { dimensions 4000 4000 4000 }")

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        # LLVM's OpenMP makes a file of 1 KiB in /dev/shm. If that stays empty, the next process with this ID crashes.
        resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))

    def heed_ctrl_c():
        # A shell has its background jobs ignore it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [PROGRAM, "run", scene, "--device", "cpu", "--memory", "64M", "--save", f"data={old}"]
    with subprocess.Popen(
        command, preexec_fn=heed_ctrl_c if ending else fill_the_disk, stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None and not list(tmp_path.glob(".*/0/c/0/0/3")):
            time.sleep(0.005)
        if ending:
            process.send_signal(ending)
        assert process.wait(60) in ((-ending, 128 + ending) if ending else (1,))
        assert ending or b"File too large" in process.stderr.read()
    assert sorted(os.listdir(tmp_path)) == ["old.zarr", "scene.iv"]
    assert list(zarr.open_array(old)[...]) == [0, 1, 2, 3, 4]
