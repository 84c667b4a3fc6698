import os
import signal
import threading
import time

import numpy as np
import pytest

import inventor_cuda as ic
from inventor_cuda import nodes

da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")


def mask_of(scan, **fields):
    return nodes.SoCudaThreshold(input=nodes.SoCudaGaussian(input=nodes.SoCudaMedian(input=scan), sigma=1.5), **fields)


@pytest.fixture
def scan(noise):
    z, y, x = np.mgrid[:40, :50, :60]
    return (1000 * (np.sin(x / 5) * np.sin(y / 6) > z / 50) + 200 * noise(x.shape, np.float32)).astype(np.int16)


@pytest.fixture(scope="module")
def client():
    with distributed.Client(n_workers=3, threads_per_worker=1, dashboard_address=None, memory_limit=0) as started:
        yield started


@pytest.fixture
def threads():
    with pytest.importorskip("dask").config.set(scheduler="threads"):
        yield


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("source", ["file", "numpy", "persisted"])
def test_a_cluster_finds_the_single_processs_result(source, scan, client, tmp_path):
    np.save(tmp_path / "scan.npy", scan)
    given = {
        "file": lambda: nodes.SoCudaFile(filename=tmp_path / "scan.npy"),
        "numpy": lambda: scan,
        "persisted": lambda: da.from_array(scan, chunks=(13, 50, 22)).persist(),
    }[source]()
    before = client.run(ic.counters)
    evaluations = ic.counters().evaluations
    result = mask_of(given).to_dask(chunks=(16, 20, 32)).compute()
    # Describing an array in memory counts too.
    assert source == "numpy" or ic.counters().evaluations == evaluations
    assert sum(now.evaluations > before[worker].evaluations for worker, now in client.run(ic.counters).items()) > 1
    assert 0.1 < result.mean() < 0.9
    np.testing.assert_array_equal(result, mask_of(scan).numpy(), strict=True)


@pytest.mark.parametrize("method", ["OTSU", "TRIANGLE", "LI"])
@pytest.mark.parametrize("kind", ["int16", "holes", "flat", "nan"])
def test_an_automatic_threshold_is_that_of_the_whole(method, kind, scan, threads):
    array = {"int16": scan, "holes": np.where(scan < 0, np.nan, scan), "flat": 0 * scan, "nan": np.nan * scan}[kind]
    lazy = nodes.SoCudaThreshold(input=da.from_array(array, chunks=17), method=method, below=True)
    np.testing.assert_array_equal(
        lazy.to_dask(chunks=25), nodes.SoCudaThreshold(input=array, method=method, below=True)
    )


def statistics_drive(scan):
    node = nodes.SoCudaConvert(input=scan, type="FLOAT")
    node.connect("scale", nodes.SoCudaStatistics(input=scan), "stddev")
    return node


