"""NumPy, PyTorch and Ferry share memory through DLPack."""

import gc
import weakref

import jpype
import numpy
import torch
from bridge import DTYPES, DataType, assert_holds, assert_same, noise, refused, to_ferry
from ferry_dlpack import Exported, adopt

Access = jpype.JClass("dev.ferry.Access")
Ferry = jpype.JClass("dev.ferry.Ferry")
Long = jpype.JClass("java.lang.Long")


class Unversioned:
    """A library from before DLPack 1.0, in front of `source`."""

    def __init__(self, source):
        self.source = source

    def __dlpack__(self, stream=None):
        return self.source.__dlpack__()

    def __dlpack_device__(self):
        return self.source.__dlpack_device__()


def _address(stream, array):
    with stream.lend(array, Access.READ_ONLY) as loan:
        return int(loan.memory(array, Long)) + loan.byteOffset(array)


def _as_numpy(tensor):
    return tensor.numpy() if isinstance(tensor, torch.Tensor) else tensor


def _is_lent(array):
    try:
        array.get(0)
        return False
    except jpype.JClass("java.lang.IllegalStateException"):
        return True


def test_both_take_every_type_in_both_structs_with_no_copy(device, stream):
    for dtype in DTYPES:
        a = noise(dtype, 4, 6)
        with device.copyOf(to_ferry(a)) as array:
            view = array.slice(1, 1, 6, 2).transpose()
            address = _address(stream, view)
            for library in numpy, torch:
                for source in Exported(stream, view), Unversioned(Exported(stream, view)):
                    shared = _as_numpy(library.from_dlpack(source))
                    assert_same(shared, a[:, 1::2].T)
                    assert shared.ctypes.data == address
                    del shared


def test_ferry_takes_every_type_in_both_structs_with_no_copy(device, stream):
    for dtype in DTYPES:
        a = noise(dtype, 4, 6)[:, 1::2].T
        for tensor in a, torch.from_numpy(a):
            for source in tensor, Unversioned(tensor):
                with adopt(device, source) as array:
                    assert_holds(stream, array, a)
                    assert _address(stream, array) == a.ctypes.data
                device.synchronize()


def test_odd_shapes_and_bfloat16_go_both_ways(device, stream):
    for a in noise("f4"), noise("f4", 0), noise("f4", 3, 0), noise("f4", 5)[None, :, None]:
        for library, tensor in (numpy, a), (torch, torch.from_numpy(a)):
            with adopt(device, tensor) as array:
                assert_holds(stream, array, a)
                assert_same(_as_numpy(library.from_dlpack(Exported(stream, array))), a)
            device.synchronize()
    weights = torch.arange(6).bfloat16() / 7
    with adopt(device, weights) as array, device.copyOf(array) as copy:
        assert array.type() == DataType.BFLOAT16
        assert torch.equal(torch.from_dlpack(Exported(stream, copy)), weights)


def test_each_sees_the_others_writes(device, stream):
    for library in numpy, torch:
        theirs = library.zeros(6, dtype=library.float64)
        with adopt(device, theirs[1::2]) as array:
            stream.fill(array, 2.5)
            stream.synchronize()
        assert theirs.tolist() == [0, 2.5] * 3
        with device.allocate(DataType.FLOAT64, 3) as array:
            stream.fill(array, 1.0)
            shared = library.from_dlpack(Exported(stream, array))
            shared[1] += 4
            assert _is_lent(array)
            del shared
            assert list(array.toDoubleArray()) == [1, 5, 1]


def test_read_only_holds_both_ways(device, stream):
    a = noise("int32", 3)
    a.flags.writeable = False
    with adopt(device, a) as array:
        assert array.access() == Access.READ_ONLY
        assert not numpy.from_dlpack(Exported(stream, array)).flags.writeable
        with refused("unversioned"):
            numpy.from_dlpack(Unversioned(Exported(stream, array)))


def test_python_calls_the_deleter_after_the_device_has_closed(device, stream):
    a = noise("int64", 1 << 18)
    for library in numpy, torch:
        with Ferry.open() as other, other.copyOf(to_ferry(a)) as array:
            shared = library.from_dlpack(Exported(other.defaultStream(), array))
        jpype.JClass("java.lang.System").gc()
        with device.copyOf(to_ferry(a + 1)):
            assert_same(_as_numpy(shared), a)
        del shared


def test_ferry_holds_a_tensor_until_its_array_closes(device, stream):
    for wrap in numpy.asarray, torch.from_numpy:
        a = noise("int32", 5).copy()
        alive = weakref.ref(a)
        with Ferry.open() as other, adopt(other, wrap(a)) as array:
            del a
            gc.collect()
            assert_holds(other.defaultStream(), array, alive())
        assert alive() is None


def test_a_tensor_that_nobody_takes_is_given_back(device, stream):
    with device.allocate(DataType.BFLOAT16, 3) as array:
        source = Exported(stream, array)
        with refused("dtype"):
            numpy.from_dlpack(source)
        assert _is_lent(array)
        del source
        gc.collect()
        assert not _is_lent(array)


def test_strides_that_ferry_lacks_are_refused(device, stream):
    a = numpy.arange(6)
    alive = weakref.ref(a)
    with refused("runs backwards"):
        adopt(device, a[::-1])
    with refused("stride"):
        adopt(device, torch.zeros(3).expand(2, 3))
    with refused("overlap"):
        adopt(device, numpy.lib.stride_tricks.sliding_window_view(a, 3))
    del a
    gc.collect()
    assert alive() is None
