"""The templates, in which every value is text: never markup, and never a hidden or reordering character."""

import time
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from stilltrue.base.plural import counted
from stilltrue.config.workspace import name_of
from stilltrue.note import digest
from stilltrue.text.plaintext import plain
from stilltrue.web import wording

_SPANS = ((86400, "day"), (3600, "hour"), (60, "minute"))


def _ago(timestamp: str) -> str:
    seconds = time.time() - datetime.fromisoformat(timestamp).timestamp()
    spans = (f"{counted(int(seconds // span), unit)} ago" for span, unit in _SPANS if seconds >= span)
    return next(spans, "just now")


def _visible(value: object) -> object:
    """A form's values are escaped in the template, and so come here as markup and go back unchanged."""
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return plain(str(value).replace("\r\n", "\n")) if is_text else value


TEMPLATES = Environment(
    loader=PackageLoader("stilltrue.web"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_visible,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(
    ago=_ago, counted=counted, grouped="{:,}".format, workspace_name=name_of, digest=digest
)
TEMPLATES.globals["wording"] = wording
