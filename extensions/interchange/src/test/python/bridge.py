"""Takes arrays between NumPy and Ferry by plain copies, which share no code with the extension."""

import contextlib
import math

import jpype
import numpy

DataType = jpype.JClass("dev.ferry.DataType")
HostArray = jpype.JClass("dev.ferry.HostArray")
MemorySegment = jpype.JClass("java.lang.foreign.MemorySegment")

DTYPES = (
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 "
    "float16 float32 float64 complex64 complex128"
).split()


def noise(dtype, *shape):
    dtype = numpy.dtype(dtype)
    data = numpy.random.default_rng(shape).bytes(math.prod(shape) * dtype.itemsize)
    if dtype == bool:
        data = bytes(byte & 1 for byte in data)
    return numpy.frombuffer(bytearray(data), dtype).reshape(shape)


def _host(data, data_type, shape):
    extents = jpype.JArray(jpype.JLong)(shape)
    return HostArray.of(data_type, MemorySegment.ofArray(data)).reshape(extents)


def to_ferry(a, data_type=None):
    data = jpype.JArray(jpype.JByte)(a.tobytes())
    return _host(data, data_type or getattr(DataType, a.dtype.name.upper()), a.shape)


def assert_holds(stream, array, a, type_name=None):
    """Compares the type, the shape and every bit of a Ferry array with NumPy's."""
    assert str(array.type()) == (type_name or a.dtype.name.upper()), (array.type(), a.dtype)
    assert tuple(array.extents()) == a.shape, (tuple(array.extents()), a.shape)
    data = jpype.JArray(jpype.JByte)(a.nbytes)
    stream.copy(array, _host(data, array.type(), a.shape))
    native = a if a.dtype.isnative else a.byteswap()
    assert bytes(data) == native.tobytes(), a.dtype


def assert_same(a, b):
    assert (a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes()), (a, b)


@contextlib.contextmanager
def refused(words):
    try:
        yield
    except Exception as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"Nothing was refused for '{words}'")
