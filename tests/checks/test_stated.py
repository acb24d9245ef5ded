"""Names, values, versions, tasks and trees: each is checked as a stored note and as a line of an agent file."""

import os

import pytest

from stilltrue import Memory
from stilltrue.checks.check import Check
from tests.sandbox import commit, write_files

UTIL = "def compress_schema(schema):\n    return {key: schema[key] for key in sorted(schema)}\n"
SAVE = "def save(\n    title: str,\n    folder: dict[str, int] = f(1),\n    tags=(),\n): ...\n"
PYPROJECT = '[project]\nname = "shop"\nrequires-python = ">=3.10"\ndependencies = ["httpx>=0.27"]\n'
PACKAGE = '{"dependencies": {"react": "^18.2.0", "zod": "3.22.0"}, "engines": {"node": ">=20"}}'
POM = (
    "<project><properties><java.version>17</java.version></properties><dependencies><dependency>"
    "<artifactId>guava</artifactId><version>32.1.0</version></dependency></dependencies></project>"
)
CARGO = '[package]\nname = "shop"\nrust-version = "1.75"\n[dependencies]\ntokio = { version = "1.38" }\n'
GO_MOD = "module shop\n\ngo 1.22\n\nrequire (\n\tgithub.com/spf13/cobra v1.8.0\n)\n"
GRADLE = 'kotlin { jvmToolchain(17) }\ndependencies { implementation("io.ktor:ktor-server:2.3.0") }\n'
API = '{"name": "@shop/api", "scripts": {"migrate": "x"}}'
DJANGO = '[project]\ndependencies = ["django==5.1.2"]\n'
LOCK = '[[package]]\nname = "django"\nversion = "5.1.2"\n'
CLOSE = "package a\n\nfunc (c *Cart) Flush() {\n}\n"

