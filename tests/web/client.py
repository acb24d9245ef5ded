"""Requests to a running page, as a browser would make them."""

import html
import re
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit


class Answer(NamedTuple):
    status: int
    headers: dict
    body: str

    @property
    def text(self):
        """The page's words, without its markup."""
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.body)).split())

    @property
    def note_ids(self):
        return re.findall(r'data-row href="/notes/(\w+)', self.body)

    @property
    def items(self):
        """The handles of the review's items."""
        return re.findall(r'form="bulk" name="item" value="([^"]*)"', self.body)

    def field(self, name):
        found = re.search(rf'name="{name}"(?: value="([^"]*)"|[^>]*>\n([^<]*)</textarea>)', self.body)
        return html.unescape(found[1] or found[2] or "")


class Client:
    def __init__(self, url):
        parts = urlsplit(url)
        self.port = parts.port
        self.origin = f"http://{parts.netloc}"
        [self.token] = parse_qs(parts.query)["token"]

    def target(self, path, **query):
        return f"{path}?{urlencode({'token': self.token, **query})}"

    def address(self, path, **query):
        return self.origin + self.target(path, **query)

    def send(self, method, target, body=None, **headers):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, target, body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())

    def get(self, path, **query):
        return self.send("GET", self.target(path, **query))

    def post(self, path, **fields):
        """Submit a form, and follow where it leads."""
        answer = self.send("POST", self.target(path), urlencode(fields, doseq=True), Origin=self.origin)
        return self.send("GET", answer.headers["Location"]) if answer.status == 303 else answer
