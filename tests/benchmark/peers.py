"""Times other libraries on the work of inventor_cuda_benchmark: CuPy and PyTorch, or with --cpu NumPy and SciPy."""

import argparse
import functools
import importlib.util
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

CUTOFF = 0.1
SCANS = {
    "360³": (360, 360, 360),
    "500³": (500, 500, 500),
    "1000³": (1000, 1000, 1000),
    "4000²": (4000, 4000),
    "4092 × 5760": (5760, 4092),
    "512 × 512 × 373": (373, 512, 512),
    "181 × 217 × 181": (181, 217, 181),
    "3601²": (3601, 3601),
}
Work = Callable[[], object]


@dataclass
class Library:
    """What the rows need of an array library. `xp` and `fft` are its NumPy-like modules."""

    name: str
    xp: Any
    fft: Any
    random: Callable[[tuple[int, ...]], Any]
    std: Callable[[Any], Any]
    histogram: Callable[[Any], Any]
    finish: Work


def numpy_and_scipy() -> Library:
    np = importlib.import_module("numpy")
    return Library(
        f"NumPy {np.__version__}, SciPy {importlib.import_module('scipy').__version__}",
        np,
        importlib.import_module("scipy.fft"),
        lambda shape: np.random.default_rng(1).random(shape, dtype=np.float32),
        np.std,
        lambda values: np.histogram(values, 256, (0, 1)),
        lambda: None,
    )


def cupy() -> Library:
    cp = importlib.import_module("cupy")
    return Library(
        f"CuPy {cp.__version__}",
        cp,
        importlib.import_module("cupyx.scipy.fft"),
        lambda shape: cp.random.random(shape, dtype=cp.float32),
        cp.std,
        lambda values: cp.histogram(values, 256, (0, 1)),
        cp.cuda.Device().synchronize,
    )


def pytorch() -> Library:
    torch = importlib.import_module("torch")
    torch.set_default_device("cuda")
    return Library(
        f"PyTorch {torch.__version__}",
        torch,
        torch.fft,
        torch.rand,
        lambda values: torch.std(values, correction=0),
        lambda values: torch.histc(values, 256, 0, 1),
        torch.cuda.synchronize,
    )


def median_milliseconds(work: Work, finish: Work, batch: int) -> float:
    def sample_for(budget: float, fewest: int) -> list[float]:
        samples: list[float] = []
        while sum(samples) * batch < budget or len(samples) < fewest:
            start = time.perf_counter()
            for _ in range(batch):
                work()
            finish()
            samples.append(1000 * (time.perf_counter() - start) / batch)
        return samples

    # Work of seconds varies little.
    is_long = sample_for(100, 1)[-1] > 1000
    return statistics.median(sample_for(400, 1 if is_long else 5))


def filter_rows(library: Library, name: str, shape: tuple[int, ...]) -> Iterator[tuple[str, Work]]:
    xp, fft = library.xp, library.fft
    values = library.random(shape)
    squared = xp.asarray(fft.rfftfreq(shape[-1]), dtype=xp.float32) ** 2
    for length in reversed(shape[:-1]):
        frequencies = xp.asarray(fft.fftfreq(length), dtype=xp.float32)
        squared = squared + frequencies.reshape(-1, *[1] * squared.ndim) ** 2

    def gain() -> Any:
        return xp.exp(squared * (-0.5 / CUTOFF**2))

    # Like our node, a peer keeps what has not changed: the gain for a new input, and the spectrum for a new cutoff.
    kept_gain, kept_spectrum = gain(), fft.rfftn(values)
    yield f"FFT filter {name}, new input", lambda: fft.irfftn(fft.rfftn(values) * kept_gain, s=shape)
    yield f"FFT filter {name}, new cutoff", lambda: fft.irfftn(kept_spectrum * gain(), s=shape)


