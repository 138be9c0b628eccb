"""`make install` and `make dist`.

An installed copy has the layout of the checkout, under PREFIX/lib/pistub, with no
Makefile. It is relocatable: no file in it contains its own path.
"""

import shutil
import tarfile
import tempfile
from pathlib import Path

from pistub import ROOT, VERSION
from pistub.boards import BOARDS, Board
from pistub.cli import images, options
from pistub.errors import UserError

# The stub's sources are included, for GDB to list.
DIRECTORIES = "boards boot docs host kernel labs linker stub uart".split()
FILES = ("pistub", "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE")


def add_commands(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "install", run_install)
    parser.add_argument("prefix", type=options.parse_path)
    options.add_board(parser, "all")
    options.add_board(options.add_command(subparsers, "dist", run_dist), "all")


def run_install(arguments: options.Arguments) -> None:
    """Install pistub under a prefix."""
    _install_files(arguments.prefix, arguments.board)
    print(f"Installed {arguments.prefix / 'bin' / 'pistub'}")


def run_dist(arguments: options.Arguments) -> None:
    """Pack an installed copy that runs wherever it is unpacked."""
    name = f"pistub-{VERSION}"
    archive_path = ROOT / "build" / f"{name}.tar.gz"
    with tempfile.TemporaryDirectory() as directory:
        _install_files(Path(directory, name), arguments.board)
        with tarfile.open(archive_path, "w:gz") as archive:
            archive.add(Path(directory, name), name, filter=_set_root_owner)
    print(f"Wrote {archive_path}")


def _install_files(prefix: Path, only_board: Board | None) -> None:
    paths = [ROOT / name for name in FILES]
    for board in [only_board] if only_board else BOARDS.values():
        output_directory = images.ensure_built(board)
        paths += [output_directory / name for name in images.OUTPUT_FILES]
    root = prefix / "lib" / "pistub"
    if root.exists():
        if (root / "Makefile").exists() or not (root / "host" / "pistub").is_dir():
            raise UserError(f"{root} exists, and is not an installed pistub.")
        shutil.rmtree(root)
    for name in DIRECTORIES:
        ignore = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(ROOT / name, root / name, ignore=ignore)
    for path in paths:
        destination = root / path.relative_to(ROOT)
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, destination)
    link = prefix / "bin" / "pistub"
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to("../lib/pistub/pistub")


def _set_root_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    return member
