"""Deconvolution and denoising, against their definitions in NumPy and against scikit-image."""

import itertools

import numpy as np
import pytest
from scipy import ndimage
from skimage import data, restoration


def assert_close(result, expected, error=2e-5):
    error = 1e-10 if result.dtype == np.float64 and error == 2e-5 else error
    np.testing.assert_allclose(result, expected, rtol=0, atol=error * np.nanmax(np.abs(expected)))


def specimen(shape, dtype="float32"):
    random = np.random.default_rng(2)
    beads = ndimage.gaussian_filter((random.random(shape) > 0.98) * 900.0, 1)
    return random.poisson(beads + 5).astype(dtype)


def richardson_lucy(observed, psf, steps):
    psf, estimate = psf / psf.sum(), observed.astype(float)
    for _ in range(steps):
        estimate = estimate * ndimage.correlate(observed / ndimage.convolve(estimate, psf), psf)
    return estimate


def bell(shape):
    """It is symmetric, and no product of one for each axis."""
    return 1 / (1 + sum((axis - axis.mean()) ** 2 for axis in np.indices(shape))) ** 2


@pytest.mark.parametrize("dtype", ["uint16", "float32", "float64"])
@pytest.mark.parametrize(
    ("shape", "psf"),
    [
        ((9, 20, 31), bell((3, 3, 5)) * np.arange(1, 6)),
        ((9, 20, 31), bell((4, 2, 6)) * np.arange(1, 7)),
        ((9, 20, 31), bell((7, 9, 5)) * np.arange(1, 6)),
        ((9, 20, 31), bell((7, 9, 5))),
        ((3, 24, 32), bell((1, 17, 19))),
        ((21, 22, 5), bell((17, 19, 1))),
        ((21, 1, 30), bell((17, 3, 19))),
        ((700,), bell((301,))),
    ],
)
def test_deconvolution(compute, shape, psf, dtype):
    observed = specimen(shape, dtype)
    result = compute("Deconvolve", "iterations 3", input=observed, psf=7 * psf)
    assert_close(result, richardson_lucy(observed, psf, 3))


def test_a_symmetric_psf_may_be_larger_than_the_array(compute):
    observed, psf = specimen((6, 7)), bell((31, 33))

    def blur(values):
        return ndimage.convolve(np.pad(values, 16, "symmetric"), psf / psf.sum())[16:-16, 16:-16]

    result = compute("Deconvolve", "iterations 1", input=observed, psf=psf)
    assert_close(result, observed * blur(observed / blur(observed.astype(float))))


def test_sigma_is_in_the_world_and_each_component_is_on_its_own(ivcuda, device):
    observed = specimen((40, 50, 3))
    np.save(ivcuda.folder / "a.npy", observed)
    ivcuda.device = device
    source = 'SoCudaFile { filename "a.npy" components 3  matrix 2 0 0 0  0 4 0 0  0 0 1 0  0 0 0 1 }'
    point = np.pad([[[1.0]]], ((4, 4), (6, 6), (0, 0)))
    expected = richardson_lucy(observed, ndimage.gaussian_filter(point, (1, 1.5, 0), mode="constant"), 10)
    np.save(ivcuda.folder / "psf.npy", bell((17, 17)))
    for blur, wanted in (
        ("sigma 3 4 9  units WORLD", expected),
        ('psf SoCudaFile { filename "psf.npy" }', richardson_lucy(observed, bell((17, 17, 1)), 10)),
    ):
        assert_close(ivcuda.read(ivcuda.scene(f"DEF data SoCudaDeconvolve {{ {blur}  input {source} }}")), wanted)


@pytest.mark.parametrize("psf", [bell((5, 5)), bell((19, 19)), bell((19, 19)) * np.arange(1, 20)])
def test_holes_zeros_and_outliers_stay_where_they_are(compute, ivcuda, psf):
    flat = np.full((60, 140), 50, "float32")
    flat[20:30, 25:31], flat[5, 5] = np.nan, np.inf
    assert_close(compute("Deconvolve", input=flat, psf=psf), np.where(np.isfinite(flat), 50, np.nan), 1e-4)

    half = specimen((60, 140))
    half[:, 70:] = 0
    half[30, 100] = -3
    result = compute("Deconvolve", "iterations 2", input=half, psf=psf)
    assert "negative samples, such as -3" in ivcuda.messages
    assert not result[:, 70:].any()
    assert result.min() == 0
    half[30, 139] = 1e20
    assert_close(compute("Deconvolve", "iterations 2", input=half, psf=psf)[:, :70], result[:, :70])


