"""The commands, grouped by job. A command's module is imported only when it runs."""

from __future__ import annotations

from importlib import import_module

import click

from stilltrue.cli.options import profile_option

# Job: {command: (module under `stilltrue.cli`, example arguments)}
JOBS: dict[str, dict[str, tuple[str, str]]] = {
    "Set up": {
        "install-hooks": ("setup", "--dry-run"),
        "uninstall-hooks": ("setup", "--harness cursor"),
        "doctor": ("doctor", "--fix"),
        "config": ("configuring", "set profile personal"),
    },
    "Write": {
        "retain": ("writing", '"We deploy with scripts/deploy.sh" --tags deploy'),
        "supersede": ("writing", 'k3f9 "We deploy with scripts/ship.sh"'),
        "edit": ("writing", "k3f9 --pin"),
        "retract": ("writing", "k3f9"),
        "restore": ("writing", "k3f9"),
        "purge": ("purging", "k3f9"),
    },
    "Read": {
        "recall": ("recalling", '"how do we deploy"'),
        "prime": ("recalling", '--prompt "ship the release" --explain'),
        "list": ("browsing", "--status proposed"),
        "show": ("browsing", "k3f9"),
        "history": ("browsing", "k3f9"),
        "ui": ("ui", "--port 8765"),
    },
    "Review": {
        "review": ("review", ""),
        "approve": ("reviewing", "k3f9 m2xq"),
        "quarantine": ("reviewing", "--release k3f9"),
        "conflicts": ("reviewing", "--all"),
        "screen": ("reviewing", '"Never push to main"'),
    },
    "Check": {
        "verify": ("checking", "--fix"),
        "check": ("checking", "k3f9"),
        "survey": ("checking", ""),
        "trust": ("checking", "k3f9"),
        "audit": ("checking", "AGENTS.md"),
    },
    "Learn": {
        "extract": ("learning", "--all --dry-run"),
        "skills": ("learning", "extract --out drafts"),
        "dream": ("dreaming", "--dry-run"),
    },
    "Share": {
        "import": ("transfer", "CLAUDE.md"),
        "export": ("transfer", "--out memories.jsonl"),
        "sync": ("syncing", "--remote git@example.com:me/memory.git"),
        "checkout": ("syncing", "open"),
        "mcp": ("serve_mcp", ""),
    },
}
COMMANDS = {name: entry for commands in JOBS.values() for name, entry in commands.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, example = COMMANDS[cmd_name]
        members = vars(import_module(f"stilltrue.cli.{module}")).values()
        # A subcommand may share its name with a command.
        commands = [member for member in members if isinstance(member, click.Command)]
        nested = [
            sub for group in commands if isinstance(group, click.Group) for sub in group.commands.values()
        ]
        command = next(member for member in commands if member.name == cmd_name and member not in nested)
        command.epilog = f"\b\nExample:\n  stilltrue {cmd_name} {example}".rstrip()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, commands in JOBS.items():
            with formatter.section(job):
                for name, (_, example) in commands.items():
                    command = self.get_command(ctx, name)
                    formatter.write_dl([(name.ljust(15), command.get_short_help_str(200) if command else "")])
                    formatter.write(f"{'':19}$ stilltrue {name} {example}".rstrip() + "\n")


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="stilltrue", message="stilltrue %(version)s")
@profile_option
def stilltrue() -> None:
    """Memory for coding agents that checks whether it is still true."""