# A text, its file, an edit of that file which undoes the text, and what is then said.
UNDONE = [
    ("Retry if it fails. `MAX_RETRIES` is 3", "net.py", "MAX_RETRIES = 3\n", "3", "7", "`MAX_RETRIES` is now 7"),
    ("When deploying keep `DEBUG = False`", "conf.py", "DEBUG = False\n", "False", "True", "`DEBUG` is now True"),
    ("Pass `--dry-run` to preview", "a.go", 'package a\ntype o struct {\n\tD bool `long:"dry-run"`\n}\n', "dry-run",
     "plan", "--dry-run"),
    ("`pyproject.toml` sets `timeout = 5`", "pyproject.toml", "[tool.x]\ntimeout = 5\n", "5", "20", "is now 20"),
    ("`MAX_RETRIES` is 3", "src/net.py", "MAX_RETRIES = 3\n", "3", "7", "`MAX_RETRIES` is now 7"),
    ("`server.port` is 8080 in `app.yml`", "app.yml", "server:\n port: 8080\ndb:\n port: 9", "8080", "9", "now 9"),
    ("`tsconfig.json` has `strict: true`", "tsconfig.json", '{\n "strict": true\n}', "true", "false", "now false"),
    ("Call `compress_schema` from `util.py`", "util.py", UTIL, "compress_", "shrink_", "renamed to `shrink_schema` in"),
    ("Call compress_schema first", "util.py", UTIL, UTIL, "# compress_schema went\n", "no longer"),
    ("Sum with `Cart.total()`", "cart.py", "class Cart:\n    def total(self): ...\n", "def total",
     "sum = 0 #", "Cart.total"),
    ("Wrap it in `OrderQueue`", "a.ts", "export class OrderQueue {}\n", "OrderQueue", "Jobs", "OrderQueue"),
    ("Call `LoadConfig`", "a.go", "func LoadConfig() error {\n}\n", "LoadConfig", "Read", "LoadConfig"),
    ("Call `parse_row`", "a.rs", "pub fn parse_row(a: u8) {}\n", "parse_row", "read", "parse_row"),
    ("Set `SHOP_DEBUG` to see queries", "a.py", 'os.environ["SHOP_DEBUG"]\n', "SHOP_DEBUG", "TRACE", "SHOP_DEBUG"),
    ("Pass `--dry-run` first", "cli.py", 'parser.add_argument("--dry-run")\n', "dry-run", "plan", "--dry-run"),
    ("Tune `pool_size` in `db.toml`", "db.toml", "pool_size = 4\n", "pool_size = 4", "", "pool_size"),
    ("List with `/api/orders`", "app.py", '@app.get("/api/orders")\n', "orders", "sales", "/api/orders"),
    ("It pushes `shop/sessions`", "a.go", 'const Ref = "shop/sessions"\n', "sessions", "v1", "shop/sessions"),
    ("Type `/reset-context` first", "a.ts", "case 'reset-context':\n", "reset-context", "wipe", "reset-context"),
    ("The state is `'cwd-changed'`", "a.ts", "type State = 'cwd-changed'\n", "cwd-changed", "moved", "cwd-changed"),
    ("Call `save(title, folder, tags)`", "a.py", SAVE, "folder", "directory", "no longer takes `folder`"),
    ('Call `save(folder="x")`', "a.py", SAVE, "folder", "directory", "no longer takes `folder`"),
    ("We use React 18", "package.json", PACKAGE, "^18.2.0", "^19.0.0", "React is now 19.0.0"),
    ("**react**: ^18.2.0 - views", "package.json", PACKAGE, "^18.2.0", "^19.0.0", "react is now 19.0.0"),
    ("react (REACT) - v18", "package.json", PACKAGE, "^18.2.0", "^19.0.0", "react is now 19.0.0"),
    ("Validate with `zod`", "package.json", PACKAGE, '"zod"', '"valibot"', "no longer a dependency"),
    ("`MODES` has `fast` and `safe`", "a.py", 'MODES = ["fast", "safe"]\n', ', "safe"', "", "lists `safe`"),
    ("It needs Node 20+", "package.json", PACKAGE, ">=20", ">=22", "Node is now 22"),
    ("It needs Python 3.10+", "pyproject.toml", PYPROJECT, "3.10", "3.12", "Python is now 3.12"),
    ("We use httpx for requests", "pyproject.toml", PYPROJECT, "httpx", "aiohttp", "no longer a dependency"),
    ("The MSRV is 1.75", "Cargo.toml", CARGO, "1.75", "1.80", "is now 1.80"),
    ("It runs on tokio 1.38", "Cargo.toml", CARGO, "1.38", "1.40", "tokio is now 1.40"),
    ("Build with Go 1.22", "go.mod", GO_MOD, "1.22", "1.23", "Go is now 1.23"),
    ("The commands use Cobra", "go.mod", GO_MOD, "spf13/cobra", "urfave/cli", "no longer a dependency"),
    ("Build with Java 17", "pom.xml", POM, ">17<", ">21<", "Java is now 21"),
    ("We are on Guava 32.1", "pom.xml", POM, "32.1.0", "33.0.0", "Guava is now 33.0.0"),
    ("Build with JDK 17", "build.gradle.kts", GRADLE, "17", "21", "JDK is now 21"),
    ("Run `mise run lint`", "mise.toml", '[tasks.lint]\nrun = "x"\n', "lint", "check", "no task lint"),
    ("Run `task lint`", "Taskfile.yml", "tasks:\n  lint:\n    cmd: x\n", "lint", "check", "no task lint"),
    ("Run `deno task dev`", "deno.json", '{"tasks": {"dev": "x"}}', "dev", "go", "no task dev"),
    ("Run `uv run poe fmt`", "pyproject.toml", '[tool.poe.tasks]\nfmt = "x"\n', "fmt", "f", "no script fmt"),
    ("Run `nox -s lint`", "noxfile.py", "@nox.session\ndef lint(s): ...\n", "lint", "tidy", "no session lint"),
    ("Run `./gradlew seed`", "build.gradle", 'tasks.register("seed") {}\n', "seed", "sow", "no task seed"),
    ("Run `npm run migrate -w apps/api`", "apps/api/package.json", API, "migrate", "up", "no script migrate"),
    ("Run `yarn workspace @shop/api migrate`", "apps/api/package.json", API, "migrate", "up", "no script migrate"),
    ("Run `pnpm --filter=api run migrate`", "apps/api/package.json", API, "migrate", "up", "no script migrate"),
    ("Run `make ship -C ops`", "ops/Makefile", "ship:\n", "ship", "send", "no target ship"),
    ("Run `./dev.sh reset`", "dev.sh", "case $1 in\n  up|reset) x ;;\nesac\n", "reset", "wipe", "reset"),
    ("Run `run.py --only gone`", "run.py", 'add_argument("--only", choices=["a", "gone"])\n', "gone", "b", "gone"),
    ("```sh\npytest t/a.py::test_sum\n```", "t/a.py", "def test_sum(): ...\n", "sum", "all", "test_sum"),
    ("We pin `example.com/core` at v0.0.17", "go.mod", "require example.com/core v0.0.17\n", "17", "38", "0.0.38"),
    ("`MODEL` is `small-2`", "a.ts", "export const MODEL =\n  'small-2'\n", "small", "large", "large-2"),
    ("`LIMIT` is 50", "a.py", "LIMIT = (\n    50\n)\n", "50", "80", "80"),
    ("`PORT` defaults to 3000", "a.ts", "listen(process.env.PORT || 3000)\n", "3000", "8080", "8080"),
    ("`DB_HOST` defaults to `main`", "a.py", 'host = os.getenv("DB_HOST", "main")\n', '"main"', '"pg"', "pg"),
    ("No new entries in `LEGACY_IDS`", "a.py", "LEGACY_IDS = [1]\n", "LEGACY_IDS = [1]", "", "LEGACY_IDS"),
    ("`RUN_MODES` has `fast` and `safe`", "a.py", 'RUN_MODES = ["fast", "safe"]\n', ', "safe"',
     ', "x"]\ny = ["safe"', "`safe`"),
    ("`Status` has `Open` and `Held`", "a.rs", "pub enum Status {\n Open,\n Held,\n}\n", "Held", "Shut", "`Held`"),
]  # fmt: skip