@pytest.mark.parametrize(("weight", "cause"), [(0, "no weight above 0"), (np.nan, "NaN or infinite")])
def test_a_useless_psf_is_refused(compute, weight, cause):
    with pytest.raises(AssertionError, match=cause):
        compute("Deconvolve", input=specimen((9, 9)), psf=np.full((3, 3), weight, float))


def non_local_means(values, strength):
    patch, search = (1, 3) if values.ndim == 3 else (2, 6)
    padded = np.pad(values.astype(float), patch + search, "symmetric")
    inner = (slice(patch + search, -patch - search),) * values.ndim
    sums = weights = 0
    for offset in itertools.product(range(-search, search + 1), repeat=values.ndim):
        other = np.roll(padded, offset, range(values.ndim))
        weight = np.exp(-ndimage.uniform_filter((other - padded) ** 2, 2 * patch + 1)[inner] / strength**2)
        sums, weights = sums + weight * other[inner], weights + weight
    return sums / weights


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
@pytest.mark.parametrize("shape", [(11, 19, 35), (2, 3, 5), (45, 70), (45, 1, 33)])
def test_denoising(compute, shape, dtype):
    values = specimen(shape, dtype)
    result = compute("Denoise", "strength 6", input=values).squeeze()
    assert_close(result, non_local_means(values.squeeze(), 6), 1e-5)
    result = compute("Denoise", "strength 6  method TOTAL_VARIATION", input=values).squeeze()
    assert_close(result, restoration.denoise_tv_chambolle(values.squeeze().astype(float), 6, eps=0, max_num_iter=20))


@pytest.mark.parametrize("method", ["NON_LOCAL_MEANS", "TOTAL_VARIATION"])
def test_the_strength_follows_the_noise_of_each_component(compute, ivcuda, method):
    clean = np.repeat(data.camera()[::2, ::2, None], 2, 2) * np.float32([1, 1e-6])
    clean[:, :100] = 0
    noisy = clean + (clean > 0) * np.random.default_rng(3).normal(size=clean.shape) * [25, 25e-6]
    noisy[50:60, 150:160] = np.nan
    np.save(ivcuda.folder / "a.npy", noisy.astype("float32"))
    result = compute("Denoise", f'method {method}  input SoCudaFile {{ filename "a.npy"  components 2 }}')
    assert ivcuda.facts["strength"][1] == pytest.approx(ivcuda.facts["strength"][0] * 1e-6, rel=0.1)
    np.testing.assert_array_equal(np.isnan(result), np.isnan(noisy))
    assert (np.nanstd(result - clean, (0, 1)) < 0.55 * np.nanstd(noisy - clean, (0, 1))).all()


@pytest.mark.parametrize("method", ["NON_LOCAL_MEANS", "TOTAL_VARIATION"])
def test_what_has_no_noise_is_left_alone(compute, ivcuda, method):
    ball = (((np.indices((30, 30, 30)) - 14.5) ** 2).sum(0) < 100) * np.float32(7)
    np.testing.assert_array_equal(compute("Denoise", f"method {method}", input=ball), ball)
    assert "found no noise" in ivcuda.messages
    lines = (np.indices((99, 99)).sum(0) % 16 == 0) * np.float32(100)
    np.testing.assert_array_equal(compute("Denoise", f"method {method}", input=lines), lines)


def test_scattered_holes_do_not_stop_non_local_means(compute):
    random = np.random.default_rng(4)
    noisy = np.where(random.random((20, 20, 20)) < 0.05, np.nan, random.normal(100, 10, (20, 20, 20))).astype("f4")
    result = compute("Denoise", "strength 10", input=noisy)
    np.testing.assert_array_equal(np.isnan(result), np.isnan(noisy))
    assert np.nanstd(result) < 2


def test_a_psf_off_its_middle_gets_a_notice(compute, ivcuda):
    compute("Deconvolve", input=specimen((30, 30)), psf=bell((8, 8)))
    assert ivcuda.messages == ""
    compute("Deconvolve", input=specimen((30, 30)), psf=np.pad(bell((7, 7)), ((0, 0), (6, 0))))
    assert "peak is 3 0 0 samples" in ivcuda.messages
