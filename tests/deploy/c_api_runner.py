"""Runs a SavedModel as TF Serving does: in a C++ session, with XLA off and no Python packages.

Reads a JSON job on standard input, and prints each output's values, flattened.
"""

import ctypes as c
import json
import sys

FLOAT, INT32, STRING = 1, 3, 7
STRING_SIZE = 24  # sizeof(TF_TString)

job = json.load(sys.stdin)
library = c.CDLL(job["library"], c.RTLD_GLOBAL)
library._ZN10tensorflow21DisableXlaCompilationEv()


class Output(c.Structure):
    _fields_ = (("operation", c.c_void_p), ("index", c.c_int))


def call(name, *arguments, returns=c.c_void_p):
    function = library[f"TF_{name}"]
    function.restype = returns
    result = function(*arguments)
    return c.c_void_p(result) if returns is c.c_void_p else result


def checked(name, *arguments):
    status = call("NewStatus")
    result = call(name, *arguments, status)
    if call("GetCode", status, returns=c.c_int):
        sys.exit(call("Message", status, returns=c.c_char_p).decode())
    return result


def find(graph, tensor_name):
    operation, index = tensor_name.split(":")
    return Output(call("GraphOperationByName", graph, operation.encode()), int(index))


def string_cells(tensor):
    start = call("TensorData", tensor).value
    count = call("TensorElementCount", tensor, returns=c.c_int64)
    return [c.c_void_p(start + STRING_SIZE * i) for i in range(count)]


def strings_tensor(texts):
    size = c.c_size_t(STRING_SIZE * len(texts))
    tensor = call("AllocateTensor", STRING, (c.c_int64 * 1)(len(texts)), 1, size)
    for cell, text in zip(string_cells(tensor), texts, strict=True):
        call("StringInit", cell)
        call("StringCopy", cell, text, c.c_size_t(len(text)))
    return tensor


def values(tensor):
    kind = call("TensorType", tensor, returns=c.c_int)
    if kind == STRING:
        return [
            c.string_at(
                call("StringGetDataPointer", cell), call("StringGetSize", cell, returns=c.c_size_t)
            ).decode()
            for cell in string_cells(tensor)
        ]
    number = {FLOAT: c.c_float, INT32: c.c_int32}[kind]
    count = call("TensorElementCount", tensor, returns=c.c_int64)
    return c.cast(call("TensorData", tensor), c.POINTER(number))[:count]


for path in job["text_ops"]:
    checked("LoadLibrary", path.encode())
graph, options, tags = call("NewGraph"), call("NewSessionOptions"), (c.c_char_p * 1)(b"serve")
session = checked(
    "LoadSessionFromSavedModel", options, None, job["export"].encode(), tags, 1, graph, None
)
count = len(job["outputs"])
feed = strings_tensor([text.encode() for text in job["texts"]])
feeds = (Output * 1)(find(graph, job["input"])), (c.c_void_p * 1)(feed), 1
fetches = (Output * count)(*(find(graph, name) for name in job["outputs"].values()))
results = (c.c_void_p * count)()
checked("SessionRun", session, None, *feeds, fetches, results, count, None, 0, None)
reply = zip(job["outputs"], results, strict=True)
json.dump({name: values(c.c_void_p(tensor)) for name, tensor in reply}, sys.stdout)
