"""`pistub doctor`: diagnoses a board that does not reply, or tests one that does."""

from pistub.cli import options, packages
from pistub.errors import UserError


def add_commands(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "doctor", run_doctor)
    options.add_port(parser, "each USB serial adapter")
    parser.add_argument(
        "--selftest",
        action="store_true",
        help="test what only a real board can show; this replaces its program",
    )


def run_doctor(arguments: options.Arguments) -> None:
    """Find the adapter, and say what is at its other end."""
    packages.ensure_installed(*packages.SERIAL_PORT)
    from pistub.client import diagnosis  # needs that package

    ports = [arguments.port] if arguments.port else diagnosis.list_usb_adapters()
    if not ports:
        raise UserError(
            "No USB serial adapter is plugged in. If yours is another kind of port,"
            " name it with --port."
        )
    messages = []
    for port in ports:
        try:
            board = diagnosis.probe_port(port).board
        except UserError as error:
            messages.append(str(error))
            continue
        print(f"The {board.name} stub replies on {port}.")
        if arguments.selftest:
            toolchain = packages.get_toolchain(board)
            packages.ensure_installed(*packages.ELF_READER, *toolchain)
            from pistub.selftest.report import run_selftest  # needs those packages

            run_selftest(port)
        print(f"No problem found. Next: pistub debug --port {port}")
        return
    raise UserError("\n".join(messages))
