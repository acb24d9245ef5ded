"""The commands, grouped by job. A command's module is imported only when it runs."""

from importlib import import_module

import click

from stilltrue.cli import options

# Job: {command: (module under `stilltrue.cli`, example arguments)}
JOBS: dict[str, dict[str, tuple[str, str]]] = {
    "Set up": {
        "install-hooks": ("setup", "--dry-run"),
        "uninstall-hooks": ("setup", "--harness cursor"),
        "doctor": ("setup", "--fix"),
        "config": ("config", "set profile personal"),
    },
    "Write": {
        "retain": ("write", '"We deploy with scripts/deploy.sh" --tags deploy'),
        "supersede": ("write", 'k3f9 "We deploy with scripts/ship.sh"'),
        "edit": ("write", "k3f9 --pin"),
        "retract": ("write", "k3f9 m2xq"),
        "restore": ("write", "k3f9"),
        "purge": ("sync", "k3f9"),
    },
    "Read": {
        "recall": ("search", '"how do we deploy"'),
        "prime": ("read", '--prompt "ship the release" --explain'),
        "list": ("read", "--status proposed"),
        "show": ("read", "k3f9"),
        "history": ("read", "k3f9"),
        "ui": ("read", "--port 8765"),
    },
    "Review": {
        "review": ("review", ""),
        "approve": ("waiting", "k3f9 m2xq"),
        "quarantine": ("waiting", "--release k3f9"),
        "conflicts": ("waiting", "--all"),
        "screen": ("waiting", '"Never push to main"'),
    },
    "Check": {
        "verify": ("check", "--fix"),
        "check": ("check", "k3f9"),
        "survey": ("check", ""),
        "trust": ("check", "k3f9"),
        "audit": ("audit", "--since main"),
    },
    "Learn": {
        "extract": ("learn", "--all --dry-run"),
        "skills": ("learn", "extract --out drafts"),
        "dream": ("learn", "--dry-run"),
    },
    "Share": {
        "share": ("share", "k3f9"),
        "import": ("share", "CLAUDE.md"),
        "export": ("share", "--out memories.jsonl"),
        "sync": ("sync", "--remote git@example.com:me/memory.git"),
        "adopt": ("sync", "example.com/acme/old-name"),
        "checkout": ("sync", "open"),
        "mcp": ("share", ""),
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
        # `extract` is defined before `skills extract`, and so is found first.
        command = next(each for each in members if isinstance(each, click.Command) and each.name == cmd_name)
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
@options.profile
def stilltrue() -> None:
    """Memory for coding agents that checks whether it is still true."""
