"""The documented requests, against a stand-in server and, where it is installed, the real one."""

import json
import re
import runpy
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

import grpc
import pytest
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

HOST = "127.0.0.1"


@pytest.fixture(scope="module", autouse=True)
def no_proxy():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("no_proxy", "NO_PROXY", "no_grpc_proxy"):
            patch.setenv(name, HOST)
        yield


@pytest.fixture(scope="module")
def stand_in(serve):
    """The ports of a server that answers from the export in TF Serving's two formats."""

    class Rest(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/v1/models/ner:predict":
                columns = {name: x.tolist() for name, x in serve(body["instances"]).items()}
                rows = zip(*columns.values(), strict=True)
                status = 200
                reply = {"predictions": [dict(zip(columns, row, strict=True)) for row in rows]}
            else:
                status, reply = 404, {"error": "Servable not found for request"}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply, default=bytes.decode).encode())

    class Grpc(prediction_service_pb2_grpc.PredictionServiceServicer):
        def Predict(self, request, context):
            if request.model_spec.name != "ner":
                context.abort(grpc.StatusCode.NOT_FOUND, "Servable not found for request")
            outputs = serve(tf.make_ndarray(request.inputs["text"]))
            return predict_pb2.PredictResponse(
                outputs={name: tf.make_tensor_proto(x) for name, x in outputs.items()}
            )

    rpc = grpc.server(ThreadPoolExecutor(1))
    prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(Grpc(), rpc)
    grpc_port = rpc.add_insecure_port(f"{HOST}:0")
    rpc.start()
    with HTTPServer((HOST, 0), Rest) as rest:
        threading.Thread(target=rest.serve_forever, daemon=True).start()
        yield {"rest": rest.server_port, "grpc": grpc_port}
        rest.shutdown()
    rpc.stop(None).wait()


@pytest.fixture(scope="module")
def live(served, root):
    """The ports of a real server, with the documented batching."""
    if not shutil.which("tensorflow_model_server"):
        pytest.skip("tensorflow_model_server is not on the PATH")
    with socket.create_server((HOST, 0)) as first, socket.create_server((HOST, 0)) as second:
        ports = {"rest": first.getsockname()[1], "grpc": second.getsockname()[1]}
    flags = {
        "port": ports["grpc"],
        "rest_api_port": ports["rest"],
        "model_name": "ner",
        "model_base_path": served.parent,
        "enable_batching": "true",
        "batching_parameters_file": root / "scripts" / "batching.config",
    }
    server = subprocess.Popen(["tensorflow_model_server", *(f"--{k}={flags[k]}" for k in flags)])
    try:
        wait_until_available(f"http://{HOST}:{ports['rest']}/v1/models/ner", server)
        yield ports
    finally:
        server.terminate()
        server.wait()


def wait_until_available(url, server):
    for _ in range(120):
        assert server.poll() is None, "the server stopped"
        with suppress(OSError), urlopen(url, timeout=5) as reply:
            if b"AVAILABLE" in reply.read():
                return
        time.sleep(0.5)
    pytest.fail("the server did not load the export")


@pytest.fixture(params=["stand_in", pytest.param("live", marks=pytest.mark.slow)])
def ports(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["rest", "grpc"])
def client(request, ports, documented_commands, root, monkeypatch, capsys):
    """Runs the documented client command with more arguments, and returns its records."""
    rest, rpc = documented_commands("serving", "python")
    _, script, *arguments = rpc if request.param == "grpc" else rest

    def run(*more):
        server = f"{HOST}:{ports[request.param]}"
        monkeypatch.setattr(sys, "argv", [script, "--server", server, *arguments, *more])
        runpy.run_path(str(root / script), run_name="__main__")
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_the_client_agrees_with_predict(client, small_tagger, texts):
    records = client(*texts[:-1] * 3)  # more than one request holds
    assert [record["text"] for record in records[1:]] == texts[:-1] * 3
    expected = small_tagger.predict(record["text"] for record in records)
    found = [[tuple(e.values())[:4] for e in record["entities"]] for record in records]
    assert found == [[entity[:4] for entity in row] for row in expected]


def test_the_client_reports_a_refused_text_and_an_unknown_model(client):
    assert ["error" in record for record in client("x" * 3_000_000, "")] == [False, True, False]
    with pytest.raises(SystemExit, match="Servable not found"):
        client("--model", "other")


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_curl_request_gets_a_reply_like_the_documented_one(
    ports, documented, documented_commands
):
    (command,) = documented_commands("serving", "curl")
    command = [word.replace("localhost:8501", f"{HOST}:{ports['rest']}") for word in command]
    rows = json.loads(subprocess.check_output(command))["predictions"]
    shown = json.loads(*documented("serving", "json"))["predictions"]
    assert [row.keys() for row in rows] == [row.keys() for row in shown]
    assert rows[1]["count"] == shown[1]["count"] == 0


def test_the_batching_file_suits_the_client_and_the_export(root):
    text = (root / "scripts" / "batching.config").read_text()
    batching = dict(re.findall(r"^(\w+) \{ value: (\w+) \}$", text, re.M))
    client = runpy.run_path(str(root / "scripts" / "serving_client.py"))
    assert int(batching["max_batch_size"]) >= client["BATCH_SIZE"]
    assert not batching.keys() & {"enable_large_batch_splitting", "allowed_batch_sizes"}
