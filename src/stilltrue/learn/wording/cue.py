"""The shape of a cue, and the pieces that the languages share.

Cues are matched against a sentence in lower case, without accents, where `CODE` stands for inline code, a
path or an identifier and `QUOTE` for quoted words.
"""

from __future__ import annotations

from typing import NamedTuple


class Cue(NamedTuple):
    """Evidence for or against a lesson. Of the cues in one `group` only the strongest counts."""

    group: str
    weight: float
    pattern: str


def any_of(words: str) -> str:
    """A pattern for any of these words. An underscore stands for a space."""
    return "(?:" + "|".join(words.split()).replace("_", " ") + ")"


TOOLS = any_of("""
    npm npx pnpm yarn bun bunx deno nvm node pip pip3 pipx pipenv poetry uv uvx conda mamba venv virtualenv pyenv
    python python3 pytest unittest tox nox ruff flake8 mypy pyright pylint jest vitest mocha playwright cypress
    eslint prettier biome tsc typescript javascript webpack vite cargo clippy rustup gofmt gradle gradlew maven mvn
    makefile cmake bazel mise asdf brew homebrew apt nix docker podman kubectl helm terraform ansible git gh jj
    rg ripgrep grep sed awk jq curl wget bash zsh powershell pwsh wsl tmux vim sudo ssh postgres postgresql mysql
    sqlite redis mongodb prisma tailwind zod pydantic axios lodash pathlib httpx dotnet composer bundler rspec
    windows macos linux ubuntu debian fedora nixos github gitlab jira
""")
