"""Python's DLPack protocol for Ferry's arrays, in a JVM that JPype has started."""

import ctypes

import jpype
import jpype.config

# A capsule keeps a pointer to its name, so these live as long as the module.
_VERSIONED, _UNVERSIONED = b"dltensor_versioned", b"dltensor"
_USED = {_VERSIONED: b"used_dltensor_versioned", _UNVERSIONED: b"used_dltensor"}
_DEVICE_TYPES = {"cpu": 1, "cuda": 2, "opencl": 4}

# Python may drop a tensor after JPype's exit hook has run, and its deleter needs the JVM.
jpype.config.destroy_jvm = False


def _capsules(function, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)(("PyCapsule_" + function, ctypes.pythonapi))


_new = _capsules("New", ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
_name = _capsules("GetName", ctypes.c_char_p, ctypes.py_object)
_pointer = _capsules("GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
_rename = _capsules("SetName", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)


def _dlpack():
    return jpype.JClass("dev.ferry.interchange.DlPack")


def _segment(capsule):
    address = _pointer(capsule, _name(capsule))
    return jpype.JClass("java.lang.foreign.MemorySegment").ofAddress(address)


def adopt(device, tensor):
    """Returns a DeviceArray of the memory of `tensor`, whose own work must have finished."""
    try:
        capsule = tensor.__dlpack__(max_version=(1, 0))
    except TypeError:  # A producer from before DLPack 1.0 does not know the keyword.
        capsule = tensor.__dlpack__()
    name = _name(capsule)
    take = _dlpack().adopt if name == _VERSIONED else _dlpack().adoptUnversioned
    array = take(device, _segment(capsule))
    _rename(capsule, _USED[name])
    return array


class Exported:
    """A DeviceArray as `torch.from_dlpack` and `numpy.from_dlpack` take it."""

    def __init__(self, stream, array):
        self._capsules = []
        self._stream, self._array = stream, array

    def __dlpack_device__(self):
        info = self._array.device().info()
        backend = str(info.backend())
        return _DEVICE_TYPES[backend], 0 if backend == "cpu" else int(info.index())

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        """Waits for Ferry's work on the array, so the consumer's `stream` does not matter."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("Ferry shares an array where it is. Copy it first, by copyOf.")
        versioned = max_version is not None and max_version[0] >= 1
        export = _dlpack().export if versioned else _dlpack().exportUnversioned
        address = export(self._stream, self._array).address()
        self._capsules.append(_new(address, _VERSIONED if versioned else _UNVERSIONED, None))
        return self._capsules[-1]

    def __del__(self):
        """Gives back what no consumer took. A capsule's own destructor cannot safely be Python."""
        for capsule in self._capsules:
            name = _name(capsule)
            if name in _USED:
                delete = _dlpack().delete if name == _VERSIONED else _dlpack().deleteUnversioned
                delete(_segment(capsule))
                _rename(capsule, _USED[name])
