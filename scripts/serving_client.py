"""Tags texts through a TF Serving server, over REST or gRPC, and prints JSON Lines.

python scripts/serving_client.py "Ada moved to Oslo."
python scripts/serving_client.py --grpc "Ada moved to Oslo."
"""

import argparse
import json
import sys
from collections.abc import Sequence
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

BATCH_SIZE = 32  # a server that batches refuses a request above its max_batch_size
TIMEOUT_SECONDS = 120
FIELDS = ("start", "end", "label", "text", "score", "start_utf16", "end_utf16")

Row = dict[str, Any]


def ask_rest(server: str, model: str, texts: Sequence[str]) -> list[Row]:
    body = json.dumps({"instances": texts}, ensure_ascii=False).encode(errors="replace")
    url = f"http://{server}/v1/models/{model}:predict"
    request = Request(url, body, {"Content-Type": "application/json"})
    try:
        with urlopen(request, timeout=TIMEOUT_SECONDS) as reply:
            return json.load(reply)["predictions"]
    except HTTPError as error:
        raise ConnectionError(error.read().decode(errors="replace")) from error


def ask_grpc(server: str, model: str, texts: Sequence[str]) -> list[Row]:
    # Imported here, so that REST needs the standard library alone.
    import grpc
    import numpy as np
    import tensorflow as tf
    from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

    request = predict_pb2.PredictRequest()
    request.model_spec.name = model
    encoded = np.array([text.encode(errors="replace") for text in texts], object)
    request.inputs["text"].CopyFrom(tf.make_tensor_proto(encoded, tf.string))
    # The reply for a long document can exceed gRPC's default of 4 MB.
    with grpc.insecure_channel(server, [("grpc.max_receive_message_length", -1)]) as channel:
        try:
            stub = prediction_service_pb2_grpc.PredictionServiceStub(channel)
            reply = stub.Predict(request, timeout=TIMEOUT_SECONDS)
        except grpc.RpcError as error:
            raise ConnectionError(error.details()) from error
    columns = {name: tf.make_ndarray(tensor).tolist() for name, tensor in reply.outputs.items()}
    for name in ("label", "text"):
        columns[name] = [[value.decode() for value in row] for row in columns[name]]
    return [{name: rows[i] for name, rows in columns.items()} for i in range(len(texts))]


def as_record(text: str, row: Row) -> dict[str, Any]:
    """One text's entities, without the padding."""
    if row["count"] < 0:
        return {"text": text, "error": "the text is over the export's size limit"}
    entities = [{name: row[name][i] for name in FIELDS} for i in range(row["count"])]
    return {"text": text, "entities": entities}


def main() -> None:
    parser = argparse.ArgumentParser(description="Tag texts through TF Serving.")
    parser.add_argument("texts", nargs="+")
    parser.add_argument("--grpc", action="store_true", help="use gRPC instead of REST")
    parser.add_argument("--server", help="default: localhost:8501, or localhost:8500 for gRPC")
    parser.add_argument("--model", default="ner", help="the served name (default: ner)")
    arguments = parser.parse_args()
    ask, port = (ask_grpc, 8500) if arguments.grpc else (ask_rest, 8501)
    server = arguments.server or f"localhost:{port}"
    for start in range(0, len(arguments.texts), BATCH_SIZE):
        texts = arguments.texts[start : start + BATCH_SIZE]
        try:
            rows = ask(server, arguments.model, texts)
        except OSError as error:
            sys.exit(f"{server}: {error}")
        for text, row in zip(texts, rows, strict=True):
            print(json.dumps(as_record(text, row)))


if __name__ == "__main__":
    main()
