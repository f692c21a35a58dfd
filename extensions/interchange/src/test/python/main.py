"""Runs the manual's recipe and every `test_` function, and writes their failures to results.json.

Its argument is the manual's page. The recipe comes first, since it starts the JVM.
"""

import json
import os
import pathlib
import re
import sys
import traceback

import jpype
import numpy
import torch

page = pathlib.Path(sys.argv[1]).read_text(encoding="utf-8")
(recipe,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
exec(recipe.replace('"lib/*"', "*" + repr(os.environ["CLASSPATH"].split(os.pathsep))), {})

import ferry_dlpack
import files
import tensors

Ferry = jpype.JClass("dev.ferry.Ferry")
results = {}
for module in files, tensors:
    for name, test in vars(module).items():
        if name.startswith("test_"):
            try:
                with Ferry.open() as device:
                    test(device, device.defaultStream())
                results[name] = ""
            except Exception:
                results[name] = traceback.format_exc()
pathlib.Path("results.json").write_text(json.dumps(results))

# These are dropped while Python ends, which must still be quiet and clean.
with Ferry.open() as device, device.allocate(tensors.DataType.INT32, 2, 3) as array:
    last = [
        library.from_dlpack(ferry_dlpack.Exported(device.defaultStream(), array.select(0, row)))
        for row, library in enumerate([numpy, torch])
    ]
