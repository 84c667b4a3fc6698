"""We read what other programs write."""

import gzip
import subprocess

import meshio
import mrcfile
import nibabel
import numpy as np
import pytest
import segyio
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

OBLIQUE = np.array([[0, -0.6, 2.4, 10], [2, 0, 0, -20], [0, 0.8, 1.8, 30], [0, 0, 0, 1]])


@pytest.mark.parametrize("dtype", ["<u2", ">i4", ">f2", ">i8", ">c16"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy(ivcuda, tmp_path, noise, dtype, order):
    series = noise((2, 19, 17, 35, 3), dtype)
    np.save(tmp_path / "a.npy", np.asarray(series, order=order))
    assert_array_equal(ivcuda.read(tmp_path / "a.npy", frame=1), series[1])


def test_every_half(ivcuda, tmp_path):
    halves = np.arange(65536, dtype="u2").view("f2")
    np.save(tmp_path / "a.npy", halves)
    assert_array_equal(ivcuda.read(tmp_path / "a.npy"), halves.astype("f4"))


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(ivcuda, tmp_path, noise, save):
    path, volume = tmp_path / "a.npz", noise((5, 60, 70), "f4")
    save(path, spacing=np.array([1, 2, 3]), Größe=volume, labels=np.array(["a name"] * 9000))
    assert_array_equal(ivcuda.read(path), volume)
    assert '"spacing"' in ivcuda.messages
    assert_array_equal(ivcuda.read(path, array="spacing"), [1, 2, 3])
    assert '"Größe"' in ivcuda.refusal(path, array="other")
    whole = path.read_bytes()
    path.write_bytes(gzip.compress(whole))
    assert_array_equal(ivcuda.read(path), volume)
    path.write_bytes(whole[:-40])
    assert "truncated" in ivcuda.refusal(path)
    path.write_bytes(whole[:5000] + b"damage" + whole[5006:])
    assert "broken" in ivcuda.refusal(path)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image, nibabel.Nifti1Pair, nibabel.Nifti2Pair])
@pytest.mark.parametrize("form", ["sform", "qform"])
def test_nifti(ivcuda, tmp_path, noise, kind, form):
    image = kind(noise((7, 6, 5, 3), "f4"), None, kind.header_class(endianness=">"))
    getattr(image, f"set_{form}")(OBLIQUE @ np.diag([1, 1, -1, 1]), code=1)
    image.set_data_dtype("i2")
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"a remark"))
    path = tmp_path / f"a{kind.valid_exts[0]}.gz"
    image.to_filename(path)
    saved = nibabel.load(path)
    assert_allclose(ivcuda.read(path, frame=2), saved.get_fdata()[..., 2].T, rtol=1e-6)
    assert_allclose(ivcuda.facts["matrix"], saved.affine, atol=1e-5)


@pytest.mark.parametrize("encoding", ["raw", "ascii", "hex", "gzip", "bzip2"])
@pytest.mark.parametrize("name", ["b.nrrd", "b.nhdr"])
def test_nrrd_from_teem(ivcuda, tmp_path, noise, encoding, name):
    volume = noise((5, 6, 7, 3), "i2")
    np.save(tmp_path / "a.npy", volume)
    source = ivcuda.convert(tmp_path / "a.npy", "a.nrrd")
    endian = "little" if encoding == "ascii" else "big"
    save = ["teem-unu", "save", "-f", "nrrd", "-e", encoding, "-en", endian, "-i", source, "-o", tmp_path / name]
    subprocess.run(save, check=True)
    assert_array_equal(ivcuda.read(tmp_path / name), volume)


@pytest.mark.parametrize("dtype", ["i1", ">i2", "u2", "f2", "f4", "c8"])
def test_mrc(ivcuda, tmp_path, noise, dtype):
    volume = noise((5, 6, 7), dtype)
    with mrcfile.new(tmp_path / "a.mrc.gz", volume, compression="gzip") as file:
        file.voxel_size = (1.5, 2, 3)
    assert_array_equal(ivcuda.read(tmp_path / "a.mrc.gz"), volume)
    assert_allclose(ivcuda.facts["matrix"], np.diag([1.5, 2, 3, 1]))


@pytest.mark.parametrize(("code", "dtype"), [(1, "f4"), (2, "i4"), (3, "i2"), (5, "f4"), (8, "i1"), (11, "u2")])
def test_segy(ivcuda, tmp_path, noise, code, dtype):
    segyio.tools.from_array3D(str(tmp_path / "a.sgy"), noise((5, 6, 7), dtype), format=code, dt=500, delrt=20)
    assert_array_equal(ivcuda.read(tmp_path / "a.sgy"), segyio.tools.cube(str(tmp_path / "a.sgy")))
    assert_allclose(ivcuda.facts["matrix"][0], [0.0005, 0, 0, 0.02])
    section = np.load(ivcuda.convert(tmp_path / "a.sgy", "section.npy", node="section"))
    assert_array_equal(section, segyio.tools.cube(str(tmp_path / "a.sgy"))[2])