# A text, the files that bear it out, and a change (None deletes a file) that leaves it true.
STILL_TRUE = [
    ("The default shell is `sh`", {"go.mod": "module a\nrequire mvdan.cc/sh/v3 v3.8.0\n"}, {"go.mod": "module a\n"}),
    ("```\n**/*.{png,jpg}  - images\n```\nCall `compress_schema`", {"util.py": UTIL}, {"b.py": ""}),
    ("Set `SHOP_AUTO_MODE` first", {"run.sh": "export SHOP_AUTO_MODE=1\n"},
     {"run.sh": None, "examples/a.py": 'os.environ["SHOP_AUTO_MODE"]\n'}),
    ("Test against `tests.fake_server`", {"tests/a.py": "def fake_server(): ...\n", "tests/fake_server.py": ""},
     {"tests/a.py": ""}),
    ("It uses Go 1.22's own router", {"go.mod": GO_MOD}, {"go.mod": GO_MOD.replace("1.22", "1.23")}),
    ("Always use `open()` with an encoding", {"a.py": "class Door:\n    def open(self): ...\n", "b.py": "open('a')\n"},
     {"a.py": "class Door: ...\n"}),
    ("SQLAlchemy's `Session` is not thread-safe",
     {"a.py": "class Session:\n    one = two + three\n", "db.py": "from sqlalchemy import Session\nSession()\n"},
     {"a.py": "class Login:\n    one = two + three\n"}),
    ("The tool `fetch_user` gives a profile", {"a.py": "@tool()\ndef fetch_user(id):\n    return db.users.get(id)\n"},
     {"a.py": "@tool(name='fetch_user')\ndef load(id):\n    return db.users.get(id)\n"}),
    ("Run `uv run --directory api bin/seed.py`", {"api/bin/seed.py": "a = 1", "bin/seed.py": UTIL},
     {"bin/seed.py": None}),
    ("In `web/`, run `bash bin/a.sh`", {"web/bin/a.sh": "ls", "bin/a.sh": "pwd"}, {"bin/a.sh": None}),
    ("When `RETRIES` is 0, it fails at once", {"a.py": "RETRIES = 0\n"}, {"a.py": "RETRIES = 3\n"}),
    ("`Cart.Total()` sums", {"a.go": "package a\ntype Cart struct{}\nfunc (c *Cart) Total() {}\n"},
     {"a.go": "package a\ntype Cart struct {\n\tbase\n}\nfunc (c *base) Total() {}\n"}),
    ("`User.getName()` gives it", {"User.java": "class User {\n  String getName() { return name; }\n}\n"},
     {"User.java": "@Getter\nclass User {\n  String name;\n}\n"}),
    ("Use `formatDate` from `utils.ts`", {"utils.ts": "export function formatDate() {}\n"},
     {"utils.ts": 'export * from "./date"\n', "date.ts": "export function formatDate() {}\n"}),
    ("Skip it with `--no-cache`", {"cli.py": 'p.add_argument("--no-cache")\n'},
     {"cli.py": 'p.add_argument("--cache", action=BooleanOptionalAction)\n'}),
    ("With `gh run list`, pass `--branch`", {"cli.py": 'p.add_argument("--branch")\n'}, {"cli.py": ""}),
    ("```powershell\ngh run list `\n  --branch v1\n```", {"cli.py": 'p.add_argument("--branch")\n'}, {"cli.py": ""}),
    ("`tsconfig.json` has `noEmit: true`", {"tsconfig.json": '{"noEmit": true}'},
     {"tsconfig.json": '{"extends": "./base.json"}', "base.json": '{"noEmit": true}'}),
    ("`app.yml` sets `cache: true`", {"app.yml": "cache: true\n"}, {"app.yml": "cache: yes\n"}),
    ("We use Serilog 3.1", {"a.csproj": '<Project><PackageReference Include="Serilog" Version="3.1.1"/></Project>'},
     {"a.csproj": '<Project><PackageReference Include="Serilog" Version="[3.0,4.0)"/></Project>'}),
    ("We use httpx for HTTP", {"requirements.txt": "httpx\n"},
     {"requirements.txt": "", "environment.yml": "dependencies:\n  - httpx\n"}),
    ("Run `rake test`", {"Rakefile": "task :test do\nend\n"}, {"Rakefile": "Rake::TestTask.new\n"}),
    ("Call `compress_schema` first", {"util.py": UTIL}, {"util.py": None, "lib/schema.py": UTIL}),
    ("Call `compress_schema` from `util.py`", {"util.py": UTIL},
     {"util.py": "from lib import compress_schema\n", "lib.py": UTIL}),
    ("`MAX_RETRIES` is 3", {"a.py": "MAX_RETRIES = 3\n"}, {"a.py": "", "b.py": "MAX_RETRIES: int = 3  # tries\n"}),
    ("`MAX_RETRIES` is 3", {"a.py": "MAX_RETRIES = 3\n"}, {"a.py": "MAX_RETRIES = 1 + 2\n"}),
    ("`a.toml` sets `timeout = 5`", {"a.toml": "[db]\ntimeout = 5\n[web]\ntimeout = 9\n"},
     {"a.toml": "[db]\ntimeout=5\n"}),
    ("We use React 18", {"package.json": PACKAGE}, {"package.json": PACKAGE.replace("18.2", "18.3")}),
    ("Validate with `zod`", {"package.json": PACKAGE}, {"package.json": "{}", "web/package.json": PACKAGE}),
    ("We use React 18", {"package.json": PACKAGE}, {"package.json": "<<<<<<< ours\n"}),
    ("Snapshots use `cargo-insta`", {"mise.toml": '[tools]\n"cargo:cargo-insta" = "1"\n'},
     {"mise.toml": '[tools]\n"aqua:mitsuhiko/insta" = "1"\n'}),
    ("`a.toml` sets `ratio = 0.25`", {"a.toml": "ratio = 0.25\n"}, {"a.toml": "ratio = 2.5e-1\n"}),
    ("Run `ssh prod 'cd /srv/old && ./bin/a.sh'`", {"bin/a.sh": "a"}, {"bin/a.sh": None}),
    ("Call `parseCart()`", {"a.ts": "export function parseCart(a) { return JSON.parse(a).items }\n"},
     {"a.ts": "export function decode(a) { return JSON.parse(a).items }\nexport { decode as parseCart }\n"}),
    ("Run `tox -e lint`", {"tox.ini": "[testenv:lint]\n"}, {"tox.ini": "[tox]\nenvlist = py311, lint\n"}),
    ("Run `task lint`", {"Taskfile.yml": "tasks: {lint: x}"}, {"Taskfile.yml": "tasks: {a: {aliases: [lint]}}"}),
    ("Run `task lint`", {"Taskfile.yml": "tasks: {lint: x}"}, {"Taskfile.yml": "tasks: {"}),
    ("Run `task db:up`", {"Taskfile.yml": "tasks: {'db:up': x}"}, {"Taskfile.yml": "includes: {db: db.yml}"}),
    ("`LIMIT` is 50 in `a.lua`", {"a.lua": "LIMIT = 50\n"}, {"a.lua": "local LIMIT = 50\nif a then\n LIMIT = 3\nend"}),
    ("`PORT` is 80 in `a.py`", {"a.py": "PORT = 80\n"}, {"a.py": 'serve(getenv(\n"PORT",\n80))'}),
    ("`port` is 80 in `a.toml`", {"a.toml": "port = 80\n"}, {"a.toml": "port = 80\n<<<<<<< ours\n"}),
    ("Never call `compress_schema`", {"util.py": UTIL}, {"util.py": ""}),
    ("Name helpers as verbs, e.g. `compress_schema`", {"util.py": UTIL}, {"util.py": ""}),
    ("Prefer `useMemo` for lists", {"a.ts": "import { useMemo } from 'react'\nuseMemo(f)\n"}, {"a.ts": ""}),
    ("Sum with `Cart.total()`", {"a.py": "class Cart:\n    def total(self): ...\n"},
     {"a.py": "class Cart(Base):\n    pass\n", "b.py": "class Base:\n    def total(self): ...\n"}),
    ("List with `/api/orders`", {"a.py": 'get("/api/orders")'}, {"a.py": 'get("/orders")'}),
    ("List with `/api/orders`", {"a.py": 'get("/api/orders")'}, {"a.py": "", "test_a.py": 'get("/api/orders")'}),
    ("Rebase on `origin/main`", {"ci.sh": 'git diff "origin/main"'}, {"ci.sh": None}),
    ("Call `save(title, folder)`", {"a.py": SAVE}, {"a.py": SAVE.replace("folder", "directory")}),
    ('Call `save(folder="x")`', {"a.py": SAVE}, {"a.py": "def save(**options): ...\n"}),
    ("```sh\n# Wrong:\nmake ship\n```", {"Makefile": "ship:\n"}, {"Makefile": "test:\n"}),
    ("```sh\nrm data/a.txt\nls > data/b.txt\n```", {"data/a.txt": "", "data/b.txt": ""},
     {"data/a.txt": None, "data/b.txt": None}),
    ("```sh\nPR_NUMBER=1\ngh pr view $PR_NUMBER\n```", {"a.py": 'env["PR_NUMBER"]'}, {"a.py": ""}),
    ("```sh\nnpx fetchAll\n```", {"a.ts": "export function fetchAll() {}"}, {"a.ts": ""}),
    ("- zod is too strict", {"package.json": PACKAGE}, {"package.json": "{}"}),
    ("Pass `--dry-run`", {"a.py": 'add_argument("--dry-run")'}, {"a.py": None, "b.py": 'print("Has --dry-run")'}),
    ("Set `SHOP_DEBUG`", {"a.py": "SHOP_DEBUG = 1"}, {"a.py": "", "b.py": 'getenv("SHOP_DEBUG")'}),
    ("Run `npx -y fetchAll`", {"a.ts": "export function fetchAll() {}"}, {"a.ts": ""}),
    ("Read `response.total()`", {"a.py": "class Cart:\n    def total(self): ...\n"}, {"a.py": ""}),
    ("Run `pnpm --filter api run migrate`", {"api/package.json": API},
     {"api/package.json": None, "a/package.json": '{"name": "api"}', "b/package.json": API}),
    ("It talks to editors via MCP", {"requirements.txt": "mcp"}, {"requirements.txt": "", "a.ts": "serve('mcp')"}),
    ("See `plugin.json`", {"a/b.json": "{}", "z/plugin.json": "{}"},
     {"z/plugin.json": None, "y/plugin.json": "{}"} | {f"m/{number}.ts": "{}" for number in range(120)}),
    ("Use the pnpm CLI", {"package.json": '{"scripts": {"test": "x"}}'}, {"package.json": "{}"}),
    ("See [`docs/x/`](https://example.com/other)", {"docs/x/a.md": "a"}, {"docs/x/a.md": None}),
    ("Before: `src/old/a.py`", {"src/old/a.py": "a"}, {"src/old/a.py": None}),
    ("Rules are in `gen/rules/`", {"gen/rules/a.md": "rule"},
     {"gen/rules/a.md": None, "rules/a.md": "rule", ".gitignore": "gen/\n"}),
    ("We use Django 5.1", {"pyproject.toml": DJANGO},
     {"pyproject.toml": DJANGO.replace("==5.1.2", ">=4.2"), "uv.lock": LOCK}),
    ("Build with Java 8", {".java-version": "8"}, {".java-version": "1.8"}),
    ("Build with Java 1.8", {"pom.xml": POM.replace("17", "1.8")}, {"pom.xml": POM.replace("17", "8")}),
    ("`RATE` is 0.5", {"a.py": "RATE = 0.5\n"}, {"a.py": "RATE = 0.50\n"}),
    ("We use httpx", {"pyproject.toml": PYPROJECT}, {"pyproject.toml": '[tool.new]\nneeds = ["httpx>=1"]\n'}),
    ("We use httpx", {"pyproject.toml": PYPROJECT}, {"pyproject.toml": "", "setup.py": 'setup(needs=["httpx"])'}),
    ("Validate with `zod`", {"package.json": PACKAGE}, {"package.json": PACKAGE.replace("zod", "@zod/mini")}),
    ("Run `tox -e py311`", {"tox.ini": "[testenv:py311]\n"}, {"tox.ini": "[tox]\nenvlist = py{310,311}\n"}),
    ("We use `httpx`", {"requirements.txt": "httpx\n"},
     {"requirements.txt": None, "pixi.toml": '[dependencies]\nhttpx = "*"\n'}),
    ("Run `tox -e lint`", {"tox.ini": "[testenv:lint]\n"}, {"tox.ini": None, "tox.toml": "[env.lint]\n"}),
    ("Run `rake seed`", {"Rakefile": "task :seed\n"}, {"Rakefile": "", "rakelib/a.rake": "task :seed\n"}),
    ("Run `npm start`", {"package.json": '{"scripts": {"start": "x"}}'}, {"package.json": "{}", "server.js": "1"}),
    ("Run `pnpm vitest`", {"package.json": '{"scripts": {"vitest": "x"}}'},
     {"package.json": '{"devDependencies": {"vitest": "1"}}'}),
    ("Run `npm run migrate -w api`", {"api/package.json": API, "package.json": API}, {"package.json": "{}"}),
    ("```sh\ngh run list \\\n  --branch v1\n```", {"a.py": 'add_argument("--branch")'}, {"a.py": ""}),
    ("Run `pnpm --filter api migrate`", {"api/package.json": API}, {"api/package.json": None, "b/package.json": API}),
    ("Run `git push --force`", {"a.py": 'add_argument("--force")'}, {"a.py": ""}),
    ("```\nicons/\n├── a.svg\n└── b.svg\n```", {"web/icons/a.svg": "1", "web/icons/b.svg": "2"},
     {"web/icons/a.svg": None, "web/icons/b.svg": None, "ui/icons/a.svg": "1", "ui/icons/b.svg": "2"}),
    ("Count the pods (kubectl get pods --watch) first", {"a.py": 'add_argument("--watch")'}, {"a.py": ""}),
    ("Take `compress_schema` from `util.py`", {"app/util.py": UTIL},
     {"app/util.py": None, "app/core/util.py": "from lib import compress_schema\n", "lib.py": UTIL}),
    ("`pool_size` is 4", {"a.toml": "pool_size = 4\n", "b.toml": "pool_size = 4\n"}, {"a.toml": None}),
    ("Tune `pool_size`", {"a.toml": "pool_size = 4\n", "b.toml": "pool_size = 5\n"}, {"a.toml": None}),
    ("`RUN_MODES` has `fast` and `safe`", {"a.py": 'RUN_MODES = ["fast", "safe"]\n'},
     {"a.py": 'RUN_MODES = ["fast", *OTHERS]\n'}),
    ("Run `run.py sync`", {"run.py": 'add_parser("sync")\n'},
     {"run.py": "import cli\n", "cli.py": 'add_parser("sync")\n'}),
    ("Log in with user names", {"go.mod": "require a.org/sys/user v1.0.0 // indirect\n"}, {"go.mod": ""}),
]  # fmt: skip

