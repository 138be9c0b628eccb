"""The packets by which a view makes the proxy combine its reads."""

DEFER = b"qproxy.batch:defer"  # from now on, a read that needs the board fails
FETCH = b"qproxy.batch:fetch"  # reads those ranges; the reply is OK if there were any
END_DEFERRAL = b"qproxy.batch:end"
RELEASE = b"qproxy.batch:release"  # also discards the fetched data
ADD_RANGE = b"qproxy.batch:add:"  # followed by one range of `qpistub.gather`


def format_range(fields: tuple[int, ...]) -> bytes:
    return b",".join(b"%x" % field for field in fields)
