"""What the debug information tells about the program's `main`."""

import gdb


def is_main_void() -> bool:
    """GDB may give an assembly function the type void, which proves nothing."""
    symbol = gdb.lookup_global_symbol("main")
    if not (symbol and symbol.type and symbol.is_function):
        return False
    is_assembly = symbol.symtab.filename.lower().endswith(".s")
    result_type = symbol.type.target().strip_typedefs()
    return not is_assembly and result_type.code == gdb.TYPE_CODE_VOID