@pytest.mark.parametrize("dtype", ["u1", "i2", "u4", "i8", "f2", "f4", "c8"])
@pytest.mark.parametrize(
    "options",
    [
        {"byteorder": ">", "rowsperstrip": 7},
        {"bigtiff": True, "tile": (16, 32), "compression": "zlib"},
        {"planarconfig": "separate", "rowsperstrip": 5, "compression": "lzw"},
        {"planarconfig": "separate", "tile": (16, 16), "byteorder": ">"},
    ],
)
def test_tiff(ivcuda, tmp_path, noise, dtype, options):
    stack = noise((5, 37, 45, 3), dtype)
    planes = np.moveaxis(stack, -1, 1) if "planarconfig" in options else stack
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", **options)
    assert_array_equal(ivcuda.read(tmp_path / "a.tif"), stack)
    assert ivcuda.messages == ""


@pytest.mark.parametrize(
    "options", [{"imagej": True}, {"imagej": True, "truncate": True, "byteorder": ">"}, {"ome": True}]
)
def test_hyperstack(ivcuda, tmp_path, noise, options):
    stack = noise((3, 5, 2, 6, 7), "u2")
    sizes = {"spacing": 3, "unit": "um"} if "imagej" in options else {"PhysicalSizeZ": 3}
    tifffile.imwrite(tmp_path / "a.tif", stack, resolution=(2, 4), metadata={"axes": "TZCYX", **sizes}, **options)
    assert_array_equal(ivcuda.read(tmp_path / "a.tif", frame=2), np.moveaxis(stack[2], 1, -1))
    assert_allclose(np.diag(ivcuda.facts["matrix"]), [0.5, -0.25, 3, 1])


@pytest.mark.parametrize(
    "options", [{}, {"imagej": True}, {"truncate": True}, {"compression": "zstd", "predictor": True}]
)
def test_plain_stack(ivcuda, tmp_path, noise, options):
    stack = noise((9, 6, 7), "f4")
    tifffile.imwrite(tmp_path / "a.tif", stack, **options)
    assert_array_equal(ivcuda.read(tmp_path / "a.tif"), stack)


def test_named_axes(ivcuda, tmp_path, noise):
    stack = noise((5, 3, 2, 6, 7), "u2")
    tifffile.imwrite(tmp_path / "a.tif", stack, photometric="minisblack", metadata={"axes": "ZTCYX"})
    assert_array_equal(ivcuda.read(tmp_path / "a.tif", frame=1), np.moveaxis(stack[:, 1], 1, -1))


def test_small_files_that_promise_much(ivcuda, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((16, 16), "u1"), tile=(16, 16))
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as file:
        for name in ("ImageWidth", "ImageLength", "TileWidth", "TileLength", "TileOffsets", "TileByteCounts"):
            file.pages[0].tags[name].overwrite(32768 if name.endswith("th") else 0)
    assert "truncated" in ivcuda.refusal(tmp_path / "a.tif")
    Image.new("L", (8, 8)).save(tmp_path / "a.jpg")
    huffman, arithmetic = b"\xff\xc0\0\x0b\x08\0\x08\0\x08", b"\xff\xc9\0\x0b\x08\xf0\0\xf0\0"
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes().replace(huffman, arithmetic))
    assert "cannot hold" in ivcuda.refusal(tmp_path / "a.jpg")


def test_odd_tiffs(ivcuda, tmp_path, noise):
    path, image = tmp_path / "a.tif", noise((21, 19), "u2") >> 4
    Image.fromarray(image > 2000).save(path, compression="group4")
    assert_array_equal(ivcuda.read(path), image > 2000)
    tifffile.imwrite(path, image, bitspersample=12)
    assert_array_equal(ivcuda.read(path), image)
    with tifffile.TiffWriter(path) as file:
        file.write(image[::2, ::2], subfiletype=1)
        file.write(image)
    assert_array_equal(ivcuda.read(path), image)
    bands = noise((21, 19, 7), "u2")
    tifffile.imwrite(path, bands, photometric="minisblack", planarconfig="contig")
    assert_array_equal(ivcuda.read(path, frame=5), bands[..., 5])
    tifffile.imwrite(path, noise((40, 50, 3), "u1"), compression="jpeg", tile=(16, 16))
    assert_allclose(ivcuda.read(path), tifffile.imread(path), atol=1)


