"""Sends requests for real hosts to their stand-ins. A subprocess loads this file by itself, through PYTHONPATH."""

import json
import os
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter

ROUTES = "STAND_IN_ROUTES"

# curl would go round both this routing and the tests' ban on outside sockets.
os.environ["YF_DISABLE_CURL_CFFI"] = "1"

_send = HTTPAdapter.send


def send_to_stand_in(adapter, request, **options):
    url = urlsplit(request.url)
    if url.hostname in ("127.0.0.1", "localhost"):
        return _send(adapter, request, **(options | {"proxies": {}}))
    address = json.loads(os.environ[ROUTES]).get(url.hostname)
    if not address:  # as on a machine without a network
        raise requests.ConnectionError(f"Max retries exceeded: {url.hostname} has no stand-in", request=request)
    routed = request.copy()
    routed.url = address + request.path_url
    routed.headers["Host"] = url.hostname
    reply = _send(adapter, routed, **(options | {"proxies": {}}))
    reply.request, reply.url = request, request.url
    return reply


if __name__ == "sitecustomize":
    HTTPAdapter.send = send_to_stand_in
