"""What tells a better way to run a command from a different command."""

from stilltrue.learn.wording.cue import any_of, word_set

# Programs that can stand in for each other.
FAMILIES = (
    word_set("npm pnpm yarn bun deno make gmake just task mise"),
    word_set("npx pnpx bunx"),
    word_set("python py uv poetry pdm pipenv hatch"),
    word_set("pip pipx uv poetry pdm conda"),
    word_set("docker podman docker-compose podman-compose"),
    word_set("sh bash zsh pwsh powershell"),
    word_set("gradle gradlew mvn mvnw"),
    word_set("node tsx ts-node bun deno"),
    word_set("terraform tofu"),
)
# Words before a command that only change where or how it runs.
LAUNCHERS = word_set("run exec x -m -- uvx pipenv hatch bundle env xvfb-run compose").union(*FAMILIES)
_LOOKS = any_of("""
    ls cat head tail less sed awk grep rg ag find fd which type command where test diff cmp stat file wc echo
    printf pwd ps pgrep lsof sleep jq tree true printenv date du df nl stilltrue
""")
_GIT_LOOKS = any_of("status diff log show branch blame rev-parse ls-files grep remote reflog config")
# Looking around is no step of a procedure.
LOOKING = rf"(?:{_LOOKS}|git {_GIT_LOOKS}|\[|env$)(?: |$)"
# A skill is run without a second thought, so it may not hold these.
DESTRUCTIVE = (
    r"\bsudo\b|\bgit push\b.* (?:--force(?!-)|-f\b)|\bgit reset --hard|\bgit clean -\w*f|--no-verify\b|"
    r"\bchmod (?:-R )?0?777|\brm -\w*[rR]\w* +(?:[/~*]|\$|\.\.)|\bmkfs\b|\bdd .*of=/dev/|"
    r"(?i:\bdrop (?:database|table)\b)"
)