GRAPHS = {
    "wrap": lambda scan: nodes.SoCudaGaussian(input=scan, sigma=2, boundary="WRAP"),
    "vectors": lambda scan: nodes.SoCudaGradient(input=scan),
    "projection": lambda scan: nodes.SoCudaReduce(input=scan, operation="MAX", axis="Z"),
    "resampled": lambda scan: nodes.SoCudaResample(input=scan, spacing=(0.7, 1.3, 2)),
    "denoised": lambda scan: nodes.SoCudaDenoise(input=scan, method="TOTAL_VARIATION", iterations=3),
    "scaled": lambda scan: nodes.SoCudaCalculator(
        a=scan, b=nodes.SoCudaReduce(input=scan, operation="MAX"), expression="a / b"
    ),
    "engine": statistics_drive,
    "nested": lambda scan: nodes.SoCudaThreshold(input=nodes.SoCudaGaussian(input=mask_of(scan))),
    "crop": lambda scan: nodes.SoCudaExtract(input=mask_of(scan), origin=9, size=(30, 25, 1)),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_boxes_never_show(name, scan, threads):
    lazy = GRAPHS[name](da.from_array(scan, chunks=(11, 12, 13))).to_dask(chunks=21)
    assert lazy.npartitions > 1
    np.testing.assert_array_equal(lazy.compute(), GRAPHS[name](scan).numpy(), strict=True)


def test_the_array_is_that_of_the_node_as_it_was(scan, threads):
    smooth = nodes.SoCudaGaussian(input=scan)
    expected, lazy = smooth.numpy(), smooth.to_dask(chunks=30)
    smooth.sigma = 5
    np.testing.assert_array_equal(lazy, expected)


def test_a_node_reads_an_array_of_our_own_tasks(scan, threads):
    doubled = 2 * mask_of(scan).to_dask(chunks=30)
    np.testing.assert_array_equal(
        nodes.SoCudaMedian(input=doubled), 2 * nodes.SoCudaMedian(input=mask_of(scan)).numpy()
    )


@pytest.mark.parametrize("kind", ["Label", "Distance", "FftFilter"])
def test_what_needs_the_whole_is_refused_by_name_or_is_one_task(kind, scan, threads):
    def graph(array):
        return nodes.SoCudaMedian(input=getattr(nodes, "SoCuda" + kind)(input=mask_of(array), def_name="culprit"))

    node = graph(da.from_array(scan, chunks=20))
    for chunks in ("auto", 20):
        with pytest.raises(ValueError, match=f"SoCuda{kind}.*culprit.*needs the whole array"):
            node.to_dask(chunks)
    np.testing.assert_array_equal(node.to_dask(chunks=-1), graph(scan))


def test_lines_are_not_cut(scan, threads):
    node = nodes.SoCudaSeismic(input=scan)
    with pytest.raises(ValueError, match="whole lines along x"):
        node.to_dask(chunks=20)
    lazy = node.to_dask(chunks="40 KiB")
    assert lazy.numblocks[2] == 1 < lazy.npartitions
    np.testing.assert_allclose(lazy, node, atol=1e-2)


def test_a_failure_in_a_task_names_its_cause(scan, client, tmp_path):
    np.save(tmp_path / "scan.npy", scan)
    lazy = mask_of(nodes.SoCudaFile(filename=tmp_path / "scan.npy")).to_dask(chunks=20)
    (tmp_path / "scan.npy").unlink()
    with pytest.raises(ic.Error, match=r"scan\.npy"):
        lazy.compute()


@pytest.mark.parametrize("dimensions", [(9, 8, 7), (300, 130, 140), (4200, 1100, 1)])
def test_workers_write_the_store_that_one_process_does(dimensions, client, tmp_path):
    node = nodes.SoCudaConvert(input=nodes.SoCudaNoise(dimensions=dimensions), type="UINT8", scale=3)
    node.save(tmp_path / "one.ome.zarr")
    node.to_zarr(tmp_path / "many.ome.zarr", chunks=100)
    assert files_in(tmp_path / "many.ome.zarr") == files_in(tmp_path / "one.ome.zarr")
    assert len(list(tmp_path.iterdir())) == 2


def test_a_failed_write_leaves_the_old_store(client, tmp_path):
    ic.from_array(np.ones((5, 6))).save(tmp_path / "a.zarr")
    before = files_in(tmp_path)
    with pytest.raises(ic.Error, match="reads"):
        nodes.SoCudaMedian(input=nodes.SoCudaFile(filename=tmp_path / "a.zarr")).to_zarr(tmp_path / "a.zarr")
    damaged = da.ones((4200, 1100), chunks=-1).map_blocks(lambda block: block[9999], dtype=float, meta=np.ones((0, 0)))
    with pytest.raises(IndexError):
        ic.from_array(damaged).to_zarr(tmp_path / "a.zarr")
    assert files_in(tmp_path) == before


@pytest.mark.filterwarnings("ignore:Sending large graph")
def test_a_worker_that_is_killed_halfway_loses_nothing(client, tmp_path):
    def slowly(block):
        time.sleep(0.05)
        return block

    array = np.random.default_rng(1).integers(0, 200, (130, 260, 520), np.uint8)
    killed = []

    def kill_once_a_chunk_is_there():
        while not killed and not (tmp_path / "many.zarr").exists():
            if any(tmp_path.glob(".*/0/c/*")):
                os.kill(victim, signal.SIGKILL)
                killed.append(victim)
            time.sleep(0.005)

    victim = next(iter(client.run(os.getpid).values()))
    threading.Thread(target=kill_once_a_chunk_is_there, daemon=True).start()
    lazy = da.from_array(array, chunks=128).map_blocks(slowly)
    nodes.SoCudaThreshold(input=lazy).to_zarr(tmp_path / "many.zarr", chunks=128)
    assert killed
    nodes.SoCudaThreshold(input=array).save(tmp_path / "one.zarr")
    assert files_in(tmp_path / "many.zarr") == files_in(tmp_path / "one.zarr")


def test_a_table_of_regions_is_refused(scan):
    with pytest.raises(ValueError, match=r"SoCudaRegions.*table\(\)"):
        nodes.SoCudaRegions(labels=nodes.SoCudaLabel(input=mask_of(scan))).to_dask(-1)


def test_a_node_reads_what_the_cluster_has_kept(scan, client):
    kept = nodes.SoCudaGaussian(input=scan).to_dask(20).persist()
    np.testing.assert_array_equal(nodes.SoCudaThreshold(input=kept), nodes.SoCudaThreshold(input=kept.compute()))


def test_a_node_reads_an_array_whose_tasks_use_nodes(scan, threads):
    lazy = da.from_array(scan, chunks=20).map_blocks(lambda block: ic.from_array(block).numpy(), meta=scan)
    np.testing.assert_array_equal(ic.from_array(lazy), scan)


def test_masked_samples_of_a_dask_array_are_nan(scan, threads):
    node = ic.from_array(da.ma.masked_less(da.from_array(scan.astype(float), chunks=20), 0))
    for result in (node, node.to_dask(20), node.to_dask(27)):
        np.testing.assert_array_equal(result, np.where(scan < 0, np.nan, scan))


def test_workers_trust_only_what_the_caller_does(threads):
    kernel, text = nodes.SoCudaKernel(In=np.ones(9), source="out = 2 * In;").trust(), nodes.Info(string="out = In;")
    assert kernel.to_dask(-1).sum().compute() == 18
    kernel.connect("source", text, "string")
    for use in (lambda: kernel.to_dask(-1).compute(), kernel.numpy):
        with pytest.raises(ic.Error, match="trust"):
            use()
