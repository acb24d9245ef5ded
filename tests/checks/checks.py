"""Running checks straight against a folder, with no store."""

from stilltrue.checks.checker import checker_for, verdict
from stilltrue.checks.derive.deriver import Deriver
from stilltrue.checks.spec import compile_check, normalise, spell
from stilltrue.config.routing import resolve


def derive(folder, text, cwd=None):
    return Deriver(str(folder), str(cwd or folder)).derive(text)


def plain(specs):
    return [spell(compile_check(spec), marks=False) for spec in specs]


def declare(folder, *specs):
    return [normalise(spec, str(folder), str(folder)) for spec in specs]


def results(folder, specs, *, processes=True, trusted=False, scope=None):
    settings = resolve(str(folder))
    checker = checker_for(settings, processes=processes)
    checks = [compile_check(spec) for spec in specs]
    for check in checks if trusted else ():
        checker.allow(check, "note")
    return checker.run(checks, settings.scopes[0] if scope is None else scope, "note")


def result(folder, spec, **options):
    return results(folder, [spec], **options)[0]


def verdicts(folder, specs, **options):
    """What the CLI says, and what the prompt path says when no session start has run."""
    assert specs
    return tuple(verdict(results(folder, specs, processes=allowed, **options)) for allowed in (True, False))


STALE = ("stale", "stale")
VERIFIED = ("verified", "verified")
UNVERIFIABLE = ("unverifiable", "unverifiable")
