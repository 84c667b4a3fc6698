import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import inventor_cuda as ic
from inventor_cuda import nodes


@pytest.fixture
def small_budget():
    ic.set_memory_limit(8 << 20)
    yield
    ic.set_memory_limit(0)


def test_an_array_larger_than_the_budget_comes_to_numpy(small_budget):
    smooth = nodes.SoCudaGaussian(input=nodes.SoCudaNoise(dimensions=(200, 200, 100)))
    with pytest.raises(ic.Error, match="in the budget of 8 MiB"):
        smooth.__dlpack__()
    tiled = smooth.numpy()
    ic.set_memory_limit(0)
    smooth.__dlpack__()
    assert np.array_equal(tiled, smooth.numpy())


def test_another_thread_runs_during_long_work_and_ctrl_c_stops_it(small_budget):
    noise = nodes.SoCudaNoise(dimensions=(20000, 20000, 20000))
    median = nodes.SoCudaMedian(input=noise)
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        median.statistics()
    signal.signal(signal.SIGINT, former)
    noise.dimensions = (5, 4, 3)
    assert median.statistics().valid_count == 60


def test_python_ends_while_a_daemon_thread_computes():
    code = """
import threading, time, inventor_cuda as ic
ic.set_memory_limit(8 << 20)
endless = ic.nodes.SoCudaMedian(input=ic.nodes.SoCudaNoise(dimensions=20000))
for _ in range(2):
    threading.Thread(target=lambda: endless.statistics(), daemon=True).start()
time.sleep(0.5)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
