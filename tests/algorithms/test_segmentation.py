"""Segmenting and measuring give what SciPy and scikit-image give."""

import csv

import nibabel
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation
from skimage import data, filters, measure, morphology, segmentation

RANKS = {"FACE": 1, "EDGE": 2, "CORNER": 3}
every_connectivity = pytest.mark.parametrize("connectivity", RANKS)
TURN = Rotation.from_rotvec([0.3, -0.5, 0.7]).as_matrix()
equal = np.testing.assert_array_equal


def blurred(shape, sigma=2.0, seed=1):
    return ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), sigma).astype("float32")


def blobs(shape, sigma=2.0, share=0.3):
    values = blurred(shape, sigma)
    return (values > np.quantile(values, 1 - share)).astype("uint8")


def placed(basis, origin=(0, 0, 0)):
    """The field for a matrix whose columns are the steps along x, y and z."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = basis, origin
    return "matrix " + " ".join(repr(float(number)) for number in matrix.T.ravel())


def ellipsoid(radii, turn=TURN, spacing=(1, 1, 1), shift=0.3):
    sides = [2 * int(max(radii) / step) + 6 for step in spacing]
    places = np.indices(sides[::-1])[::-1].T - np.divide(sides, 2) + shift
    return ((((places * spacing) @ turn / radii) ** 2).sum(-1) <= 1).T.astype("uint8")


@pytest.fixture
def regions(compute, ivcuda):
    def run(**arguments):
        table = compute("Regions", **arguments)
        return dict(zip(ivcuda.facts["names"], table.reshape(-1, len(ivcuda.facts["names"])).T))

    return run


@pytest.mark.parametrize("method", ["OTSU", "TRIANGLE", "LI"])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
def test_threshold(compute, ivcuda, method, dtype):
    values = {"uint8": data.coins(), "int16": data.camera().astype(int) * 7 - 900}.get(
        dtype, np.exp(9 * blurred((20, 30, 40)))
    )
    values = values.astype(dtype)
    level = getattr(filters, "threshold_" + method.lower())(values)
    result = compute("Threshold", "method " + method, input=values)
    assert ivcuda.facts["level"] == pytest.approx(level, abs=1e-5 * float(np.ptp(values)))
    equal(result, (values > level).astype("uint8"), strict=True)


@pytest.mark.parametrize("operation", ["ERODE", "DILATE", "OPEN", "CLOSE", "TOP_HAT", "BLACK_HAT"])
@pytest.mark.parametrize("footprint", ["BALL", "BOX"])
@pytest.mark.parametrize("kind", ["mask", "grey"])
def test_morphology(compute, noise, operation, footprint, kind):
    dtype = ["uint8", "float32", "int16", "float64"][(len(operation) + len(footprint)) % 4]
    values = (
        blobs((9, 30, 70), share=0.5) * 255
        if kind == "mask"
        else (100 + 20 * noise((9, 30, 70), "float64")).astype(dtype)
    )
    z, y, x = np.ogrid[-1:2, -2:3, -5:6]
    shape = ((x / 5) ** 2 + (y / 2.5) ** 2 + (z / 1.5) ** 2 <= 1 + 1e-9) | (footprint == "BOX")
    name = {
        "ERODE": "grey_erosion",
        "DILATE": "grey_dilation",
        "OPEN": "grey_opening",
        "CLOSE": "grey_closing",
        "TOP_HAT": "white_tophat",
        "BLACK_HAT": "black_tophat",
    }[operation]
    fields = f"operation {operation} footprint {footprint} radius 0.5 1 3 units WORLD"
    result = compute("Morphology", fields, input=values, place=placed(TURN * [0.1, 0.4, 2]))
    equal(result, getattr(ndimage, name)(values, footprint=shape, mode="reflect"), strict=True)


@pytest.mark.parametrize("shape", [(20, 33, 64), (90, 131)])
def test_fill_holes(compute, shape):
    mask = blobs(shape, 1, 0.8)
    equal(compute("Morphology", "operation FILL_HOLES", input=mask), ndimage.binary_fill_holes(mask))


@pytest.mark.parametrize("share", [0.2, 0.999])
@pytest.mark.parametrize("shape", [(20, 33, 70), (90, 131), (300,)])
def test_distance(compute, shape, share):
    mask = blobs(shape, share=share)
    equal(compute("Distance", input=mask), ndimage.distance_transform_edt(mask).astype("float32"), strict=True)
    steps = (2.5, 0.7, 0.31)[-len(shape) :]
    expected = ndimage.distance_transform_edt(mask, steps) - ndimage.distance_transform_edt(1 - mask, steps)
    result = compute("Distance", "units WORLD isSigned TRUE", input=mask, place=placed(TURN * [0.31, 0.7, 2.5]))
    np.testing.assert_allclose(result, expected, rtol=1e-6)


@every_connectivity
@pytest.mark.parametrize("kind", ["blobs", "noise", "coins"])
def test_label(compute, connectivity, kind):
    mask = {"blobs": blobs((20, 33, 96)), "noise": blobs((20, 33, 65), 0, 0.15), "coins": data.coins() > 110}[kind]
    labels = ndimage.label(mask, ndimage.generate_binary_structure(mask.ndim, RANKS[connectivity]))[0]
    equal(compute("Label", "connectivity " + connectivity, input=mask), labels)
    inner = segmentation.clear_border(labels) if connectivity == "CORNER" else labels.copy()
    for axis in range(mask.ndim):
        inner[np.isin(inner, labels.take([0, -1], axis))] = 0
    inner[np.bincount(labels.ravel())[labels] < 3] = 0
    result = compute("Label", f"connectivity {connectivity} minSize 3 clearBorder TRUE", input=mask)
    equal(result, segmentation.relabel_sequential(inner)[0])


@every_connectivity
@pytest.mark.parametrize("kind", ["noise", "distance", "coins"])
def test_watershed_from_seeds(compute, connectivity, kind):
    mask = np.ones(data.coins().shape, "uint8") if kind == "coins" else blobs((40, 50, 60), 3, 0.5)
    heights = {
        "noise": lambda: blurred(mask.shape, 1.5, 2),
        "distance": lambda: -ndimage.distance_transform_edt(mask),
        "coins": lambda: filters.sobel(data.coins()),
    }[kind]().astype("float32")
    if kind == "distance":
        seeds = ndimage.label(morphology.h_minima(heights, 0.5))[0]
        # scikit-image takes seeds of one height in the order that its heap happens to have.
        heights -= seeds.astype("float32") / 4096
    else:
        seeds = np.zeros(mask.shape, "int32")
        seeds.flat[np.random.default_rng(3).choice(mask.size, 60)] = np.arange(1, 61) * 1000
    expected = segmentation.watershed(heights, seeds, min(RANKS[connectivity], mask.ndim), mask=mask)
    result = compute("Watershed", "connectivity " + connectivity, input=heights, seeds=seeds, mask=mask)
    assert (result == expected)[mask > 0].mean() > 0.99
    equal(result > 0, expected > 0)


@every_connectivity
def test_watershed_starts_from_the_extended_minima(compute, connectivity):
    heights = np.round(100 * blurred((20, 30, 40), 1.5)).astype("int16")
    structure = ndimage.generate_binary_structure(3, RANKS[connectivity])
    filled = morphology.reconstruction(heights + 3, heights, "erosion", structure)
    seeds, count = ndimage.label(morphology.local_minima(filled, structure), structure)
    result = compute("Watershed", f"depth 3 connectivity {connectivity}", input=heights)
    assert result.min() == 1
    assert result.max() == count
    equal(result[seeds > 0], seeds[seeds > 0])


def test_seeds_and_masks_on_another_grid_are_not_blended(ivcuda, tmp_path):
    seeds = np.zeros((8, 8, 8), "int16")
    seeds[2, 2, 2], seeds[5, 5, 5] = 100, 300
    coarse = np.diag([2.0, 2, 2, 1])
    coarse[:3, 3] = 0.5
    for name, array, affine in (("a", blurred((16, 16, 16)), np.eye(4)), ("b", seeds, coarse)):
        image = nibabel.Nifti1Image(array, affine)
        image.header.set_xyzt_units("mm")
        nibabel.save(image, tmp_path / f"{name}.nii")
    scene = """DEF data SoCudaWatershed { input SoCudaFile { filename "a.nii" }
                                          seeds DEF b SoCudaFile { filename "b.nii" }  mask USE b }"""
    equal(ivcuda.read(ivcuda.scene(scene)), np.kron(seeds, np.ones((2, 2, 2))))


def test_no_ellipsoid_is_split(compute):
    random = np.random.default_rng(5)
    mask = np.zeros((4 * 66, 4 * 66, 4 * 66), "uint8")
    for corner in 66 * np.indices((4, 4, 4)).reshape(3, -1).T:
        one = ellipsoid((random.uniform(8, 30), *random.uniform(3, 14, 2)), Rotation.random(rng=random).as_matrix())
        mask[tuple(slice(first, first + side) for first, side in zip(corner, one.shape))] = one
    assert compute("Watershed", mask=mask).max() == 64


def test_120_touching_balls_with_noise_are_counted(ivcuda, tmp_path, device):
    random = np.random.default_rng(7)
    middles, radii = np.array([[80.0, 80, 80]]), np.array([10.0])
    while len(radii) < 120:
        radius, way, other = random.uniform(6, 13), random.normal(size=3), random.integers(len(radii))
        middle = middles[other] + way / np.linalg.norm(way) * (radii[other] + radius - 1)
        if abs(middle - 80).max() < 64 and (np.linalg.norm(middles - middle, axis=1) > radii + radius - 1.01).all():
            middles, radii = np.vstack([middles, middle]), np.append(radii, radius)
    scan = random.normal(0, 0.25, (160, 160, 160)).astype("float32")
    inside = np.zeros(scan.shape, bool)
    for middle, radius in zip(middles, radii):
        box = tuple(slice(int(place) - 14, int(place) + 15) for place in middle)
        inside[box] |= sum((index - place) ** 2 for index, place in zip(np.ogrid[box], middle)) <= radius**2
    np.save(tmp_path / "scan.npy", scan + inside)
    scene = ivcuda.scene("""DEF data SoCudaRegions { labels SoCudaWatershed { mask SoCudaThreshold {
        input SoCudaGaussian { input SoCudaFile { filename "scan.npy" } } } } }""")
    ivcuda.device = device
    with ivcuda.convert(scene, "balls.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["label"] for row in rows] == [str(label) for label in range(1, 121)]
    np.testing.assert_allclose(sorted(float(row["diameter"]) for row in rows), 2 * np.sort(radii), atol=0.6)


@pytest.mark.parametrize("dtype", ["uint16", "int32", "float32", "float64"])
def test_regions(regions, noise, dtype):
    labels = ndimage.label(blobs((20, 70, 45)))[0].astype("uint32") * 40_000_003
    values = noise(labels.shape, dtype)
    basis, origin = TURN @ [[0.5, 0.2, 0], [0, 1, 0], [0, 0, 3]], [10, -20, 3e6]
    table = regions(labels=labels, values=values, place=placed(basis, origin))
    equal(table["label"], np.unique(labels)[1:])
    for row, label in enumerate(table["label"]):
        indices, own = np.argwhere(labels == label)[:, ::-1], values[labels == label].astype(float)
        places = indices @ basis.T + origin
        axes = np.sqrt(20 * np.linalg.eigvalsh(np.cov((indices @ basis.T).T, bias=True)).clip(0))[::-1]
        expected = {
            "count": len(own),
            "volume": 1.5 * len(own),
            "diameter": np.cbrt(9 * len(own) / np.pi),
            "minimum": own.min(),
            "maximum": own.max(),
            "sum": own.sum(),
            "mean": own.mean(),
            "stddev": own.std(),
        }
        for axis, name in enumerate("XYZ"):
            expected |= {
                "centroid" + name: places[:, axis].mean(),
                "first" + name: indices[:, axis].min(),
                "last" + name: indices[:, axis].max(),
                ("major", "middle", "minor")[axis]: axes[axis],
            }
        assert {name: table[name][row] for name in expected} == pytest.approx(expected, rel=1e-9, abs=1e-6)


def test_regions_of_an_image(regions):
    labels = ndimage.label(ndimage.binary_fill_holes(data.coins() > 120))[0]
    names = {
        "volume": "area",
        "diameter": "equivalent_diameter_area",
        "major": "axis_major_length",
        "minor": "axis_minor_length",
        "surface": "perimeter_crofton",
        "mean": "intensity_mean",
    }
    expected = measure.regionprops_table(labels, data.coins(), names.values())
    table = regions(labels=labels, values=data.coins())
    for ours, theirs in names.items():
        np.testing.assert_allclose(table[ours], expected[theirs], rtol=1e-6, atol=1e-6, err_msg=ours)


@pytest.mark.parametrize("radii", [(10, 10, 10), (20, 10, 10), (10, 15, 24)])
@pytest.mark.parametrize("turn", [np.eye(3), TURN], ids=["straight", "turned"])
@pytest.mark.parametrize("spacing", [(1, 1, 1), (0.5, 0.5, 1.5)])
def test_ellipsoids_measure_as_in_geometry(regions, radii, turn, spacing):
    table = regions(labels=ellipsoid(radii, turn, spacing), place=placed(TURN * spacing))
    ways = np.random.default_rng(1).normal(size=(200_000, 3))
    surface = 4 * np.pi * np.prod(radii) * (np.linalg.norm(ways / radii, axis=1) / np.linalg.norm(ways, axis=1)).mean()
    expected = dict(zip(("minor", "middle", "major"), 2 * np.sort(radii)))
    expected |= {"surface": surface, "sphericity": 4 * np.pi * np.prod(radii) ** (2 / 3) / surface}
    assert {name: table[name][0] for name in expected} == pytest.approx(expected, rel=0.03)


def test_a_mesh_prints_its_area_and_volume(ivcuda):
    ball = """input SoCudaCalculator { dimensions 41 41 41  expression "-hypot(x - 20, y - 20, z - 20)" }"""
    assert ivcuda.run(ivcuda.scene(f"DEF data SoCudaIsosurface {{ level -15 {ball} }}")) == 0
    assert ivcuda.facts["area"] == pytest.approx(4 * np.pi * 15**2, rel=0.005)
    assert ivcuda.facts["volume"] == pytest.approx(4 / 3 * np.pi * 15**3, rel=0.005)
    assert ivcuda.run(ivcuda.scene(f"DEF data SoCudaIsosurface {{ level -22 {ball} }}")) == 0
    assert ivcuda.facts["volume"] is None