TREE = "The layout:\n\n```\nsrc/app/\n├── server/    # routes\n│   └── api.py\n└── main.py\n```"
APP = {"src/app/server/api.py": "api", "src/app/main.py": "main", "tests/server/api.py": "test"}

# The same, with a change after which something of the same name is left, and the text is false.
NAMESAKES = [
    ("See `limit.ts` in `src/auth/`", {"src/auth/limit.ts": "let a = 1", "src/auth/b.ts": ""},
     {"src/auth/limit.ts": None, "src/net/limit.ts": "let a = 1"}),
    ("Run `pytest t.py::TestA::test_x`", {"t.py": "class TestA:\n  def test_x(a): ...\nclass B:\n  def test_x(a): ..."},
     {"t.py": "class TestA: ...\nclass B:\n  def test_x(a): ..."}),
    ("Run `cd api && DB=1 npm run seed`",
     {"api/package.json": '{"scripts": {"seed": "a"}}', "web/package.json": '{"scripts": {"seed": "a"}}'},
     {"api/package.json": "{}"}),
    ("We pin `example.com/color` at v1.18.0",
     {"go.mod": "module a\nrequire example.com/color v1.18.0\n", "vendor/example.com/color/c.go": "package color"},
     {"go.mod": "module a\nrequire example.com/color v1.19.0\n"}),
    ("Call `compress_schema` first", {"util.py": UTIL}, {"util.py": "", "README.md": UTIL}),
    ("Call `compress_schema` first", {"util.py": UTIL}, {"util.py": '"""compress_schema is gone."""\n'}),
    ("Call `compress_schema` first", {"util.py": UTIL}, {"util.py": "", "b.py": "def f(compress_schema): ...\n"}),
    ("Call `compress_schema` from `util.py`", {"util.py": UTIL}, {"util.py": "", "lib.py": UTIL}),
    ("The root holds `packages/`", {"packages/a.js": "1", "a/b/packages/c.js": "2"}, {"packages/a.js": None}),
    ("The app is in `/service/frontend`", {"service/frontend/a.js": "1"}, {"service/frontend/a.js": None}),
    ("Read [the guide](docs/user%20guide.md)", {"docs/user guide.md": "1"}, {"docs/user guide.md": None}),
    ("Read [the guide](GUIDE.md)", {"GUIDE.md": "1"}, {"GUIDE.md": None, "docs/GUIDE.md": "1"}),
    ("Write `small = compress_schema(big) or big`", {"util.py": UTIL}, {"util.py": "# compress_schema"}),
    ("```sh\nshop sync --dry-run\n```", {"a.py": 'add_argument("--dry-run")'}, {"a.py": "# --dry-run"}),
    ("Try it with sync.py --dry-run", {"sync.py": 'add_argument("--dry-run")'}, {"sync.py": "# --dry-run"}),
    ("```sh\nSHOP_DEBUG=1 shop\n```", {"a.py": 'env["SHOP_DEBUG"]'}, {"a.py": "# SHOP_DEBUG"}),
    ("```sh\npytest t/a.py -q\n```", {"t/a.py": "1"}, {"t/a.py": None, "web/t/a.py": "2"}),
    ("```\n├── a.py  # has compress_schema\n└── b.py\n```", {"a.py": UTIL, "b.py": ""}, {"a.py": ""}),
    (TREE, APP, {"src/app/server/api.py": None}),
    ("```\n├── bin/  # a.sh and b.sh\n└── b.py\n```", {"bin/a.sh": "", "bin/b.sh": "", "b.py": ""}, {"bin/a.sh": None}),
    ("```\n/home/ann/shop/\n├── a.py\n└── b.py\n```", {"a.py": "1", "b.py": ""}, {"a.py": None}),
    ("```sh\nbun main.ts\n```", {"main.ts": "1"}, {"main.ts": None, "src/main.ts": "2"}),
    ("`util.py`: shrinks with `compress_schema`", {"util.py": UTIL}, {"util.py": "", "lib.py": UTIL}),
    ("Call `cart.total()`", {"a.py": "class Cart:\n    def total(self): ...\n"},
     {"a.py": "class Cart: ...\nclass Order:\n    def total(self): ...\n"}),
    (TREE, APP, {"src/app/main.py": None, "main.py": "other"}),
    ("Run `python manage.py migrate`", {"manage.py": UTIL}, {"manage.py": None, "web/manage.py": UTIL}),
    ("```sh\npython manage.py migrate\n```", {"manage.py": UTIL}, {"manage.py": None, "web/manage.py": UTIL}),
    ("```sh\ngo test -run TestTotal\n```", {"a_test.go": "func TestTotal() {}"}, {"a_test.go": "// TestTotal"}),
    ("```sh\ncargo test -p shop\n```", {"a/Cargo.toml": CARGO}, {"a/Cargo.toml": CARGO.replace("shop", "store")}),
    ("```sh\nls  # after a change to api/\n```", {"api/a.py": "1", "web/api/b.py": "2"}, {"api/a.py": None}),
    ("Read `docs/部署.md`", {"docs/部署.md": "1", "docs/a.md": "2"}, {"docs/部署.md": None}),
    ("请先阅读docs/部署.md再发布", {"docs/部署.md": "1", "docs/a.md": "2"}, {"docs/部署.md": None}),
    ("Call `Flush()` last", {"a.go": CLOSE} | {f"b{n}.go": "func f() {\n w.Flush()\n}" for n in range(7)},
     {"a.go": ""}),
    ("Call `total()` last", {"a.py": "def total(): ...\n"}, {"a.py": "def f(total):\n    return total\n"}),
    ("Call `parse_row`", {"a.rs": "pub fn parse_row() {}", "lib.rs": "pub mod parse_row;"}, {"a.rs": ""}),
    ("Settings are in `config.py`", {"app/config.py": UTIL}, {"app/config.py": None, "tools/config.py": "A = 1\n"}),
    ("We use Django 5.1", {"pyproject.toml": DJANGO.replace("==5.1.2", ">=4.2"), "uv.lock": LOCK},
     {"uv.lock": LOCK.replace("5.1", "5.2")}),
]  # fmt: skip


