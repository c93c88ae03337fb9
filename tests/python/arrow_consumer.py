"""Reads Arrow's C stream interface with ctypes, which calls C without the interpreter's lock, as real consumers do."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, Structure, byref, c_char_p, c_int, c_int64, c_void_p

import numpy

NUMBERS = dict(zip("cCsSiIlLefg", ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"), strict=True))


class Released(Structure):
    def close(self):
        CFUNCTYPE(None, c_void_p)(self.release)(byref(self))
        assert not self.release

    def moved(self):
        copy = type(self).from_buffer_copy(self)
        self.release = None
        return copy


class Schema(Released):
    pass


class Array(Released):
    pass


Schema._fields_ = [
    *((name, c_char_p) for name in ("format", "name", "metadata")),
    *((name, c_int64) for name in ("flags", "n_children")),
    ("children", POINTER(POINTER(Schema))),
    *((name, c_void_p) for name in ("dictionary", "release", "private_data")),
]
Array._fields_ = [
    *((name, c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(Array))),
    *((name, c_void_p) for name in ("dictionary", "release", "private_data")),
]


class Stream(Released):
    _fields_ = (
        ("get_schema", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_next", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_last_error", CFUNCTYPE(c_char_p, c_void_p)),
        ("release", c_void_p),
        ("private_data", c_void_p),
    )

    @staticmethod
    def of(table):
        capsule = table.__arrow_c_stream__()
        pointer_of = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
        return Stream.from_address(pointer_of(capsule, b"arrow_array_stream")).moved()

    def call(self, function, result):
        failure = function(byref(self), byref(result))
        if failure:
            raise OSError(failure, self.get_last_error(byref(self)).decode())
        return result

    def formats(self):
        schema = self.call(self.get_schema, Schema())
        assert schema.format == b"+s"
        fields = [schema.children[i].contents for i in range(schema.n_children)]
        formats = {field.name.decode(): field.format.decode() for field in fields}
        schema.close()
        return formats

    def next(self):
        batch = self.call(self.get_next, Array())
        return batch if batch.release else None


def numbers_at(address, dtype, count):
    return numpy.frombuffer(ctypes.string_at(address, count * numpy.dtype(dtype).itemsize), dtype)


def bits_at(address, count):
    return numpy.unpackbits(numbers_at(address, "u1", (count + 7) // 8), count=count, bitorder="little").astype(bool)


def values_of(array, form):
    assert (array.n_buffers, array.offset) == (3 if form == "U" else 2, 0)
    if form == "U":
        offsets = numbers_at(array.buffers[1], "i8", array.length + 1).tolist()
        content = ctypes.string_at(array.buffers[2], offsets[-1])
        values = [content[start:end].decode() for start, end in zip(offsets, offsets[1:], strict=False)]  # noqa: RUF007
    elif form == "b":
        values = bits_at(array.buffers[1], array.length).tolist()
    else:
        values = numbers_at(array.buffers[1], NUMBERS[form], array.length).tolist()
    if not array.buffers[0]:
        assert array.null_count == 0
        return values
    valid = bits_at(array.buffers[0], array.length)
    assert array.null_count == (~valid).sum()
    return [value if is_valid else None for value, is_valid in zip(values, valid, strict=True)]


def read_all(table):
    """A list of values for each column."""
    stream = Stream.of(table)
    try:
        formats = stream.formats()
        columns = {name: [] for name in formats}
        while batch := stream.next():
            assert batch.n_children == len(formats)
            for index, (name, form) in enumerate(formats.items()):
                assert batch.children[index].contents.length == batch.length
                columns[name] += values_of(batch.children[index].contents, form)
            batch.close()
        return columns
    finally:
        stream.close()
