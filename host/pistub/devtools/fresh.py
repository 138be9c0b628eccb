"""`make test-fresh`: the README's commands on minimal installations of Debian."""

import subprocess
import tempfile
from pathlib import Path

from pistub import ROOT, debian
from pistub.cli import options, packages
from pistub.errors import UserError

CODENAMES = {"12": "bookworm", "13": "trixie"}
PACKAGES = ["mmdebstrap", "debian-archive-keyring", "uidmap", "git"]
README_PREREQUISITES = "git,make"
HOOKS = [
    "copy-in pistub.bundle /root",
    'chroot "$1" git clone -q /root/pistub.bundle /root/pistub',
    'chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin http_proxy="$http_proxy"'
    " /root/pistub/tests/fresh/run-readme-commands",
]


def add_commands(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "test-fresh", run_fresh_test)
    parser.add_argument(
        "releases", nargs="*", metavar="RELEASE", help="12 or 13; default: both"
    )


def run_fresh_test(arguments: options.Arguments) -> None:
    """Run `make debug` and `make test` on a clone of HEAD in a minimal Debian."""
    releases = arguments.releases or list(CODENAMES)
    for release in releases:
        if release not in CODENAMES:
            choices = " or ".join(CODENAMES)
            raise UserError(f"Unknown Debian release {release!r}. Choose {choices}.")
    packages.ensure_installed(*PACKAGES)
    with tempfile.TemporaryDirectory(prefix="pistub-fresh-") as directory:
        bundle = Path(directory, "pistub.bundle")
        command = ["git", "bundle", "create", "-q", str(bundle), "HEAD"]
        subprocess.run(command, cwd=ROOT, check=True)
        failed = [each for each in releases if not _test_release(each, directory)]
    if failed:
        raise UserError(
            f"The README's commands failed on Debian {' and '.join(failed)}."
        )
    print(f"The README's commands passed on Debian {' and '.join(releases)}.")


def _test_release(release: str, bundle_directory: str) -> bool:
    """Returns whether all HOOKS succeeded in a new root file system of release.

    In unshare mode the mounts and processes end with mmdebstrap's namespaces. With
    /dev/null as its target, it builds the tree in TMPDIR and deletes it afterwards.
    """
    command = [
        *("mmdebstrap", "--mode=unshare", "--variant=apt"),
        f"--include={README_PREREQUISITES}",
        *(f"--customize-hook={hook}" for hook in HOOKS),
        *(CODENAMES[release], "/dev/null", *debian.get_mirrors()[:1]),
    ]
    with subprocess.Popen(
        command, cwd=bundle_directory, stdin=subprocess.DEVNULL
    ) as process:
        try:
            return process.wait() == 0
        finally:
            process.wait()  # Ctrl-C has reached it too, and it is deleting the tree