def integer_median_rows(library: Library, ndimage: Any, *, on_cpu: bool) -> Iterator[tuple[str, Work]]:
    edge, side = (64, 256) if on_cpu else (256, 2048)
    for bits in (8, 16):
        volume, image = (
            (library.random(shape) * (2**bits - 1)).astype(f"uint{bits}") for shape in ((edge,) * 3, (side,) * 2)
        )
        yield f"Median 7 × 7 × 7 of {bits} bits, {edge}³", functools.partial(ndimage.median_filter, volume, 7)
        yield f"Median 31 × 31 of {bits} bits, {side}²", functools.partial(ndimage.median_filter, image, 31)


def scipy_rows(library: Library, *, on_cpu: bool) -> Iterator[tuple[str, Work]]:
    xp = library.xp
    ndimage, signal = (
        importlib.import_module(("scipy." if on_cpu else "cupyx.scipy.") + m) for m in ("ndimage", "signal")
    )
    power, side, edge = (25, 1024, 160) if on_cpu else (28, 4096, 512)
    a, b, c = (library.random((1 << power,)) for _ in range(3))
    image, volume = library.random((side, side)), library.random((edge, edge, edge))
    cube, small, large = library.random((3, 3, 3)), library.random((7, 7)), library.random((31, 31))
    yield f"Gaussian σ 2, {edge}³", lambda: ndimage.gaussian_filter(volume, 2)
    yield f"Gaussian σ 8, {side}²", lambda: ndimage.gaussian_filter(image, 8)
    yield f"Convolution 3 × 3 × 3, {edge}³", lambda: ndimage.convolve(volume, cube)
    yield f"Convolution 7 × 7, {side}²", lambda: ndimage.convolve(image, small)
    yield f"Convolution 31 × 31, {side}²", lambda: signal.fftconvolve(xp.pad(image, 15, "symmetric"), large, "valid")
    yield f"Median 3 × 3 × 3, {edge}³", lambda: ndimage.median_filter(volume, 3)
    yield f"Median 5 × 5, {side}²", lambda: ndimage.median_filter(image, 5)
    yield f"Median 9 × 9, {side}²", lambda: ndimage.median_filter(image, 9)
    shorts = (volume * 65535).astype(xp.uint16)
    yield f"Gaussian σ 2 of 16 bits, {edge}³", lambda: ndimage.gaussian_filter(shorts, 2, output=xp.float32)
    yield from integer_median_rows(library, ndimage, on_cpu=on_cpu)
    yield f"Gradient magnitude, {edge}³", lambda: xp.sqrt(sum(slope * slope for slope in xp.gradient(volume)))
    yield (
        f"Resample by 1.1, linear, {edge}³",
        lambda: ndimage.zoom(volume, 1 / 1.1, order=1, mode="nearest", grid_mode=True),
    )
    yield f"Calculator a*b+c, 2^{power}", lambda: a * b + c
    yield f"Calculator sin(a)*b, 2^{power}", lambda: xp.sin(a) * b
    yield f"Calculator, Laplacian, {edge}³", lambda: ndimage.laplace(volume, mode="nearest")
    yield f"Convert to bytes, 2^{power}", lambda: xp.rint(a * 255).clip(0, 255).astype(xp.uint8)
    yield f"Extract every second sample, {edge}³", volume[::2, ::2, ::2].copy


def histogram_rows(library: Library, power: int) -> Iterator[tuple[str, Work]]:
    values = library.random((1 << power,))
    yield f"Histogram, 256 bins, 2^{power}", lambda: library.histogram(values)
    values[...] = 0
    yield f"Histogram of a constant, 2^{power}", lambda: library.histogram(values)


