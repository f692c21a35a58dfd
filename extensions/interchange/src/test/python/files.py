"""Ferry reads what NumPy and safetensors write, and they read what it writes."""

import io
import pathlib
import warnings
import zipfile
from unittest import mock

import jpype
import numpy
import safetensors
import safetensors.numpy
import safetensors.torch
import torch
from bridge import DTYPES, DataType, assert_holds, assert_same, noise, refused, to_ferry

Npy = jpype.JClass("dev.ferry.interchange.Npy")
Npz = jpype.JClass("dev.ferry.interchange.Npz")
Safetensors = jpype.JClass("dev.ferry.interchange.Safetensors")
Layout = jpype.JClass("dev.ferry.Layout")
LinkedHashMap = jpype.JClass("java.util.LinkedHashMap")

FILE = pathlib.Path("file")
SHAPES = [(), (0,), (5,), (3, 0, 2), (3, 4), (2, 3, 4), (1, 2, 1, 2, 1, 2, 1, 3)]
NAMES = ["arr_0", "", "a.npy", "a", "x/y", "x/", "../z", 'größe "🚢"\n']


def _named(dtypes):
    arrays = {dtype: noise(dtype, 3, 5) for dtype in dtypes}
    return arrays | {name: noise("int16", *shape) for name, shape in zip(NAMES, SHAPES + [(7,)])}


def _to_ferry(arrays):
    result = LinkedHashMap()
    for name, a in arrays.items():
        result.put(name, to_ferry(a))
    return result


def _assert_all_hold(stream, read, arrays):
    assert sorted(map(str, read.keySet())) == sorted(arrays)
    for name, a in arrays.items():
        with read.get(name) as array:
            assert_holds(stream, array, a)


def _save_and_read(stream, a, version=None):
    with open(FILE, "wb") as file:
        numpy.lib.format.write_array(file, a, version)
    with Npy.read(stream, FILE) as array:
        assert_holds(stream, array, a)
        assert array.isContiguous(Layout.COLUMN_MAJOR) == a.flags.f_contiguous


def test_every_number_type_opens_in_both_byte_orders(device, stream):
    for dtype in DTYPES:
        for order in "<>":
            _save_and_read(stream, noise(numpy.dtype(dtype).newbyteorder(order), 3, 5))
    _save_and_read(stream, noise(">c16", 700, 501).T)


def test_every_version_layout_and_shape_opens(device, stream):
    for version in (1, 0), (2, 0), (3, 0):
        for shape in SHAPES:
            _save_and_read(stream, noise("float32", *shape), version)
            _save_and_read(stream, noise("float32", *shape).T, version)


def test_the_first_of_several_saves_opens(device, stream):
    with open(FILE, "wb") as file:
        numpy.save(file, noise("int8", 3))
        numpy.save(file, noise("int64", 4))
    with Npy.read(stream, FILE) as array:
        assert_holds(stream, array, noise("int8", 3))


def test_what_is_not_numbers_is_explained(device, stream):
    wide = numpy.zeros(1, [(f"field {i}", "i1") for i in range(5000)])
    for words, a in [
        ("pickled", numpy.array([{}, None])),
        ("structured", numpy.zeros(2, [("it's \"🚢\"", "f4", (2,)), ("y", [("z", "i1")])])),
        ("structured", wide),
        ("text", numpy.array(["one", "two"])),
        ("text", numpy.array([b"one"])),
        ("dates", numpy.array(["2020-01-01"], "datetime64[D]")),
        ("long doubles", numpy.zeros(2, numpy.longdouble)),
        ("9 axes", numpy.zeros((1,) * 9)),
    ]:
        with open(FILE, "wb") as file, warnings.catch_warnings(action="ignore"):
            numpy.save(file, a)
        with refused(words):
            Npy.read(stream, FILE)


def test_numpy_loads_what_ferry_saves(device, stream):
    for a in [noise(dtype, 3, 5) for dtype in DTYPES] + [noise("f8", *s) for s in SHAPES]:
        for view, expected in (to_ferry(a), a), (to_ferry(a).transpose(), a.T):
            Npy.write(stream, view, FILE)
            loaded = numpy.load(FILE)
            assert_same(loaded, expected)
            assert loaded.flags.f_contiguous == expected.flags.f_contiguous
            assert (FILE.stat().st_size - a.nbytes) % 64 == 0


def test_numpys_archives_open(device, stream):
    arrays = _named(DTYPES) | {"fortran": noise(">f4", 3, 4).T}
    for save in numpy.savez, numpy.savez_compressed:
        # With a low limit, Python writes all the Zip64 records that a huge archive has.
        for limit in zipfile.ZIP64_LIMIT, 100:
            with open(FILE, "wb") as file, mock.patch("zipfile.ZIP64_LIMIT", limit):
                save(file, **arrays)
            assert (b"PK\6\6" in FILE.read_bytes()) == (limit == 100)
            assert list(map(str, Npz.names(FILE))) == list(arrays)
            _assert_all_hold(stream, Npz.read(stream, FILE), arrays)


def test_an_archive_of_zeros_opens(device, stream):
    arrays = {"zeros": numpy.zeros(17 << 20, "int8")}
    with open(FILE, "wb") as file:
        numpy.savez_compressed(file, **arrays)
    _assert_all_hold(stream, Npz.read(stream, FILE), arrays)


def test_numpy_loads_ferrys_archives(device, stream):
    arrays = _named(DTYPES)
    for write, method in (Npz.write, zipfile.ZIP_STORED), (Npz.writeCompressed, zipfile.ZIP_DEFLATED):
        write(stream, _to_ferry(arrays), FILE)
        with numpy.load(FILE) as loaded:
            assert loaded.files == list(arrays)
            assert {entry.compress_type for entry in loaded.zip.infolist()} == {method}
            for name, a in arrays.items():
                # With its suffix, since NumPy takes a bare "a.npy" for the array "a".
                assert_same(numpy.load(io.BytesIO(loaded.zip.read(name + ".npy"))), a)
            assert_same(loaded["float32"], arrays["float32"])


def test_safetensors_both_ways(device, stream):
    arrays = _named(dtype for dtype in DTYPES if dtype != "complex128")
    metadata = {"format": "np", "é": '"\n'}
    safetensors.numpy.save_file(arrays, FILE, metadata)
    _assert_all_hold(stream, Safetensors.read(stream, FILE), arrays)
    assert {str(k): str(v) for k, v in Safetensors.metadata(FILE).items()} == metadata

    Safetensors.write(stream, _to_ferry(arrays), metadata, FILE)
    with safetensors.safe_open(FILE, "np") as loaded:
        assert (sorted(loaded.keys()), loaded.metadata()) == (sorted(arrays), metadata)
        for name, a in arrays.items():
            assert_same(loaded.get_tensor(name), a)


def test_pytorchs_bfloat16_weights_both_ways(device, stream):
    weights = torch.arange(12).reshape(3, 4).bfloat16() / 7
    bits = weights.view(torch.int16).numpy()
    small = torch.zeros(3, dtype=torch.float8_e4m3fn)
    safetensors.torch.save_file({"w": weights, "small": small}, FILE)
    with refused("F8_E4M3"):
        Safetensors.read(stream, FILE)
    with Safetensors.read(stream, FILE, ["w"]).get("w") as array:
        assert_holds(stream, array, bits, "BFLOAT16")

    views = {"odd": to_ferry(noise("int8", 3)), "w": to_ferry(bits, DataType.BFLOAT16).transpose()}
    Safetensors.write(stream, views, FILE)
    assert torch.equal(safetensors.torch.load_file(FILE)["w"], weights.T)
