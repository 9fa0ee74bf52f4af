"""Log lines, as text or JSON. Each names the namespace, run and group that it is about."""

import json
import logging
import re
from datetime import UTC, datetime
from typing import Any

from pythonjsonlogger.json import JsonFormatter

from onelane.api.fields import printable

_FIELDS = ("namespace", "run", "job", "group", "phase", "reason")


def _fields(record: logging.LogRecord) -> dict[str, str]:
    """Only these: libraries attach whole objects to their records."""
    return {name: str(value) for name in _FIELDS if (value := getattr(record, name, None))}


def _one_word(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if re.search(r'[\s"=]', text) else text


class _TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        fields = "".join(f" {name}={_one_word(value)}" for name, value in _fields(record).items())
        return printable(super().formatMessage(record) + fields)


class _JsonFormatter(JsonFormatter):
    def add_fields(self, log_data: dict[str, Any], record: logging.LogRecord, message_dict: dict[str, Any]) -> None:
        log_data["timestamp"] = datetime.fromtimestamp(record.created, UTC)
        log_data.update(level=record.levelname, logger=record.name, message=record.message)
        log_data.update(_fields(record) | message_dict)


def configure(*, as_json: bool, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter() if as_json else _TextFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("onelane").setLevel(level)
