"""A message of the stub or the proxy starts on a new line, with no blank line."""

import pytest

TEXT_VARIABLES = ("first_uart_text", "semihosting_text", "last_uart_text")
MESSAGES = {
    "FAULT": "Undefined instruction",
    "FAIL_CONDITION": "The breakpoint's expression failed",
    "REBOOT": "The board has rebooted",
}


def assert_text_before_message(gdb, texts, action, expected):
    """Restarts the program, which prints `texts` and then performs `action`."""
    gdb.run("monitor reset", "maintenance flush register-cache")
    gdb.run("tbreak main", "continue", f"set var action = {action}")
    for name, text in zip(TEXT_VARIABLES, texts):
        gdb.run(f'set var {name} = "{text}"')
    assert f"Continuing.\n{expected}{MESSAGES[action]}" in gdb.run("continue")


@pytest.mark.boards("pi1", "pi3")
@pytest.mark.parametrize("helper", [True, False], ids=["helper", "stock"])
def test_messages_start_on_a_new_line(debug, program, board, helper):
    gdb = debug(program("unfinished_line.c"), helper=helper)
    gdb.run("break evaluate_condition if *(int *)0xdead0000")
    for action in ("FAULT", "FAIL_CONDITION"):
        assert_text_before_message(gdb, ("", "b", ""), action, "b\n")
    assert_text_before_message(gdb, ("", r"b\n", ""), "FAULT", "b\n")

    gdb.run("monitor reset", "tbreak main", "continue", 'set semihosting_text = "b"')
    gdb.run("set var action = FAIL_CONDITION", "tbreak evaluate_condition", "disable 1")
    gdb.run("continue", "enable 1")  # the next run does not end this one's line
    assert_text_before_message(gdb, ("", "", ""), "FAULT", "")

    if helper or board.name != "pi1":  # or GDB discards the UART's text
        assert_text_before_message(gdb, ("a", "b", "c"), "FAULT", "abc\n")
        assert_text_before_message(gdb, ("a", "b", r"\n"), "FAULT", "ab\n")
        assert_text_before_message(gdb, ("", r"b\n", "c"), "FAULT", "b\nc\n")
    if helper:
        assert_text_before_message(gdb, ("a", "b", ""), "REBOOT", "ab\n")
