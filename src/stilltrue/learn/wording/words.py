"""Lists of words: tools, commands, and the words that say nothing about a subject."""

from stilltrue.text.word_lists import any_of, word_set

TOOLS = any_of("""
    npm npx pnpm yarn bun bunx deno nvm node pip pip3 pipx pipenv poetry uv uvx conda mamba venv virtualenv pyenv
    python python3 pytest unittest tox nox ruff flake8 mypy pyright pylint jest vitest mocha playwright cypress
    eslint prettier biome tsc typescript javascript webpack vite cargo clippy rustup gofmt gradle gradlew maven mvn
    makefile cmake bazel mise asdf brew homebrew apt nix docker podman kubectl helm terraform ansible git gh jj
    rg ripgrep grep sed awk jq curl wget bash zsh powershell pwsh wsl tmux vim sudo ssh postgres postgresql mysql
    sqlite redis mongodb prisma tailwind zod pydantic axios lodash pathlib httpx dotnet composer bundler rspec
    windows macos linux ubuntu debian fedora nixos github gitlab jira
""")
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

# In English and Portuguese.
FILLER = word_set("""
    a an the this that our my your we you i it is are be do does to of in on at for with by as and so also
    just please always use uses using used should must need here project repo repository codebase make sure
    actually remember o os as um uma e de da dos das em na nas nos para pra com por favor sempre usa usamos
    usar utilize deve devem gente aqui neste nesse projeto voce que
""")
DENIALS = word_set("not never no don't dont don avoid stop instead rather without nao nunca jamais evite sem")
CLAUSE_ENDS = word_set(". , ; ! ? but because mas porque") | {"\n"}
ORDERING = word_set("over before after than antes depois")
