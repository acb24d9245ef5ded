"""What tells a better way to run a command from a different command."""

from stilltrue.learn.wording.cue import word_set

# Programs that can stand in for each other.
FAMILIES = (
    word_set("npm pnpm yarn bun deno make gmake just task mise"),
    word_set("npx pnpx bunx"),
    word_set("python python2 python3 py"),
    word_set("pip pip3 pipx uv poetry pdm conda"),
    word_set("docker podman docker-compose podman-compose"),
    word_set("sh bash zsh pwsh powershell"),
    word_set("gradle gradlew mvn mvnw"),
    word_set("node tsx ts-node bun deno"),
    word_set("terraform tofu"),
)
# Words before a command that only change where or how it runs.
WRAPPERS = word_set("""
    uv uvx poetry pdm pipenv hatch rye conda run exec npx pnpm yarn bun bunx npm python python3 py -m bundle mise x
    nix develop -c -- direnv . bash sh zsh node env xvfb-run dotenv cd source && docker compose
""")
# Looking around is no step of a procedure.
LOOKING = word_set("""
    ls cat head tail less sed awk grep rg ag find fd which type command where test [ diff cmp stat file wc echo
    printf pwd ps pgrep lsof sleep jq tree true printenv date du df nl stilltrue
""")
# When one of these fails, the cause is not how it was started.
NOT_A_HABIT = LOOKING | word_set("""
    cd git gh curl wget ping kill pkill timeout rm mv cp mkdir touch chmod chown sudo ssh
""")
NOT_FOUND = (126, 127)
# The files that show that a project is run with a tool.
TOOL_FILES = {
    "npm": ("package-lock.json",),
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "uv": ("uv.lock",),
    "poetry": ("poetry.lock",),
    "pdm": ("pdm.lock",),
    "pipenv": ("Pipfile",),
    "bundle": ("Gemfile",),
    "mise": ("mise.toml",),
}
GIT_LOOKING = word_set("status diff log show branch blame rev-parse ls-files grep remote reflog config")
# A skill is run without a second thought, so it may not hold these.
DESTRUCTIVE = (
    r"\bsudo\b|\bgit push\b.* (?:--force(?!-)|-f\b)|\bgit reset --hard|\bgit clean -\w*f|--no-verify\b|"
    r"\bchmod (?:-R )?0?777|\brm -\w*[rR]\w* +(?:[/~*]|\$|\.\.)|\bmkfs\b|\bdd .*of=/dev/|"
    r"(?i:\bdrop (?:database|table)\b)"
)
