"""Runs code for the benchmarks, one request at a time, until standard input ends.

A request is a line with a scope's number and two lengths, then that many bytes of code and of data.
The code runs in the scope, where the data is `data`. With no code, the scope is forgotten.
The reply is a line with a length, then the bytes of what the code left in `answer`. If the code
raised an exception, the length is negative and the bytes are the message.
"""

import functools
import gc
import os
import sys

requests = sys.stdin.buffer
replies = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)  # What a library prints would spoil the replies.
scopes = {}


@functools.lru_cache(maxsize=None)
def compiled(code):
    return compile(code, "baseline", "exec")


def run(number, code, data):
    if not code:
        scopes.pop(number, {}).clear()
        gc.collect()
        return b""
    scope = scopes.setdefault(number, {})
    scope["data"] = data
    exec(compiled(code), scope)
    return scope.pop("answer", b"")


for line in requests:
    number, code_size, data_size = map(int, line.split())
    code, data = requests.read(code_size), requests.read(data_size)
    try:
        sign, reply = 1, run(number, code, data)
    except Exception as error:
        sign, reply = -1, f"{type(error).__name__}: {error}".encode()
    replies.write(b"%d\n" % (sign * len(reply)))
    replies.write(reply)
    replies.flush()
