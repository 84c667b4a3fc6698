"""The program that reads HDF5, as a host that lives on sees it."""

import os
import re
import signal
import threading
from contextlib import suppress
from pathlib import Path

import pytest

import inventor_cuda as ic
from inventor_cuda import nodes


def assert_no_child():
    """Not even one that has ended, and waits to be asked for its status."""
    for state in Path("/proc").glob("[0-9]*/stat"):
        with suppress(FileNotFoundError, ProcessLookupError):
            assert not re.search(rf"\(read-hdf5\) . {os.getpid()} ", state.read_text(errors="replace"))


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN])
def test_the_package_finds_it(tmp_path, monkeypatch, handler):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cut.h5").write_bytes(b"\x89HDF\r\n\x1a\n")
    former = signal.signal(signal.SIGCHLD, handler)
    with pytest.raises(ic.Error, match=r"cut\.h5.*the HDF5 data is damaged"):
        nodes.SoCudaFile(filename="cut.h5").numpy()
    signal.signal(signal.SIGCHLD, former)
    assert_no_child()


def test_ctrl_c_stops_it(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "slow.h5", "w") as file:
        file.create_dataset("values", (400,) * 3, "u1", chunks=(1, 1, 1))
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        nodes.SoCudaFile(filename=str(tmp_path / "slow.h5")).numpy()
    signal.signal(signal.SIGINT, former)
    assert_no_child()
