"""Options that many commands take, and the profile and workspace that they select."""

from functools import partial
from typing import Any

import click

from stilltrue.cli import output
from stilltrue.config.caller import agents_session
from stilltrue.memory.context import Context
from stilltrue.note import split_list


def _keep(context: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        context.meta[f"stilltrue.{option.name}"] = value


_list_option = partial(click.option, metavar="A,B", type=split_list)
_json = click.option("--json", is_flag=True, expose_value=False, callback=_keep, help="Print JSON.")
profile = click.option(
    "--profile", metavar="NAME", expose_value=False, callback=_keep, help="Use this profile."
)
workspace = click.option("--workspace", metavar="PATH", help="The project, if not the one that you are in.")
is_global = click.option("--global", "is_global", is_flag=True, help="For every project.")
all_workspaces = click.option("--all", "all_workspaces", is_flag=True, help="Cover every workspace.")
tags = _list_option("--tags", help="Tags, with commas between.")
paths = _list_option("--paths", help="Globs from the project's root. Touching a match brings it.")
when = _list_option("--when", help="Words of the tasks that it matters for.")
sessions_db = click.option("--sessions-db", metavar="PATH", help="Devin's sessions.db, if it is elsewhere.")
fix = click.option(
    "--fix", is_flag=True, help="Follow proven moves and renames. A terminal also offers new values."
)


class Command(click.Command):
    """It takes `--json` and `--profile`. Its last argument may be a text that starts with a dash: "--force is bad"."""

    def __init__(self, *args: Any, **attributes: Any) -> None:
        super().__init__(*args, **attributes)
        profile(_json(self))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        valued = {name for param in self.params if not getattr(param, "is_flag", True) for name in param.opts}
        for position, given in enumerate(args if "--" not in args else ()):
            is_option = given.partition("=")[0] in valued or (position > 0 and args[position - 1] in valued)
            if given.startswith("-") and len(given.split()) > 1 and not is_option:
                return super().parse_args(ctx, [*args[:position], *args[position + 1 :], "--", given])
        return super().parse_args(ctx, args)


class Group(click.Group):
    command_class = Command


def without_unset(flags: dict[str, Any]) -> dict[str, Any]:
    """For a use case whose arguments are named as the options are, and have defaults of their own."""
    return {name: value for name, value in flags.items() if value is not None}


def chosen_profile() -> str | None:
    return click.get_current_context().meta.get("stilltrue.profile")


def caller(workspace: str | None = None) -> Context:
    """Whom a command acts for, and where. `--workspace` excludes `--all` and `--global` in every command."""
    given = click.get_current_context().params
    for flag, name in (("--all", "all_workspaces"), ("--global", "is_global")):
        exclusive({"--workspace": given.get("workspace"), flag: given.get(name)})
    context = Context(workspace, chosen_profile())
    if start := agents_session():
        context.stay_in(start)
    for key in context.settings.unknown:
        output.warn(f"stilltrue: {context.settings.config} has a key that means nothing: {key}")
    return context


def exclusive(given: dict[str, object]) -> None:
    """Refuse options that contradict each other."""
    used = [name for name, value in given.items() if value]
    if len(used) > 1:
        raise click.UsageError(f"{' and '.join(used)} cannot be used together.")
