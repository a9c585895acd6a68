"""The provider speaks CBOR to CloudWatch, and moto does not. This turns those calls into JSON and the answers back."""

import functools
import io
import json
from datetime import datetime
from typing import Any

import botocore.session
from botocore.parsers import RpcV2CBORParser
from botocore.serialize import RpcV2CBORSerializer
from werkzeug import Request, Response

PROTOCOL = {"Smithy-Protocol": "rpc-v2-cbor"}


def is_spoken_by(request: Request) -> bool:
    return "Smithy-Protocol" in request.headers


def to_json(request: Request) -> Request:
    _, _, target, _, action = request.path.split("/")
    params = RpcV2CBORParser().parse_data_item(io.BufferedReader(io.BytesIO(request.get_data())))
    headers = {name: request.headers[name] for name in ("Authorization", "User-Agent")}
    return Request.from_values(
        method="POST",
        data=json.dumps(params, default=datetime.timestamp),
        content_type="application/x-amz-json-1.0",
        headers={**headers, "X-Amz-Target": f"{target}.{action}"},
    )


@functools.cache
def _cloudwatch() -> Any:
    return botocore.session.get_session().get_service_model("cloudwatch")


def from_json(request: Request, response: Response) -> Response:
    shape = _cloudwatch().operation_model(request.path.rpartition("/")[2]).output_shape
    answer, headers, body = json.loads(response.get_data() or "{}"), dict(PROTOCOL), bytearray()
    if response.status_code != 200:
        headers["X-Amzn-Query-Error"] = response.headers.get("X-Amzn-Query-Error", f"{answer['__type']};Sender")
        shape = _cloudwatch().shape_for("ResourceNotFound")  # any error with only a message
        answer = {"message": answer.get("message") or answer.get("Message")}
    if shape:
        RpcV2CBORSerializer()._serialize_data_item(body, answer, shape)
    return Response(bytes(body), response.status_code, headers, mimetype="application/cbor")
