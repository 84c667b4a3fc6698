import gc

import numpy as np
import pytest

import inventor_cuda as ic
from inventor_cuda import nodes

pytestmark = pytest.mark.skipif(ic.default_device().cuda_index < 0, reason="there is no GPU")
CYCLES_OF_A_WHILE = 200_000_000


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


def test_a_tensor_is_filtered_and_drawn_changed_and_drawn_again_on_the_device(torch):
    tensor = torch.zeros((128, 128, 128), device="cuda")
    source = ic.from_array(tensor)
    assert torch.from_dlpack(source).data_ptr() == tensor.data_ptr()
    colors = nodes.SoCudaColorMap(range=(0, 1), colors=[(1, 0, 0), (0, 1, 0)], opacity=1)
    volume = nodes.SoCudaVolume(input=nodes.SoCudaFftFilter(input=source, cutoff=0.1), colorMap=colors, mode="MAXIMUM")
    before = ic.counters()
    renderer = ic.Renderer(volume, (64, 64))
    assert renderer.render()[32, 32].tolist() == [255, 0, 0]
    tensor += 1
    source.touch()
    assert renderer.render()[32, 32].tolist() == [0, 255, 0]
    after = ic.counters()
    assert after.bytes_to_host - before.bytes_to_host < 1024
    assert after.hand_overs > before.hand_overs
    assert after.staged_hand_overs == before.staged_hand_overs


def test_cupy_and_pytorch_get_our_pointer_and_keep_their_values(torch, cupy):
    doubled = nodes.SoCudaConvert(input=cupy.arange(1000, dtype="f4"), scale=2)
    first = cupy.from_dlpack(doubled)
    assert first.data.ptr == cupy.from_dlpack(doubled).data.ptr == torch.from_dlpack(doubled).data_ptr()
    doubled.scale = 3
    second = cupy.from_dlpack(doubled)
    del doubled
    gc.collect()
    nodes.SoCudaMemset(dimensions=(1000, 1, 1)).numpy()
    assert (first[999], second[999]) == (1998, 2997)


def test_we_wait_for_the_writers_stream(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.zeros(1000, device="cuda")
        total = nodes.SoCudaReduce(input=tensor)
        for step in (1, 2, 3):
            torch.cuda._sleep(CYCLES_OF_A_WHILE)
            tensor.fill_(step)
            total.input.touch()
            assert total.numpy() == 1000 * step


def test_the_readers_stream_waits_for_us(torch):
    state = nodes.SoCudaState()
    step = nodes.SoCudaCalculator(a=state, expression="a + 1")
    loop = nodes.SoCudaIterate(initial=nodes.SoCudaMemset(dimensions=(8192, 8192, 1)), state=state, next=step)
    with torch.cuda.stream(torch.cuda.Stream()):
        for steps in (1, 300, 600):
            loop.steps = steps
            assert torch.from_dlpack(loop).min().item() == steps


def test_memory_is_not_reused_while_a_reader_still_has_work_queued(torch):
    fill = nodes.SoCudaMemset(dimensions=(1000, 1, 1))
    with torch.cuda.stream(torch.cuda.Stream()):
        for value in (1, 2, 3):
            fill.value = value
            tensor = torch.from_dlpack(fill)
            torch.cuda._sleep(CYCLES_OF_A_WHILE)
            total = tensor.sum()
            del tensor
            fill.value = 0
            fill.numpy()
            assert total.item() == 1000 * value


def test_other_layouts_are_copied_on_the_device(torch, cupy):
    expected = np.arange(30).reshape(5, 6).T
    for array in (torch.arange(30, device="cuda").reshape(5, 6).T, cupy.arange(30.0).reshape(5, 6).T):
        with pytest.raises((TypeError, ValueError), match="copy=False"):
            ic.from_array(array, copy=False)
        node = ic.from_array(array)
        assert isinstance(node, nodes.SoCudaBufferObject)
        np.testing.assert_array_equal(node, expected)
        array += 1
        node.touch()
        np.testing.assert_array_equal(node, expected + 1)


def test_a_batch_of_halves_is_taken_by_its_axes_and_follows_its_stream(torch):
    batch = torch.zeros((1, 2, 5, 6, 7), device="cuda", dtype=torch.bfloat16)
    node = nodes.SoCudaConvert(input=ic.from_array(batch, axes="BCZYX"))
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(CYCLES_OF_A_WHILE)
        batch[:, 1] = 3
        node.touch()
    np.testing.assert_array_equal(node, np.broadcast_to([0, 3], (5, 6, 7, 2)))


def test_tensors_on_the_host_and_with_gradients(torch):
    for tensor in (torch.ones(3), torch.ones(3).pin_memory(), torch.ones(3, device="cuda", requires_grad=True)):
        assert ic.from_array(tensor).statistics().sum == 3


def test_a_tensor_stays_on_its_gpu_when_the_default_is_the_cpu(torch):
    early = ic.from_array(torch.ones(3, device="cuda"))
    ic.set_device("cpu")
    try:
        for source in (early, torch.ones(3, device="cuda")):
            doubled = nodes.SoCudaConvert(input=source, scale=2)
            assert torch.from_dlpack(doubled).is_cuda
            assert doubled.statistics().sum == 6
    finally:
        ic.set_device("cuda")


def test_a_copy_stays_on_the_device_and_is_the_readers_own(torch):
    node = nodes.SoCudaMemset(dimensions=(5, 2, 1), value=3)
    before = ic.counters().bytes_to_host
    copy = torch.from_dlpack(node.__dlpack__(copy=True))
    assert ic.counters().bytes_to_host == before
    copy += 1
    assert copy.is_cuda
    assert copy.tolist() == [[4] * 5] * 2
    for later in (node.__dlpack__(copy=True), nodes.SoCudaExtract(input=node), node):
        assert torch.from_dlpack(later).tolist() == [[3] * 5] * 2
