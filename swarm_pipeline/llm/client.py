"""One request through the openai client. Everything that can go wrong with it becomes a Fault."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from swarm_pipeline.llm.endpoint import Endpoint
from swarm_pipeline.llm.faults import Fault, Outage, RateLimited, Stop
from swarm_pipeline.llm.question import Question, one_line

MAX_REPLY_BYTES = 2**22
MAX_WAIT_SECONDS = 60
_NO_CREDIT = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
}


class Usage(BaseModel):
    prompt_tokens: int = Field(ge=0, lt=10**12)
    completion_tokens: int = Field(ge=0, lt=10**12)
    cost: float | None = Field(None, ge=0, allow_inf_nan=False)  # OpenRouter reports what it charged


@dataclass(frozen=True)
class Completion:
    content: str
    refusal: str | None
    finish_reason: str | None
    usage: Usage | None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    error: Any = None


class _Body(BaseModel):
    choices: list[_Choice] | None = None
    usage: Usage | Any = Field(None, union_mode="left_to_right")
    error: Any = None


class Client:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint, self._timeout = endpoint, timeout
        self._key = endpoint.key.get_secret_value().strip() if endpoint.key else ""
        self._openai = openai.OpenAI(
            base_url=endpoint.url,
            api_key=self._key or "none",
            timeout=timeout,
            max_retries=0,  # its own retries would repeat calls that failed for lack of credit
            http_client=openai.DefaultHttpxClient(trust_env=not endpoint.is_local),
        )
        # Ollama ignores max_completion_tokens, and OpenAI's reasoning models reject max_tokens.
        self._limit_name = "max_completion_tokens" if endpoint.server == "openai" else "max_tokens"
        self._options: dict[str, Any] = {"temperature": 0}

    def close(self) -> None:
        self._openai.close()

    def complete(self, question: Question[Any], limit: int) -> Completion:
        if not (self._key.isascii() and self._key.isprintable()):
            raise Stop(f"{self._endpoint.key_name} holds characters that no key has; paste it again")
        if not self._key and self._endpoint.server in ("openai", "openrouter"):
            raise Stop(f"there is no key for {self._endpoint.host}; set {self._endpoint.key_name}")
        options = {self._limit_name: limit, **self._options}
        try:
            return self._read(self._post(question, options))
        except openai.APIStatusError as error:
            if error.status_code in (400, 404) and self._do_without(options, str(error.body)):
                return self.complete(question, limit)
            raise self._explain(error.status_code, error.body, error.response.headers) from None
        except (openai.APITimeoutError, httpx2.TimeoutException):
            remedy = "raise llm.timeout_seconds if the model is slow"
            raise Outage(f"no answer in {self._timeout:g} s; {remedy}", maybe_billed=True) from None
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            if isinstance(error.__cause__, httpx2.ConnectError):
                raise Outage(f"{self._endpoint.host} cannot be reached; check the server and the network") from None
            raise Outage(f"{self._endpoint.host} broke off its reply", maybe_billed=True) from None

    def _post(self, question: Question[Any], options: dict[str, Any]) -> bytes:
        # OpenRouter otherwise routes to providers that ignore the schema.
        routing = {"provider": {"require_parameters": True}} if self._endpoint.server == "openrouter" else None
        deadline, body = time.monotonic() + self._timeout, bytearray()
        with self._openai.chat.completions.with_streaming_response.create(
            model=self._endpoint.name,
            messages=[{"role": "system", "content": question.system}, {"role": "user", "content": question.prompt}],
            response_format=_response_format(question.form),  # type: ignore[arg-type]
            extra_body=routing,
            **options,
        ) as response:
            # The client's timeout is for silence, so alone it would let a trickle go on for ever.
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("too slow")
                if len(body) > MAX_REPLY_BYTES:
                    raise Outage(f"{self._endpoint.host} sent more than {MAX_REPLY_BYTES:,} bytes", maybe_billed=True)
        return bytes(body)

    def _read(self, raw: bytes) -> Completion:
        try:
            body = _Body.model_validate_json(raw)
        except ValidationError:
            body = _Body()
        choice = body.choices[0] if body.choices else None
        if error := body.error or (choice and choice.error):  # OpenRouter sends these with HTTP 200
            code = error.get("code") if isinstance(error, dict) else None
            raise self._explain(code if isinstance(code, int) else 502, error, {})
        if not choice:
            raise Outage(f"{self._endpoint.host} did not send a chat completion; check that its URL ends in /v1")
        usage = body.usage if isinstance(body.usage, Usage) else None
        return Completion(choice.message.content or "", choice.message.refusal, choice.finish_reason, usage)

    def _do_without(self, sent: dict[str, Any], complaint: str) -> bool:
        """Give up an option that this model rejects, if the complaint is about one."""
        if "max_tokens" in sent and "max_completion_tokens" in complaint:
            self._limit_name = "max_completion_tokens"
        elif "temperature" in sent and ("temperature" in complaint or "requested parameters" in complaint):
            self._options = {}
        else:
            return False
        return True

    def _explain(self, status: int, error: object, headers: Any) -> Fault:
        host, details = self._endpoint.host, error if isinstance(error, dict) else {"message": error}
        if status == 402 or {str(details.get("type")), str(details.get("code"))} & _NO_CREDIT:
            return Stop(f"the account at {host} is out of credit; add some, then run again to resume")
        if status == 401:  # its message quotes part of the key
            return Stop(f"{host} did not accept the key; check {self._endpoint.key_name}")
        message = str(details.get("message") or "no details")
        message = message.replace(self._key, "[key]") if self._key else message
        said = f"{host} said (HTTP {status}): {one_line(message, 200)}"
        if status == 404:
            return Stop(f"{said}; check the model's name and the server's URL")
        if details.get("type") == "exceed_context_size_error":
            return Fault(f"{said}; start the server with a larger context")
        if status not in (408, 409, 429) and status < 500:
            return Fault(said)
        wait = _requested_wait(headers)
        if wait and wait > MAX_WAIT_SECONDS:
            return Stop(f"{said}; run again in {wait:.0f} s to resume")
        return RateLimited(said, wait) if status == 429 else Outage(said, wait)


def _requested_wait(headers: Any) -> float | None:
    for name, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        if (text := headers.get(name, "")).replace(".", "", 1).isdecimal():
            return float(text) / unit
    return None


@cache
def _response_format(form: type[BaseModel]) -> Any:
    strict = openai.pydantic_function_tool(form)["function"]["parameters"]
    return {"type": "json_schema", "json_schema": {"name": form.__name__, "strict": True, "schema": _untitled(strict)}}


def _untitled(schema: Any) -> Any:
    """Titles only repeat the fields' names, and are paid for in every prompt."""
    if isinstance(schema, list):
        return [_untitled(each) for each in schema]
    if isinstance(schema, dict):
        return {name: _untitled(part) for name, part in schema.items() if name != "title" or isinstance(part, dict)}
    return schema