def envelope_row(library: Library, count: int, length: int) -> tuple[str, Work]:
    """As scipy.signal.hilbert goes about it, which PyTorch lacks."""
    traces, gain = library.random((count, length)), library.random((length,))
    gain[...] = 0
    gain[: length // 2 + 1] = 1
    gain[1 : (length + 1) // 2] = 2
    return f"Envelope, {count} traces × {length}", lambda: abs(library.fft.ifft(library.fft.fft(traces) * gain))


def algorithm_rows(library: Library, *, on_cpu: bool) -> Iterator[tuple[str, Work]]:
    yield deconvolution_row(library, on_cpu=on_cpu)
    if not library.name.startswith("PyTorch"):
        yield from scipy_rows(library, on_cpu=on_cpu)
    yield from histogram_rows(library, 25 if on_cpu else 28)
    for length in (1024, 1501):
        yield envelope_row(library, 8192 if on_cpu else 131072, length)


def analysis_rows(library: Library, *, on_cpu: bool) -> Iterator[tuple[str, str, Work]]:
    """Each with its library's name. cuCIM is left out where it is not installed."""
    xp, edge = library.xp, 256 if on_cpu else 512
    ndimage = importlib.import_module("scipy.ndimage" if on_cpu else "cupyx.scipy.ndimage")
    scan = ndimage.gaussian_filter(library.random((edge,) * 3), 4)
    mask, half = scan > 0.50635, scan > 0.5
    labels = ndimage.label(mask)[0]
    corners, ball = xp.ones((3, 3, 3)), ((xp.indices((11, 11, 11)) - 5) ** 2).sum(0) <= 25
    own: dict[str, Work] = {
        "Labels, 6 neighbours": lambda: ndimage.label(mask),
        "Labels, 26 neighbours": lambda: ndimage.label(mask, corners),
        "Labels, half filled": lambda: ndimage.label(half),
        "Exact distance": lambda: ndimage.distance_transform_edt(
            mask, **{} if on_cpu else {"float64_distances": False}
        ),
        "Dilating a mask by a ball of radius 5": lambda: ndimage.binary_dilation(mask, ball),
        "Filling holes": lambda: ndimage.binary_fill_holes(mask),
        "Grey erosion by a box of 15": lambda: ndimage.grey_erosion(scan, 15),
        "Grey erosion by a box of 101": lambda: ndimage.grey_erosion(scan, 101),
    }
    yield from ((f"{name}, {edge}³", library.name, work) for name, work in own.items())

    package = "skimage" if on_cpu else "cucim"
    if not importlib.util.find_spec(package):
        return
    prefix = "skimage." if on_cpu else "cucim.skimage."
    filters, measure, morphology, segmentation = (
        importlib.import_module(prefix + module) for module in ("filters", "measure", "morphology", "segmentation")
    )
    columns = ["label", "area", "centroid", "bbox", "equivalent_diameter_area", "inertia_tensor_eigvals"]
    columns += ["intensity_mean", "intensity_min", "intensity_max", "intensity_std"]

    def watershed() -> object:
        heights = -ndimage.distance_transform_edt(mask)
        minima = morphology.local_minima(morphology.reconstruction(heights + 1, heights, "erosion")) & mask
        return segmentation.watershed(heights, ndimage.label(minima)[0], mask=mask)

    theirs: dict[str, Work] = {
        "Otsu's threshold": lambda: scan > filters.threshold_otsu(scan),
        "Labels, 6 neighbours": lambda: measure.label(mask, connectivity=1),
        "Labels, 26 neighbours": lambda: measure.label(mask, connectivity=3),
        "Labels, half filled": lambda: measure.label(half, connectivity=1),
        "Region table with values": lambda: measure.regionprops_table(labels, scan, columns),
    }
    if on_cpu:
        theirs["Watershed of the mask"] = watershed
    else:
        distance = importlib.import_module("cucim.core.operations.morphology").distance_transform_edt
        theirs["Exact distance"] = lambda: distance(mask)
    version = ("scikit-image " if on_cpu else "cuCIM ") + importlib.import_module(package).__version__
    yield from ((f"{name}, {edge}³", version, work) for name, work in theirs.items())


def deconvolution_row(library: Library, *, on_cpu: bool) -> tuple[str, Work]:
    """With edges that wrap, which is the least work. The gain's values do not change the time."""
    shape = (64, 128, 128) if on_cpu else (256, 512, 512)
    fft, observed = library.fft, library.random(shape)
    gain = library.random((*shape[:2], shape[2] // 2 + 1))

    def steps() -> object:
        estimate = observed
        for _ in range(10):
            ratio = observed / fft.irfftn(fft.rfftn(estimate) * gain, s=shape)
            estimate = estimate * fft.irfftn(fft.rfftn(ratio) * gain, s=shape)
        return estimate

    return f"Richardson-Lucy, 10 steps, {shape[2]} × {shape[1]} × {shape[0]}", steps


def restoration_rows(library: Library, *, on_cpu: bool) -> Iterator[tuple[str, str, Work]]:
    """Each with its library's name. cuCIM is left out where it is not installed."""
    xp, edge = library.xp, 160 if on_cpu else 512
    ndimage = importlib.import_module("scipy.ndimage" if on_cpu else "cupyx.scipy.ndimage")
    rotation = importlib.import_module("scipy.spatial.transform").Rotation.from_rotvec([30 / 3**0.5] * 3, degrees=True)
    turn, middle, volume = rotation.as_matrix().T, (edge - 1) / 2, library.random((edge,) * 3)
    matrix, shift = xp.asarray(turn), (middle - turn.sum(1) * middle).tolist()
    yield (
        f"Resample, oblique, linear, {edge}³",
        library.name,
        lambda: ndimage.affine_transform(volume, matrix, shift, order=1),
    )
    package = "skimage" if on_cpu else "cucim"
    if not importlib.util.find_spec(package):
        return
    restoration = importlib.import_module("skimage.restoration" if on_cpu else "cucim.skimage.restoration")
    version = ("scikit-image " if on_cpu else "cuCIM ") + importlib.import_module(package).__version__
    side = 128 if on_cpu else 256
    noisy, small = library.random((side,) * 3), library.random((64,) * 3)
    yield (
        f"Total variation, 20 steps, {side}³",
        version,
        lambda: restoration.denoise_tv_chambolle(noisy, 0.1, eps=0, max_num_iter=20),
    )
    if on_cpu:
        yield "Non-local means, 64³", version, lambda: restoration.denoise_nl_means(small, 3, 3, 0.3)


def rows(library: Library) -> Iterator[tuple[str, Work]]:
    values = library.random((1 << 28,))
    yield (
        "Statistics of 2^28, on the host",
        lambda: [float(figure) for figure in (values.min(), values.max(), values.mean(), library.std(values))],
    )
    yield "Fill 1 GiB, 32 bits", lambda: values.__setitem__(Ellipsis, 1.5)
    yield from filter_rows(library, "4096²", (4096, 4096))
    yield from filter_rows(library, "512³", (512, 512, 512))
    if library.name.startswith("PyTorch"):
        for name, shape in SCANS.items():
            yield next(filter_rows(library, name, shape))
    matrix = library.random((2048, 2048))
    yield "Matrix product 2048² × 2048²", lambda: matrix @ matrix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="time NumPy and SciPy")
    parser.add_argument("--algorithms", action="store_true", help="time only the rows of the table of algorithms")
    parser.add_argument("--analysis", action="store_true", help="time only the rows of the table of analysis")
    parser.add_argument("rows", nargs="*", help="parts of the names of the rows to time")
    options = parser.parse_args()
    on_cpu = options.cpu
    print("| Work | Library | ms |\n|---|---|---|")

    def report(name: str, peer: str, work: Work, finish: Work, *, is_slow: bool) -> None:
        if not options.rows or any(part in name for part in options.rows):
            print(f"| {name} | {peer} | {median_milliseconds(work, finish, 1 if is_slow else 10):.3f} |", flush=True)

    for load in () if options.analysis else (numpy_and_scipy,) if on_cpu else (cupy, pytorch):
        library = load()
        for name, work in itertools.chain(
            () if options.algorithms else rows(library), algorithm_rows(library, on_cpu=on_cpu)
        ):
            is_slow = on_cpu or (name.startswith("Median") and "bits" in name)
            report(name, library.name, work, library.finish, is_slow=is_slow)
    library = numpy_and_scipy() if on_cpu else cupy()
    for name, peer, work in itertools.chain(
        () if options.analysis else restoration_rows(library, on_cpu=on_cpu),
        () if options.algorithms else analysis_rows(library, on_cpu=on_cpu),
    ):
        report(name, peer, work, library.finish, is_slow=on_cpu or not name.startswith("Resample"))


if __name__ == "__main__":
    main()
