"""NumPy's side of a race: one piece of work for each line on standard input.

Arguments: the dtype, the source's extents, an expression for a `view` of the source `a`, and the
statements that set `target`, which has the view's shape. The source's bytes come first on standard
input. "work" answers with a newline when the work is done, and "show" with the target's bytes.
"""

import sys

import numpy

dtype, extents, expression, statements = sys.argv[1:]
requests, answers = sys.stdin.buffer, sys.stdout.buffer

source = numpy.empty([int(extent) for extent in extents.split(",")], dtype)
requests.readinto(memoryview(source).cast("B"))
view = eval(expression, {"a": source})
target = numpy.zeros(view.shape, dtype)
work = compile(statements, "work", "exec")
names = {"numpy": numpy, "a": source, "view": view, "target": target}

for request in requests:
    if request == b"work\n":
        exec(work, names)
        answers.write(b"\n")
    else:
        answers.write(target.tobytes())
    answers.flush()
