"""The nodes give what the NumPy and SciPy functions give that the manual names."""

import numpy as np
import pytest
from scipy import ndimage, signal

MODES = {"REFLECT": "reflect", "NEAREST": "nearest", "WRAP": "wrap", "ZERO": "constant"}
REAL_TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"]
every_boundary = pytest.mark.parametrize("boundary", MODES)
every_type = pytest.mark.parametrize("dtype", REAL_TYPES)


def assert_close(result, expected):
    error = 1e-12 if result.dtype in (np.float64, np.complex128) else 3e-6
    np.testing.assert_allclose(result, expected, rtol=0, atol=error * np.abs(expected).max())


@every_boundary
@every_type
def test_gaussian(compute, noise, boundary, dtype):
    values = noise((3, 20, 31), dtype)
    expected = ndimage.gaussian_filter(values.astype(float), (2.5, 0.75, 1.5), mode=MODES[boundary])
    assert_close(compute("Gaussian", f"sigma 1.5 0.75 2.5 boundary {boundary}", input=values), expected)


@every_boundary
@pytest.mark.parametrize("shape", [(3, 3, 3), (2, 4, 6), (1, 1, 8), (7, 9, 10)])
def test_convolution(compute, noise, boundary, shape):
    values, kernel = noise((9, 20, 31), "float32"), noise(shape, "float32")
    expected = ndimage.convolve(values.astype(float), kernel, mode=MODES[boundary])
    assert_close(compute("Convolution", f"boundary {boundary}", input=values, kernel=kernel), expected)


@every_boundary
@every_type
@pytest.mark.parametrize("size", [(3, 3, 3), (2, 4, 5)])
def test_median(compute, noise, boundary, dtype, size):
    values = noise((5, 9, 11), dtype)
    result = compute("Median", f"size {size[2]} {size[1]} {size[0]} boundary {boundary}", input=values)
    np.testing.assert_array_equal(result, ndimage.median_filter(values, size, mode=MODES[boundary]), strict=True)


@every_type
@pytest.mark.parametrize("limits", [None, (-1, 100)])
def test_histogram(compute, noise, dtype, limits):
    values = noise((50_000,), dtype)
    fields = "bins 303" + (f" range {limits[0]} {limits[1]}" if limits else "")
    np.testing.assert_array_equal(compute("Histogram", fields, input=values), np.histogram(values, 303, limits)[0])


@every_type
def test_gradient(compute, noise, dtype):
    values = noise((5, 9, 11), dtype)
    assert_close(compute("Gradient", input=values), np.stack(np.gradient(values.astype(float))[::-1], -1))


@pytest.mark.parametrize("axis", "XYZ")
def test_seismic(compute, noise, axis):
    values, along = noise((6, 9, 20), "float64"), "ZYX".index(axis)
    analytic = signal.hilbert(values, axis=along)
    phase = np.angle(analytic)
    frequency = np.gradient(np.unwrap(phase, axis=along), axis=along) / (2 * np.pi)
    for name, expected in {
        "HILBERT": analytic.imag,
        "ENVELOPE": abs(analytic),
        "PHASE": phase,
        "FREQUENCY": frequency,
    }.items():
        assert_close(compute("Seismic", f"axis {axis} attribute {name}", input=values), expected)


@every_boundary
def test_sample_is_linear_interpolation(compute, noise, boundary):
    values = noise((9, 11), "float64")
    y, x = np.indices(values.shape)
    mode = {"WRAP": "grid-wrap", "ZERO": "grid-constant"}.get(boundary, MODES[boundary])
    expected = ndimage.map_coordinates(values, [1.4 * y - 2, x + 0.3 * y - 1], order=1, mode=mode)
    fields = f'boundary {boundary} expression "sample(a, x + 0.3 * y - 1, 1.4 * y - 2)"'
    assert_close(compute("Calculator", fields, a=values), expected)


def test_calculator_broadcasts_and_takes_complex_numbers(compute, noise):
    a, b = noise((5, 9, 11), "complex128"), noise((5, 1, 11), "float64")
    expected = np.exp(2j * np.pi * np.fft.fftfreq(11)) * np.sqrt(a) / (a.conj() - b)
    assert_close(compute("Calculator", 'expression "exp(2i * pi * fx) * sqrt(a) / (conj(a) - b)"', a=a, b=b), expected)
