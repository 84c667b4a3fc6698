"""The FFT filter beside SciPy's DCT and FFT, at every small side and on every device."""

import numpy as np
import pytest
from scipy import fft

CUTOFF = 0.125
every_boundary = pytest.mark.parametrize("boundary", ["REFLECT", "WRAP"])


def filtered(values, boundary):
    is_mirrored = boundary == "REFLECT"
    frequencies = np.ix_(*(np.arange(n) / (2 * n) if is_mirrored else fft.fftfreq(n) for n in values.shape))
    gain = 1 / (1 + sum(f * f for f in frequencies) / CUTOFF**2)
    return fft.idctn(fft.dctn(values) * gain) if is_mirrored else fft.ifftn(fft.fftn(values) * gain).real


def check(ivcuda, shapes, boundary):
    """The gain is far from 0 at every frequency, so that no bin can be wrong unseen."""
    random = np.random.default_rng(len(shapes))
    arrays = [random.normal(size=shape).astype(np.float32) for shape in shapes]
    fields = f"profile BUTTERWORTH order 1 cutoff {CUTOFF} boundary {boundary}"
    text, saves = "", []
    for index, values in enumerate(arrays):
        np.save(ivcuda.folder / f"in{index}.npy", values)
        source = f'SoCudaFile {{ filename "in{index}.npy" components 1 }}'
        text += f"DEF n{index} SoCudaFftFilter {{ {fields} input {source} }}\n"
        saves += ["--save", f"n{index}=out{index}.npy"]
    assert ivcuda.call("run", ivcuda.scene(text), *saves) == 0, ivcuda.messages
    for index, values in enumerate(arrays):
        result = np.load(ivcuda.folder / f"out{index}.npy").reshape(values.shape)
        expected = filtered(values.astype(float), boundary)
        np.testing.assert_allclose(result, expected, rtol=0, atol=2e-6, err_msg=str(values.shape))


@every_boundary
@pytest.mark.parametrize("first", range(1, 31))
def test_every_side(ivcuda, device, boundary, first):
    ivcuda.device = device
    check(ivcuda, [(side, side) for side in range(first, 301, 30)], boundary)


@every_boundary
@pytest.mark.parametrize("seed", range(8))
def test_random_triples(ivcuda, device, boundary, seed):
    ivcuda.device = device
    check(ivcuda, [tuple(sides) for sides in np.random.default_rng(seed).integers(1, 160, (3, 3))], boundary)
