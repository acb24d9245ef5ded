"""Running checks straight against a folder, with no store."""

from stilltrue.checks.anchor import Anchor
from stilltrue.checks.checker import checker_for
from stilltrue.checks.derive.deriver import Deriver
from stilltrue.checks.result import verdict
from stilltrue.checks.spec import compile_check, spell
from stilltrue.config.routing import resolve


def derive(folder, text, cwd=None):
    return Deriver(str(folder), str(cwd or folder)).derive(text)


def plain(specs):
    return [spell(compile_check(spec), marks=False, hints=False) for spec in specs]


def declare(folder, *specs):
    return [Anchor(str(folder), str(folder)).normalise(spec) for spec in specs]


def results(folder, specs, *, trusted=False, scope=None):
    settings = resolve(str(folder))
    checker = checker_for(settings)
    checks = [compile_check(spec) for spec in specs]
    for check in checks if trusted else ():
        checker.allow(check, "note")
    return checker.run(checks, settings.scopes[0] if scope is None else scope, "note")


def result(folder, spec, **options):
    return results(folder, [spec], **options)[0]


def verdict_of(folder, specs, **options):
    assert specs
    return verdict(results(folder, specs, **options))