def change(project, files):
    write_files(project, {path: text for path, text in files.items() if text is not None})
    for path in (project / path for path, text in files.items() if text is None):
        path.unlink()
        while not any((path := path.parent).iterdir()):
            path.rmdir()
    commit(project)


@pytest.fixture(params=["note", "agent file"])
def written(request, project):
    """Writes a text down in a project of these files. What it returns gives the text's findings."""

    def write(text, files):
        if request.param == "note":
            change(project, files)
            Memory().retain(text)
            return Memory().verify
        change(project, files | {"AGENTS.md": text + "\n"})
        return Memory.audit

    return write


def verdict_of(findings):
    return {finding.verdict for finding in findings}


@pytest.mark.parametrize(
    ("text", "path", "content", "old", "new", "said"), UNDONE, ids=[row[0] for row in UNDONE]
)
def test_what_a_text_states_is_verified_until_the_code_changes(
    project, written, text, path, content, old, new, said
):
    check = written(text, {path: content})
    assert [(each.verdict, each.unchecked) for each in check()] == [("verified", ())]
    change(project, {path: content.replace(old, new)})
    [finding] = check()
    assert finding.verdict == "stale"
    assert said in next(result.detail for result in finding.checks if result.result == "failed")


@pytest.mark.parametrize(("text", "files", "later"), STILL_TRUE, ids=[row[0] for row in STILL_TRUE])
def test_a_change_that_leaves_the_text_true_raises_no_alarm(project, written, text, files, later):
    check = written(text, files)
    change(project, later)
    assert "stale" not in verdict_of(check())


