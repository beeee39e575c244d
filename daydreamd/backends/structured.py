"""Backends that pass a request's schema and output limit on to their provider."""

import logging
import re
from abc import abstractmethod
from dataclasses import replace

from daydreamd.backends.base import BackendError, Completion, Provider, Request, Transient

log = logging.getLogger(__name__)

_ABOUT_THE_SCHEMA = re.compile(
    r"schema|response.format|output.(config|format)|structured.output|grammar|requested parameters", re.IGNORECASE
)


class StructuredProvider(Provider):
    def __init__(self) -> None:
        self._without_schemas: set[str] = set()

    @abstractmethod
    def send(self, request: Request) -> Completion: ...

    @abstractmethod
    def price(self, request: Request) -> float | None: ...

    def complete(self, prompt: str, *, model: str) -> Completion:
        return self.answer(Request(prompt, model))

    def estimate(self, prompt: str, model: str) -> float | None:
        return self.price(Request(prompt, model))

    def answer(self, request: Request) -> Completion:
        """Only the server knows whether a model takes a schema. Our prompts also ask for the shape in words."""
        if request.schema and request.model not in self._without_schemas:
            try:
                return self.send(request)
            except BackendError as error:
                if error.usage or isinstance(error, Transient) or not _ABOUT_THE_SCHEMA.search(str(error)):
                    raise
                log.info("Asking %s without a schema: %s", request.model, error)
                self._without_schemas.add(request.model)
        return self.send(replace(request, schema=None))
