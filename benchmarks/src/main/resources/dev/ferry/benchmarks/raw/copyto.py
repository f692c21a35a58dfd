"""NumPy's side of a race: one copyto for each line on standard input.

Arguments: the dtype, the source's extents, and an expression for a view of the source `a`.
The source's bytes come first on standard input. "copy" answers with a newline when the copy is
done, and "show" with the target's bytes.
"""

import sys

import numpy

dtype, extents, expression = sys.argv[1:]
requests, answers = sys.stdin.buffer, sys.stdout.buffer

source = numpy.empty([int(extent) for extent in extents.split(",")], dtype)
requests.readinto(memoryview(source).cast("B"))
view = eval(expression, {"a": source})
target = numpy.zeros(view.shape, dtype)

for request in requests:
    if request == b"copy\n":
        numpy.copyto(target, view)
        answers.write(b"\n")
    else:
        answers.write(target.tobytes())
    answers.flush()