@pytest.mark.parametrize(("text", "files", "later"), NAMESAKES, ids=[row[0][:40] for row in NAMESAKES])
def test_a_namesake_does_not_stand_in_for_what_is_gone(project, written, text, files, later):
    check = written(text, files)
    assert "verified" in verdict_of(check())
    change(project, later)
    assert "stale" in verdict_of(check())


def test_what_did_not_hold_when_it_was_written_is_unchecked(project, written):
    check = written("`util.py` has `expand_schema` and `LIMIT = 9`", {"util.py": UTIL + "LIMIT = 3\n"})
    [finding] = check()
    assert finding.verdict == "verified"
    assert (*getattr(finding, "not_found", ()), *finding.unchecked) == ("expand_schema", "9")


def test_a_value_whose_key_is_not_named_is_unchecked(project, written):
    check = written("The line length is 100 in `ruff.toml`", {"ruff.toml": "line-length = 100\n"})
    assert [each.unchecked for each in check()] == [("100",)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_is_read_however_it_was_saved(project, written, encoding):
    check = written("It needs Python 3.10+", {"pyproject.toml": PYPROJECT})
    change(project, {"pyproject.toml": PYPROJECT.replace("\n", "\r\n").encode(encoding)})
    assert verdict_of(check()) == {"verified"}


def test_a_secret_that_took_a_values_place_is_not_quoted(project, written):
    check = written("`a.toml` sets `db_password = dev`", {"a.toml": 'db_password = "dev"\n'})
    change(project, {"a.toml": 'db_password = "hunter2"\n'})
    [finding] = check()
    assert finding.verdict == "stale"
    assert "hunter2" not in repr(finding.checks)


def test_a_name_does_not_speak_for_the_command_around_it(project, written):
    check = written("Run `shop sync --dry-run`", {"a.py": 'add_argument("--dry-run")'})
    assert [each.unchecked for each in check()] == [("shop", "sync")]


@pytest.mark.parametrize(
    ("text", "unchecked"),
    [
        ("Run `python util.py migrate --all`", ("migrate", "--all")),
        ("```sh\npython util.py migrate\n```", ("migrate",)),
        ("Call `compress_schema`, never `eval` or load_all", ("eval", "load_all")),
        ("Run `compress_schema` so:\n```sh\npython util.py migrate\n```", ("migrate",)),
        ("`compress_schema` runs on Node.js, unlike the legacy Tickets.php", ("Tickets.php",)),
    ],
)
def test_all_code_that_has_no_check_is_named(project, written, text, unchecked):
    assert written(text, {"util.py": UTIL})()[-1].unchecked == unchecked


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    "line", ["- `compress_schema` 已经没有了", "- Pack the schema with `compress_schema` (borttagen)"]
)
def test_a_line_that_was_written_as_its_subject_went_raises_no_alarm(project, line, is_committed):
    change(project, {"util.py": UTIL, "AGENTS.md": "- Pack the schema with `compress_schema`\n"})
    write_files(project, {"util.py": "", "AGENTS.md": line})
    if is_committed:
        commit(project)
    assert [(each.verdict, each.not_found) for each in Memory.audit()] == [("unverifiable", ())]