def overwrite_tags(path, **tags):
    with tifffile.TiffFile(path, mode="r+") as file:
        for name, value in tags.items():
            file.pages[0].tags[name].overwrite(value)


def test_jpeg_smaller_than_its_tiff_block(ivcuda, tmp_path, noise):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, noise((16, 32), "u1"), compression="jpeg")
    overwrite_tags(path, ImageLength=32, RowsPerStrip=32)
    assert "expected 32x32, got 32x16" in ivcuda.refusal(path)
    tifffile.imwrite(path, noise((16, 32), "u1"), compression="jpeg", tile=(16, 32))
    expected = tifffile.imread(path)
    overwrite_tags(path, TileLength=32)
    assert_allclose(ivcuda.read(path), expected, atol=1)
    overwrite_tags(path, ImageLength=32)
    assert "expected 32x32, got 32x16" in ivcuda.refusal(path)


def test_ycbcr_in_planes(ivcuda, tmp_path, noise):
    path, unsubsampled = tmp_path / "a.tif", [(530, "H", 2, (1, 1))]
    planes = noise((3, 16, 16), "u1")
    tifffile.imwrite(
        path, planes, photometric="rgb", planarconfig="separate", compression="jpeg", extratags=unsubsampled
    )
    overwrite_tags(path, PhotometricInterpretation=6)
    assert "YCbCr" in ivcuda.refusal(path)


def test_geotiff(ivcuda, tmp_path, noise):
    tags = [(33550, "d", 3, (30, 20, 0)), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0)), (42113, "s", 0, "-9999")]
    tifffile.imwrite(tmp_path / "a.tif", noise((6, 7), "f4"), extratags=tags)
    ivcuda.read(tmp_path / "a.tif")
    assert ivcuda.facts["matrix"][:2] == [[30, 0, 0, 5e5 + 15], [0, -20, 0, 4e6 - 10]]
    assert (ivcuda.facts["space"], ivcuda.messages) == ("map", "")
    tifffile.imwrite(tmp_path / "a.tif", noise((6, 7), "f4"), extratags=tags[1:2])
    ivcuda.read(tmp_path / "a.tif")
    assert "tie points" in ivcuda.messages


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg(ivcuda, tmp_path, noise, mode, progressive):
    path = tmp_path / "a.jpg"
    Image.fromarray(noise((40, 51, 3), "u1")).convert(mode).save(path, progressive=progressive)
    assert_allclose(ivcuda.read(path), Image.open(path).convert("L" if mode == "L" else "RGB"), atol=1)
    path.write_bytes(path.read_bytes()[:-200])
    assert "truncated" in ivcuda.refusal(path)


def test_jpeg_of_endless_scans(ivcuda, tmp_path):
    path = tmp_path / "a.jpg"
    Image.new("L", (64, 64), 128).save(path, progressive=True)
    whole = path.read_bytes()
    start = whole.index(b"\xff\xda")
    # The first scan, changed to give all bits of its coefficients, which the standard's rules let it do again.
    scan = whole[start : start + 9] + b"\0" + whole[start + 10 : whole.index(b"\xff\xc4", start)]
    path.write_bytes(whole[:start] + scan * 500 + b"\xff\xd9")
    assert_array_equal(ivcuda.read(path), np.full((64, 64), 128))
    path.write_bytes(whole[:start] + scan * 501 + b"\xff\xd9")
    assert "more than 500 scans" in ivcuda.refusal(path)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(ivcuda, tmp_path, noise, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(noise((6, 7), "u1")).save(tmp_path / "a.jpg", exif=exif)
    samples = ivcuda.read(tmp_path / "a.jpg")
    upright = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / "a.jpg")))
    j, i = np.indices(samples.shape)
    x, y, _, _ = np.einsum("rc,cji->rji", ivcuda.facts["matrix"], [i, j, 0 * i, 0 * i + 1]).astype(int)
    assert min(x.min(), y.min()) == 0
    assert_allclose(upright[::-1][y, x], samples, atol=1)


@pytest.mark.parametrize("binary", [False, True])
def test_ply(ivcuda, tmp_path, noise, binary):
    points, triangles = noise((50, 3), "f8"), np.arange(48, dtype="i4").reshape(-1, 3)
    meshio.Mesh(points, [("triangle", triangles)]).write(tmp_path / "a.ply", binary=binary)
    assert_array_equal(ivcuda.read(tmp_path / "a.ply"), points)
    assert_array_equal(ivcuda.read(tmp_path / "a.ply", array="indices"), triangles)
