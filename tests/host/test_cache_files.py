"""A cache file that cannot be used is ignored, and replaced."""

import pytest

from pistub.client import previous_image
from pistub.elf import MemoryBlock
from pistub.proxy.reply_cache import ReplyCache


def replace_with_directory(path):
    path.unlink()
    (path / "entry").mkdir(parents=True)


def replace_parent_with_file(path):
    path.unlink()
    path.parent.rmdir()
    path.parent.write_text("")


CORRUPTIONS = {
    "list": lambda path: path.write_text("[]"),
    "null": lambda path: path.write_text("null"),
    "object": lambda path: path.write_text('{"qOffsets": 1, "b": 2}'),
    "nested": lambda path: path.write_text("[" * 100000),
    "binary": lambda path: path.write_bytes(b"\xff\0"),
    "edited": lambda path: path.write_bytes(path.read_bytes().replace(b"old", b"odd")),
    "directory": replace_with_directory,
    "parent": replace_parent_with_file,
}


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "pistub"


def get_reply(stub_reply):
    return ReplyCache(lambda _: stub_reply, 1).get_reply(b"qOffsets")


@pytest.mark.parametrize("name", CORRUPTIONS)
def test_corrupt_reply_file_is_replaced(name, cache):
    get_reply(b"old")
    CORRUPTIONS[name](*cache.iterdir())
    assert (get_reply(b"new"), get_reply(b"not cached")) == (b"new", b"new")


@pytest.mark.parametrize("name", ["edited", "directory", "parent"])
def test_corrupt_image_file_is_replaced(name, cache):
    previous_image.save_to_cache(MemoryBlock(0x8000, b"old"))
    (path,) = cache.glob("images/*")
    CORRUPTIONS[name](path)
    previous_image.save_to_cache(MemoryBlock(0x8000, b"old"))
    assert path.read_bytes() == b"old"


def test_unwritable_cache_is_ignored(monkeypatch, tmp_path):
    (tmp_path / "file").write_text("kept")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert (get_reply(b"first"), get_reply(b"second")) == (b"first", b"second")
    assert (tmp_path / "file").read_text() == "kept"