def test_audit_takes_a_patterns_folder_as_evidence_against_a_line_but_not_for_it(project):
    change(project, {"tests/unit/test_a.py": "", "AGENTS.md": "- Tests are `tests/unit/test_*.py`\n"})
    assert verdict_of(Memory.audit()) == {"unverifiable"}
    change(project, {"tests/unit/test_a.py": None})
    assert verdict_of(Memory.audit()) == {"stale"}


@pytest.mark.parametrize(("code", "verdict"), [("", "stale"), ('import "@types/node";', "unverifiable")])
def test_the_package_at_the_head_of_an_item_is_lost_unless_the_code_still_has_it(project, code, verdict):
    manifest = '{"devDependencies": {"@types/node": "22"}}'
    write_files(project, {"package.json": manifest, "AGENTS.md": "- **@types/node**: for the editor\n"})
    commit(project)
    change(project, {"package.json": "{}", "src/a.ts": code})
    assert [each.verdict for each in Memory.audit()] == [verdict]


@pytest.mark.skipif(os.name == "nt", reason="a drive letter is not read as a command's folder")
def test_a_command_may_enter_the_checkout_by_its_full_path(project, written):
    check = written(f"Run `cd {project}/web && ./bin/a.sh`", {"web/bin/a.sh": "a", "web/b.sh": "b"})
    change(project, {"web/bin/a.sh": None})
    assert verdict_of(check()) == {"stale"}


