"""The stub's decompressor, built for the host, against zlib."""

import ctypes
import random
import zlib

import pytest

from harness import build
from pistub import ROOT
from pistub.client import transfer
from pistub.rsp import framing
from pistub.elf import MemoryBlock

SOURCE = ROOT / "stub/features/proxy_packets/inflate.c"
TEXT = (ROOT / "LICENSE").read_bytes() + SOURCE.read_bytes()
SAMPLES = [b"", b"a", bytes(70000), TEXT, random.Random(1).randbytes(5000) * 3]


@pytest.fixture(scope="module")
def inflate():
    command = ["gcc", "-O1", "-shared", "-fPIC", "-Istub", "-Dinflate=ours", SOURCE]
    function = ctypes.CDLL(str(build.compile_cached("inflate", command, [SOURCE]))).ours
    function.restype = ctypes.c_bool

    def inflate(stream, size, dictionary=b""):
        memory = ctypes.create_string_buffer(dictionary + bytes(size) + b"edge")
        out = ctypes.byref(memory, len(dictionary))
        sizes = [ctypes.c_size_t(n) for n in (len(stream), size, len(dictionary))]
        is_valid = function(stream, sizes[0], out, *sizes[1:])
        assert memory.raw.startswith(dictionary) and memory.raw.endswith(b"edge\0")
        return memory.raw[len(dictionary) :][:size] if is_valid else None

    return inflate


def deflate(data, level=9, **options):
    compressor = zlib.compressobj(level, wbits=-15, **options)
    return compressor.compress(data) + compressor.flush()


@pytest.mark.parametrize("level, strategy", [(0, 0), (9, zlib.Z_FIXED), (9, 0)])
@pytest.mark.quick
def test_each_kind_of_block(inflate, level, strategy):
    for data in SAMPLES:
        assert inflate(deflate(data, level, strategy=strategy), len(data)) == data


def test_wrong_size_truncated_stream_or_short_dictionary_is_refused(inflate):
    stream = deflate(TEXT)
    assert inflate(stream, len(TEXT) - 1) is None
    assert inflate(stream, len(TEXT) + 1) is None
    assert inflate(stream[:-1], len(TEXT)) is None
    assert inflate(deflate(TEXT, zdict=TEXT), len(TEXT), TEXT[2:]) is None


def test_write_requests_fit_and_rebuild_the_image(inflate):
    image, memory = b"".join(SAMPLES), b""
    for packet, size in transfer.make_write_requests(
        MemoryBlock(0, image), range(len(image))
    ):
        assert len(packet) <= framing.PACKET_SIZE
        memory += inflate(packet.split(b":", 2)[2], size, memory)
    assert memory == image
