"""The text of `rpi mmu`."""

import textwrap

from pistub.views.gdb_api.style import strip_style
from pistub.views.gdb_api.symbols import find_symbol
from pistub.views.layout import LINE_WIDTH
from pistub.views.mmu.model import (
    SCTLR_DATA_CACHE,
    SCTLR_MMU,
    Attributes,
    TableFormat,
    Tree,
    format_size,
)
from pistub.views.mmu.tables import Listing, Mapping, Step, Tables

STEP_INDENT = " " * len("Level 1  ")
UNIMPLEMENTED_GRANULE_BITS = 14


def render_walk(tables: Tables, address: int) -> list[str]:
    table_format = tables.format
    subject = _format_address(address)
    if not table_format.is_enabled(SCTLR_MMU):
        physical = table_format.get_lookup_address(address)
        text = f"The MMU is off, so {subject} is physical address {physical:#x}."
        return _wrap_text("", text)
    walk = tables.walk_address(address)
    lines = _render_caveats(table_format)
    lines += _render_tree(table_format, walk.tree) if walk.tree else []
    for step in walk.steps:
        lines += _render_step(table_format, step)
    attributes = walk.attributes
    if walk.physical is None or attributes.fault:
        return [
            *lines,
            *_wrap_text("", f"Every access to {subject} faults."),
            f"Cause: {attributes.fault}",
        ]
    rights = f"Privileged {attributes.privileged}"
    rights += f", user {attributes.user}" * table_format.has_user_mode
    return [
        *lines,
        *_wrap_text("", f"{subject} is physical address {walk.physical:#x}."),
        *_wrap_text(f"{rights}; ", _describe_memory(attributes)),
    ]


def render_mappings(tables: Tables, addresses: range) -> list[str]:
    table_format = tables.format
    if not table_format.is_enabled(SCTLR_MMU):
        return ["The MMU is off, so every address is a physical one."]
    lines = _render_caveats(table_format)
    trees = table_format.get_trees()
    overlaps = [
        range(max(addresses.start, each.start), min(addresses.stop, each.stop))
        for each in (tree.addresses for tree in trees)
    ]
    for tree, overlap in zip(trees, overlaps):
        if not overlap:
            continue
        lines += _render_tree(table_format, tree)
        if tree.disabled_by:
            continue
        listing = tables.list_mappings(tree, overlap)
        lines += _render_listing(table_format, listing)
        if listing.end < overlap.stop:
            lines.append("The tables are too large, or recursive. For the next part:")
            lines.append(f"  rpi mmu {listing.end:#x},+{overlap.stop - listing.end:#x}")
    return lines if any(overlaps) else ["These addresses are in no TTBR's range."]


def _render_caveats(table_format: TableFormat) -> list[str]:
    registers, lines = table_format.registers, []
    if not table_format.is_enabled(SCTLR_DATA_CACHE):
        lines.append("SCTLR.C is 0, so no data is cached, whatever its type.")
    if registers.fcse_pid:
        lines.append(f"The FCSE moves the first 32 MiB to {registers.fcse_pid:#x}.")
    if registers.has_locked_entries:
        lines.append("Locked TLB entries override the tables, and are not shown.")
    return lines


def _render_tree(table_format: TableFormat, tree: Tree) -> list[str]:
    if tree.disabled_by:
        return [f"{tree.ttbr_name}: unused, because {tree.disabled_by} is 1"]
    line = f"{tree.ttbr_name}: {table_format.name}"
    if table_format.board.bits == 64:
        line += f", {format_size(1 << tree.granule_bits)} granule"
    lines = _wrap_text("", f"{line}, at {_format_address(tree.root)}")
    if tree.granule_bits == UNIMPLEMENTED_GRANULE_BITS:
        lines.append("This CPU has no such granule, and reads the tables differently.")
    return lines


def _render_step(table_format: TableFormat, step: Step) -> list[str]:
    value = f"{step.descriptor:#0{2 + 2 * table_format.entry_size}x}"
    location = _format_address(step.entry_address)
    return [
        *_wrap_text(
            f"Level {step.level}  ", f"entry {step.entry_index} at {location} = {value}"
        ),
        STEP_INDENT + step.entry.description,
        *_wrap_text(STEP_INDENT, step.entry.fields),
    ]


def _render_listing(table_format: TableFormat, listing: Listing) -> list[str]:
    if not listing.mappings:
        return ["Nothing is mapped."]
    is_wide = listing.mappings[-1].end > 1 << 32
    rows = [["Virtual", "Last", "Size", "Physical", "Priv", "User"]]
    rows += [_make_cells(mapping, 16 if is_wide else 8) for mapping in listing.mappings]
    omitted = {"Last"} if is_wide else set()
    omitted |= set() if table_format.has_user_mode else {"User"}
    columns = [column for column in zip(*rows) if column[0] not in omitted]
    widths = [max(map(len, column)) for column in columns]
    texts = ["Memory"]
    texts += [_describe_memory(mapping.attributes) for mapping in listing.mappings]
    lines = []
    for *cells, text in zip(*columns, texts):
        prefix = "".join(
            (cell.rjust(width) if column[0] == "Size" else cell.ljust(width)) + "  "
            for cell, width, column in zip(cells, widths, columns)
        )
        lines += _wrap_text(prefix, text)
    return lines


def _make_cells(mapping: Mapping, digit_count: int) -> list[str]:
    return [
        f"0x{mapping.start:0{digit_count}x}",
        f"0x{mapping.end - 1:0{digit_count}x}",
        format_size(mapping.end - mapping.start),
        "" if mapping.physical is None else f"0x{mapping.physical:08x}",
        mapping.attributes.privileged,
        mapping.attributes.user,
    ]


def _describe_memory(attributes: Attributes) -> str:
    return attributes.fault or ", ".join((attributes.memory_type, *attributes.notes))


def _format_address(address: int) -> str:
    symbol = find_symbol(address)
    if not symbol:
        return f"{address:#x}"
    return f"{address:#x} <{strip_style(symbol.format('variable'))}>"


def _wrap_text(prefix: str, text: str) -> list[str]:
    """Continuation lines are aligned with the start of text."""
    return textwrap.wrap(
        text,
        LINE_WIDTH,
        initial_indent=prefix,
        subsequent_indent=" " * len(prefix),
        break_on_hyphens=False,
    )
