"""DICOM series as pydicom writes them, against the geometry of the standard."""

import gzip
import io
import struct

import imagecodecs
import numpy as np
import pydicom
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate

ROW, COLUMN = np.array([0.8, 0.6, 0]), np.array([0, 0, -1.0])
NORMAL = np.cross(ROW, COLUMN)
CORNER = np.array([10.0, -20, 30])


def dataset(**elements):
    made = pydicom.Dataset()
    made.update(elements)
    return made


def image(pixels, depth=0.0, series=1, photometric="MONOCHROME2", bits=None, **elements):
    made = dataset(SOPClassUID=uid.CTImageStorage, Modality="CT", PatientName="Roe^Jane", PatientID="ID4711")
    made.set_pixel_data(pixels, photometric, bits or 8 * pixels.itemsize)
    made.update({"SeriesInstanceUID": f"1.2.{series}", "SeriesNumber": series, "PixelSpacing": [0.5, 0.25]})
    if depth is not None:
        made.ImageOrientationPatient = [*ROW, *COLUMN]
        made.ImagePositionPatient = list((CORNER + depth * NORMAL).round(6))
    made.update(elements)
    return made


def write(folder, images, name="IM{}"):
    """In an order that is not theirs."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, one in zip(np.random.default_rng(1).permutation(len(images)), images):
        one.save_as(folder / name.format(number), enforce_file_format=True)
    return folder


@pytest.fixture
def scan():
    return np.random.default_rng(1).integers(0, 4096, (5, 36, 40)).astype("u2")


def test_a_tilted_series_lies_in_its_place_in_hounsfield_units(ivcuda, tmp_path, scan):
    step = 2 * NORMAL + 0.7 * COLUMN
    common = {
        "bits": 12,
        "RescaleIntercept": -1024,
        "RescaleSlope": 1,
        "WindowCenter": [40, 9],
        "WindowWidth": [400, 9],
    }
    images = [
        image(scan[z], ImagePositionPatient=list(CORNER + z * step), InstanceNumber=9 - z, **common) for z in range(5)
    ]
    folder = write(tmp_path / "study" / "ct", images)
    (folder / "notes.txt").write_text("none")
    for key in ("key1.png", "key2.png"):
        Image.new("L", (4, 4)).save(folder / key)
    (folder / "IM2.gz").write_bytes(gzip.compress((folder / "IM2").read_bytes()))
    (folder / "IM2").unlink()
    for name in (folder, folder / "IM3", folder / "IM*", folder.parent):
        assert_array_equal(ivcuda.read(name), scan.astype("i2") - 1024, strict=True)
        assert ivcuda.messages == ""
    facts = ivcuda.facts
    assert_allclose(
        np.array(facts["matrix"])[:3], np.c_[0.25 * ROW, 0.5 * COLUMN, step, CORNER] * [[-1], [-1], [1]], atol=1e-12
    )
    assert (facts["space"], facts["axisUnits"], facts["valueUnit"], facts["window"]) == (
        "RAS",
        ["mm"] * 3,
        "HU",
        [-160, 240],
    )
    assert ivcuda.call("run", folder / "IM3", "--save", f"data={ivcuda.convert(folder, 'ct.nrrd')}") == 0


@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.ImplicitVRLittleEndian, None),
        (uid.DeflatedExplicitVRLittleEndian, None),
        (uid.RLELossless, None),
        (
            uid.JPEGLosslessSV1,
            lambda pixels: imagecodecs.jpeg8_encode(pixels, lossless=True, predictor=1, bitspersample=16),
        ),
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (uid.JPEG2000Lossless, lambda pixels: imagecodecs.jpeg2k_encode(pixels, codecformat="j2k", reversible=True)),
    ],
)
def test_transfer_syntaxes_and_their_truncation(ivcuda, tmp_path, scan, syntax, encode):
    film = image(scan, None, Modality="US")
    if encode:
        film.PixelData = encapsulate([encode(frame) for frame in scan], fragments_per_frame=2, has_bot=False)
    elif syntax.is_compressed:
        film.compress(syntax, encoding_plugin="pydicom")
    film.file_meta.TransferSyntaxUID = syntax
    path = write(tmp_path / "film", [film]) / "IM0"
    assert_array_equal(ivcuda.read(path, frame=3), scan[3], strict=True)
    assert (ivcuda.facts["frames"], ivcuda.facts["space"]) == (5, "")
    path.write_bytes(path.read_bytes()[:-300])
    ivcuda.refusal(path, frame=4)


@pytest.mark.parametrize(
    ("syntax", "bits", "options"),
    [
        (uid.JPEGBaseline8Bit, 8, {"level": 90}),
        (uid.JPEGExtended12Bit, 12, {"level": 90}),
        (uid.JPEGLosslessSV1, 16, {"lossless": True, "predictor": 1}),
    ],
)
def test_a_damaged_jpeg_in_a_whole_file_is_refused(ivcuda, tmp_path, noise, syntax, bits, options):
    pixels = noise((96, 80), "u1" if bits == 8 else "u2") >> (4 if bits > 8 else 0)
    jpeg = bytes(imagecodecs.jpeg8_encode(pixels, bitspersample=bits, **options))
    body, end, half = jpeg[:-2], jpeg[-2:], len(jpeg) // 2

    def holding(stream):
        made = image(pixels, bits=bits, PixelData=encapsulate([stream]))
        made.file_meta.TransferSyntaxUID = syntax
        return write(tmp_path / "ct", [made]) / "IM0"

    expected = ivcuda.read(holding(jpeg))
    assert_allclose(expected, imagecodecs.jpeg8_decode(jpeg), atol=1)
    for padded in (body, jpeg + bytes(31), body + bytes(31) + end, body + bytes(500) + end, body + b"\xff" * 31 + end):
        assert_array_equal(ivcuda.read(holding(padded)), expected)
    for damaged in (
        jpeg[:half] + end,
        body[:-20] + end,
        jpeg[:half] + bytes(half),
        jpeg[:half] + bytes(half) + end,
        jpeg[:half] + bytes(512) + jpeg[half + 512 :],
        body[:half] + bytes(512) + body[half + 512 :] + bytes(1) + end,
        jpeg[:half] + jpeg[half + 512 :],
    ):
        assert "damaged" in ivcuda.refusal(holding(damaged))


@pytest.mark.parametrize("depths", [[0, 2, 6, 8, 10], [0, 1, 2, 5, 8], [0, 2, 4.5, 6, 8]])
def test_uneven_slices_are_interpolated(ivcuda, tmp_path, scan, depths):
    images = [image(scan[z], depth, RescaleSlope=1 + z, RescaleIntercept=0) for z, depth in enumerate(depths)]
    found = ivcuda.read(write(tmp_path / "ct", images))
    assert "unevenly spaced" in ivcuda.messages
    places = np.arange(0, depths[-1] + 0.1, depths[1])
    assert_allclose(np.linalg.norm(np.array(ivcuda.facts["matrix"])[:3, 2]), depths[1])
    assert_allclose(
        found, np.apply_along_axis(lambda line: np.interp(places, depths, line * np.arange(1, 6)), 0, scan), 1e-6
    )


@pytest.mark.parametrize("numbering", ["TemporalPositionIdentifier", "AcquisitionNumber", "InstanceNumber"])
def test_a_missing_slice_moves_no_other_to_another_time(ivcuda, tmp_path, scan, numbering):
    images = [
        image(scan[z] + t, z, **{numbering: 1 + (5 * t + z if numbering == "InstanceNumber" else t)})
        for t in range(3)
        for z in range(5)
    ]
    folder = write(tmp_path / "all", images)
    assert_array_equal(ivcuda.read(folder, frame=2), scan + 2)
    assert ivcuda.facts["frames"] == 3
    folder = write(tmp_path / "most", images[:2] + images[3:])
    assert_array_equal(ivcuda.read(folder, frame=1), scan + 1)
    assert_array_equal(ivcuda.read(folder, frame=0)[2], (scan[1] + scan[3]) / 2)


def test_an_enhanced_file_has_a_scale_for_each_frame_and_an_array_for_each_echo(ivcuda, tmp_path, scan):
    order = [(echo, z) for z in (4, 2, 3, 0, 1) for echo in (1, 2)]
    made = image(np.array([scan[z] * echo for echo, z in order]), None, Modality="MR", PixelSpacing=None)
    made.SharedFunctionalGroupsSequence = [
        dataset(
            PlaneOrientationSequence=[dataset(ImageOrientationPatient=[*ROW, *COLUMN])],
            PixelMeasuresSequence=[dataset(PixelSpacing=[2, 3])],
        )
    ]
    made.PerFrameFunctionalGroupsSequence = [
        dataset(
            PlanePositionSequence=[dataset(ImagePositionPatient=list((CORNER + 4 * z * NORMAL).round(6)))],
            PixelValueTransformationSequence=[dataset(RescaleSlope=0.5 + z, RescaleIntercept=3)],
            MREchoSequence=[dataset(EffectiveEchoTime=echo)],
        )
        for echo, z in order
    ]
    folder = write(tmp_path / "mr", [made])
    assert ivcuda.info(folder)["arrays"] == ["1 MR 40x36x5", "1 MR 40x36x5 (2)"]
    assert_array_equal(
        ivcuda.read(folder, array="1 MR 40x36x5 (2)"), 2 * scan * (0.5 + np.arange(5))[:, None, None] + 3
    )
    assert_allclose(np.linalg.norm(ivcuda.facts["matrix"], axis=0)[:3], [3, 2, 4])


def test_a_mosaic_is_a_volume(ivcuda, tmp_path, scan):
    def entry(name, *values):
        items = b"".join(struct.pack("<4i", 12, 12, 77, 12) + f"{value:<11.6f}\0".encode() for value in values)
        return struct.pack("<64si4siii", name, len(values), b"FD", 4, len(values), 77) + items

    tiles = np.pad(scan, ((0, 4), (0, 0), (0, 0))).reshape(3, 3, 36, 40).transpose(0, 2, 1, 3).reshape(108, 120)
    made = image(tiles, Modality="MR", ImageType=["ORIGINAL", "PRIMARY", "MOSAIC"], SpacingBetweenSlices=3)
    entries = entry(b"NumberOfImagesInMosaic", 5) + entry(b"SliceNormalVector", *-NORMAL)
    made.private_block(0x29, "SIEMENS CSA HEADER", create=True).add_new(
        0x10, "OB", b"SV10\4\3\2\1" + struct.pack("<2i", 2, 77) + entries
    )
    assert_array_equal(ivcuda.read(write(tmp_path / "mr", [made])), scan[::-1])
    first = CORNER + 40 * 0.25 * ROW + 36 * 0.5 * COLUMN - 12 * NORMAL
    assert_allclose(np.array(ivcuda.facts["matrix"])[:3, 3], first * [-1, -1, 1], atol=1e-4)


def test_series_are_picked_by_name_and_no_name_is_a_patients(ivcuda, tmp_path, scan):
    small = [image(scan[z] + 1, z, 2, SeriesDescription="follow-up of Mrs Rowe") for z in range(2)]
    large = [image(scan[z], z, 7, ConvolutionKernel=["B30f", "3"]) for z in range(5)]
    small.append(image(scan.reshape(180, 40), 0, 3, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"]))
    folder = write(write(tmp_path / "study", small, "a{}.dcm"), [*large, *large[:2]], "b{}.dcm")
    assert ivcuda.info(folder)["arrays"] == ["2 CT 40x36x2", "3 CT localizer 40x180x1", "7 CT B30f 40x36x5"]
    assert_array_equal(ivcuda.read(folder), scan)
    said = ivcuda.messages
    assert "the field array picks another" in said
    assert_array_equal(ivcuda.read(folder, array="2"), scan[:2] + 1)
    assert_array_equal(ivcuda.read(folder / "a0.dcm"), scan[:2] + 1)
    said += ivcuda.refusal(folder, array="4")
    for name in ("a.nrrd", "a.nii", "a.tif"):
        said += ivcuda.convert(folder, name, array="2").read_bytes()[:1000].decode("latin1")
    assert "B30f" in said
    assert not any(word in said.lower().replace(str(tmp_path).lower(), "") for word in ("roe", "rowe", "jane", "4711"))


def test_the_window_is_the_range_of_the_picture_and_monochrome1_is_a_negative(ivcuda, tmp_path):
    pixels = np.repeat(np.uint16([[0, 1000, 1050, 1100, 4000]]), 40, 1).repeat(200, 0)
    for photometric, expected in (("MONOCHROME2", [0, 0, 128, 255, 255]), ("MONOCHROME1", [255, 255, 127, 0, 0])):
        made = image(
            pixels, None, 1, photometric, Modality="DX", PixelSpacing=[1, 1], WindowCenter=1050, WindowWidth=100
        )
        path = write(tmp_path / photometric, [made]) / "IM0"
        assert_array_equal(ivcuda.read(path), pixels)
        picture = np.asarray(Image.open(ivcuda.render(path, "--size", "100x100")).convert("L"))
        assert_allclose(picture[50, 14:90:18], expected, atol=2)


def test_colors_come_as_rgb(ivcuda, tmp_path, noise):
    pixels = noise((6, 8, 3), "u1")
    planar = image(pixels, None, 1, "YBR_FULL", Modality="OT", PlanarConfiguration=1)
    planar.PixelData = pixels.transpose(2, 0, 1).tobytes()
    assert_allclose(ivcuda.read(write(tmp_path / "a", [planar])).astype(int), planar.pixel_array, atol=1)
    indexed = image(pixels[..., 0], None, 1, "PALETTE COLOR", Modality="US")
    for number, color in enumerate(("Red", "Green", "Blue")):
        indexed.add_new(f"{color}PaletteColorLookupTableDescriptor", "US", [200, 10, 16])
        indexed.add_new(f"{color}PaletteColorLookupTableData", "OW", noise((3, 200), "u2")[number].tobytes())
    assert_array_equal(
        ivcuda.read(write(tmp_path / "b", [indexed])), pydicom.pixels.apply_color_lut(pixels[..., 0], indexed)
    )


def test_a_damaged_file_is_named(ivcuda, tmp_path, scan):
    folder = write(tmp_path / "ct", [image(scan[z], z) for z in range(5)])
    whole = (folder / "IM2").read_bytes()
    for damaged in (
        b"",
        bytes(len(whole)),
        whole[:-2],
        *(whole[:end] for end in range(140, 600, 23)),
        whole[:132] + bytes(range(256)) * 9,
    ):
        (folder / "IM2").write_bytes(damaged)
        assert "IM2" in ivcuda.refusal(folder)
        assert "IM2" in ivcuda.refusal(folder / "IM1")
    for place in range(132, 600, 13):
        (folder / "IM2").write_bytes(whole[:place] + b"\xff\xfe\xff\x7f" + whole[place + 4 :])
        assert ivcuda.run(folder / "IM2") in (0, 1)


@pytest.mark.parametrize(("second", "frames"), [([1, 3, 5, 7, 9], 2), ([4, 6, 8], 2), ([10, 12, 14], 1)])
def test_a_second_pass_over_a_stretch_is_another_frame(ivcuda, tmp_path, scan, second, frames):
    images = [image(scan[z], 2 * z, AcquisitionNumber=1, SliceThickness=2) for z in range(5)]
    images += [image(scan[z] + 1, depth, AcquisitionNumber=2, SliceThickness=2) for z, depth in enumerate(second)]
    folder = write(tmp_path / "ct", images)
    found = [ivcuda.read(folder, frame=frame) for frame in range(frames)]
    assert_array_equal(np.concatenate(found), np.r_[scan, scan[: len(second)] + 1])


def test_passes_that_fill_each_others_gaps_are_one_volume(ivcuda, tmp_path, scan):
    images = [image(scan[z], z, AcquisitionNumber=z % 2, SliceThickness=1) for z in range(5)]
    assert_array_equal(ivcuda.read(write(tmp_path / "mr", images)), scan)


@pytest.mark.filterwarnings("ignore:Invalid value")
def test_a_gap_among_rounded_positions_changes_no_other_slice(ivcuda, tmp_path, noise):
    values = noise((120, 2, 2, 3), "u1")
    kept = [z for z in range(120) if z != 50]
    images = [image(values[z], round(0.625 * z, 2), photometric="RGB", WindowCenter=1) for z in kept]
    for made in images:
        made.add_new("WindowWidth", "UN", b"NaN ")
    assert_array_equal(ivcuda.read(write(tmp_path / "ct", images))[kept], values[kept], strict=True)
    assert "the widest gap is of 1.2" in ivcuda.messages


def test_the_stored_bits_may_be_the_high_ones(ivcuda, tmp_path, scan):
    made = image(scan[0] << 4 | 5, BitsStored=12, HighBit=15)
    assert_array_equal(ivcuda.read(write(tmp_path / "ct", [made])), scan[0])


def test_a_lost_end_slice_is_an_error_among_other_series_too(ivcuda, tmp_path, scan):
    folder = write(tmp_path / "study", [image(scan[z], z) for z in range(4)])
    write(folder, [image(scan[z], z, series=2) for z in range(2)], "other{}")
    image(scan[4], 4).save_as(folder / "last", enforce_file_format=True)
    (folder / "last").write_bytes((folder / "last").read_bytes()[:300])
    assert "last" in ivcuda.refusal(folder)
    assert "last" in ivcuda.refusal(folder / "IM0")


def enhanced(pixels, depths, modality, **shared):
    made = image(pixels, None, Modality=modality)
    shared["PlaneOrientationSequence"] = [dataset(ImageOrientationPatient=[*ROW, *COLUMN])]
    made.SharedFunctionalGroupsSequence = [dataset(**shared)]
    made.PerFrameFunctionalGroupsSequence = [
        dataset(PlanePositionSequence=[dataset(ImagePositionPatient=list((CORNER + depth * NORMAL).round(6)))])
        for depth in depths
    ]
    return made


@pytest.mark.parametrize(
    ("thickness", "step", "slices"),
    [
        (1, 1, [0, 1, 5, 9, 13]),
        (0, 2, [0, 1, 10, 30, 50]),
        (4, 5, range(5)),
        (2, 2, [0, 2, 4, 8, 10]),
        (0.75, 0.7, range(5)),
    ],
)
def test_a_segmentation_keeps_each_slice_in_its_place(ivcuda, tmp_path, scan, thickness, step, slices):
    made = enhanced(scan, step * np.array(slices), "SEG", PixelMeasuresSequence=[dataset(SliceThickness=thickness)])
    expected = np.zeros((slices[-1] + 1, *scan.shape[1:]))
    expected[slices] = scan
    assert_array_equal(ivcuda.read(write(tmp_path / "seg", [made])), expected)


def test_a_segmentation_that_fits_no_grid_loses_no_slice(ivcuda, tmp_path, scan):
    made = enhanced(scan[:4], [0, 1.7, 2.7, 4.4], "SEG", PixelMeasuresSequence=[dataset(SliceThickness=2)])
    assert "too unevenly spaced" in ivcuda.refusal(write(tmp_path / "seg", [made]))


def test_a_parametric_map_gives_its_quantities(ivcuda, tmp_path, scan):
    mapping = dataset(
        RealWorldValueSlope=0.25,
        RealWorldValueIntercept=-1.0,
        MeasurementUnitsCodeSequence=[dataset(CodeValue="mm2/s")],
    )
    made = enhanced(scan, range(5), "MR", RealWorldValueMappingSequence=[mapping])
    assert_array_equal(ivcuda.read(write(tmp_path / "map", [made])), scan / 4 - 1)
    assert ivcuda.facts["valueUnit"] == "mm2/s"


@pytest.mark.parametrize("key", ["TriggerTime", "DiffusionBValue"])
def test_volumes_stay_apart_when_files_are_numbered_at_random(ivcuda, tmp_path, scan, key):
    def series(numbers, values):
        return [
            image(scan[z] + t, z, InstanceNumber=int(numbers[5 * t + z]), **{key: values[t]})
            for t in range(3)
            for z in range(5)
        ]

    shuffled = write(tmp_path / "a", series(np.random.default_rng(0).permutation(15), [0, 100, 200]))
    in_order = write(tmp_path / "b", series(range(15), [200, 0, 100]))
    for folder in (shuffled, in_order):
        for frame in range(3):
            assert_array_equal(ivcuda.read(folder, frame=frame), scan + frame)


def test_a_gated_tomogram_has_a_volume_for_each_time(ivcuda, tmp_path, scan):
    vectors = {"TimeSlotVector": [1] * 5 + [2] * 5, "SliceVector": [1, 2, 3, 4, 5] * 2}
    folder = write(
        tmp_path / "nm", [image(np.r_[scan, scan + 1], None, Modality="NM", SpacingBetweenSlices=4, **vectors)]
    )
    assert_array_equal(ivcuda.read(folder, frame=1), scan + 1)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_colors_in_rle(ivcuda, tmp_path, noise, dtype):
    colors = noise((9, 300, 3), dtype)
    colors[2:4] = 7
    made = image(colors, None, photometric="RGB", Modality="OT")
    made.compress(uid.RLELossless, encoding_plugin="pydicom")
    assert_array_equal(ivcuda.read(write(tmp_path / "rle", [made])), colors)


@pytest.mark.parametrize("photometric", ["RGB", "YBR_FULL"])
@pytest.mark.parametrize("keep_rgb", [False, True])
def test_a_jpeg_tells_its_own_colors(ivcuda, tmp_path, photometric, keep_rgb):
    colors, stream = np.full((16, 16, 3), (200, 30, 60), "u1"), io.BytesIO()
    Image.fromarray(colors).save(stream, "JPEG", quality=95, keep_rgb=keep_rgb)
    made = image(colors, None, photometric=photometric, Modality="OT")
    made.PixelData, made.file_meta.TransferSyntaxUID = encapsulate([stream.getvalue()]), uid.JPEGBaseline8Bit
    assert_allclose(ivcuda.read(write(tmp_path / "jpeg", [made])), colors, atol=2)


def test_jpeg_2000_keeps_bits_that_the_header_denies(ivcuda, tmp_path, scan):
    made = image(scan[0], bits=12)
    made.PixelData = encapsulate([imagecodecs.jpeg2k_encode(4 * scan[0], codecformat="j2k", reversible=True)])
    made.file_meta.TransferSyntaxUID = uid.JPEG2000Lossless
    assert_array_equal(ivcuda.read(write(tmp_path / "ct", [made])), 4 * scan[0])


def test_a_file_of_another_series_that_is_not_read_gets_only_a_notice(ivcuda, tmp_path, scan):
    other = image(scan[0], series=2, SamplesPerPixel=4)
    folder = write(tmp_path / "study", [other, *(image(scan[z], z, DiffusionBValue=np.nan) for z in range(5))])
    assert_array_equal(ivcuda.read(folder), scan)
    assert "1 files there were left out" in ivcuda.messages


def test_an_unknown_transfer_syntax_stops_only_its_own_series(ivcuda, tmp_path, scan):
    folder = write(tmp_path / "study", [image(scan[z], z) for z in range(5)])
    for series in (2, 1):
        other = image(scan[0], 5, series, PixelData=encapsulate([b"none"]))
        other.file_meta.TransferSyntaxUID = uid.JPEGLSLossless
        path = write(folder, [other], "NEW{}") / "NEW0"
        path.write_bytes(path.read_bytes().replace(b"1.2.4.80", b"1.2.4.79"))
        assert "syntax 1.2.840.10008.1.2.4.79 is not known" in ivcuda.refusal(path)
        assert ivcuda.run(folder) == (series == 1)
        assert "NEW0" in ivcuda.messages


def test_trigger_times_that_jitter_change_no_order(ivcuda, tmp_path, scan):
    delays = np.random.default_rng(0).permutation(15) + 300.0
    images = [image(scan[n % 5] + n // 5, n % 5, InstanceNumber=n, TriggerTime=delays[n]) for n in range(15)]
    assert_array_equal(ivcuda.read(write(tmp_path / "mr", images), frame=1), scan + 1)