def test_a_nested_key_may_move_to_another_file_of_the_same_name(project, written):
    manifest = '{"pnpm": {\n"overrides": {"a": "1"}}}'
    check = written("Pin it in `pnpm.overrides`", {"package.json": manifest})
    change(project, {"package.json": "{}", "apps/web/site/shop/package.json": manifest})
    assert verdict_of(check()) == {"verified"}


def test_audit_raises_no_alarm_for_a_dotfile_that_the_program_still_looks_for(project):
    files = {".shop/config.yaml": "a: 1", "load.py": 'open(".shop/config.yaml")'}
    change(project, files | {"AGENTS.md": "- The settings are in `.shop/config.yaml`\n"})
    change(project, {".shop/config.yaml": None})
    assert verdict_of(Memory.audit()) == {"unverifiable"}
    change(project, {"load.py": "# .shop/config.yaml is read no more"})
    assert verdict_of(Memory.audit()) == {"stale"}


@pytest.mark.parametrize("text", ["Start from `src/main.ts`", "```\n<name>/\n├── src/\n│   └── main.ts\n```"])
def test_audit_does_not_tie_a_layout_that_many_packages_have_to_the_first_of_them(project, text):
    change(project, {"pkg/b/src/main.ts": "first", "AGENTS.md": text})
    change(project, {"pkg/b/src/main.ts": None, "pkg/c/src/main.ts": "two", "pkg/d/src/main.ts": "three"})
    assert verdict_of(Memory.audit()) == {"unverifiable"}


def test_the_claims_of_a_long_paragraph_are_not_each_held_against_every_check(project, monkeypatch):
    files = {f"src/m{number}.py": "" for number in range(150)}
    change(
        project, files | {"AGENTS.md": "".join(f"Read the module in `{path}` with care\n" for path in files)}
    )
    compared, covers = [], Check.covers
    monkeypatch.setattr(Check, "covers", lambda *pair: compared.append(pair) or covers(*pair))
    assert [(each.verdict, each.unchecked) for each in Memory.audit()] == [("verified", ())]
    assert len(files) <= len(compared) <= 3 * len(files)


def test_a_large_project_is_searched_by_git_for_words_that_overlap(project, written):
    filler = {f"lib/{number}.py": "" for number in range(210)}
    check = written("Call `order_lines` for `/v2/order_lines`", filler | {"a.py": "def order_lines(): ..."})
    change(project, {"a.py": "", "b.py": 'get("/v2/order_lines")\ndef order_lines(): ...'})
    assert verdict_of(check()) == {"verified"}
    change(project, {"b.py": ""})
    assert verdict_of(check()) == {"stale"}


def test_audit_dates_a_line_from_before_it_was_reworded_or_moved_to_another_file(project):
    line = "- Deploy the shop with `scripts/deploy.sh`\n"
    change(project, {"CLAUDE.md": line})
    change(project, {"scripts/deploy.sh": None})
    change(project, {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": line})
    change(project, {"AGENTS.md": line.replace("Deploy", "Always deploy")})
    assert [each.verdict for each in Memory.audit() if each.file == "AGENTS.md"] == ["stale"]
