"""Choices that exclude each other: to pick one of a family is to turn down the rest.

A row is (family, members, the words that only restate what the family is for). A slash joins spellings of one
member. Words are in the form that `words.py` leaves them in.
"""

_PACKAGES = "package manager management install dependency lockfile script node js javascript add command"
_TESTS = "test runner framework suite spec"
_STYLE = "style format formatter lint linter code import"

RIVALS: tuple[tuple[str, str, str], ...] = (
    ("js-packages", "npm pnpm yarn bun", _PACKAGES),
    ("py-packages", "pip uv poetry pipenv conda pdm hatch",
     "package manager management install dependency python environment venv virtual add"),
    ("js-tests", "jest vitest mocha jasmine ava karma", _TESTS + " unit"),
    ("py-tests", "pytest unittest nose", _TESTS + " python"),
    ("jvm-tests", "junit testng spock", _TESTS),
    ("ruby-tests", "rspec minitest", _TESTS),
    ("browser-tests", "playwright cypress selenium puppeteer webdriverio", _TESTS + " e2e browser"),
    ("py-style", "black ruff yapf autopep8", _STYLE + " python"),
    ("py-lint", "flake8 pylint ruff", _STYLE + " python"),
    ("js-format", "prettier biome dprint oxfmt", _STYLE + " typescript javascript"),
    ("js-lint", "eslint biome oxlint tslint", _STYLE + " typescript javascript"),
    ("py-types", "mypy pyright pyre ty", "type check checker python"),
    ("bundler", "webpack vite rollup esbuild parcel turbopack rspack", "bundle bundler build asset"),
    ("jvm-build", "maven/mvn gradle/gradlew bazel sbt", "build system java"),
    ("c-build", "cmake meson autotools", "build system"),
    ("database", "postgres/postgresql mysql mariadb sqlite mongodb/mongo dynamodb oracle mssql",
     "database data datastore primary main engine"),
    ("cache", "redis memcached valkey", "cache"),
    ("queue", "kafka rabbitmq sqs nats pulsar", "queue message broker event bus"),
    ("jobs", "celery rq dramatiq sidekiq resque bullmq", "background job task queue worker"),
    ("orm", "prisma drizzle typeorm sequelize knex sqlalchemy peewee", "orm database query access"),
    ("migrations", "alembic flyway liquibase", "migration database schema"),
    ("ui", "react vue angular svelte solid preact", "framework component frontend"),
    ("web", "django flask fastapi express fastify koa hono nestjs rails gin", "framework web server api"),
    ("state", "redux zustand mobx jotai recoil pinia vuex", "state management global client toolkit"),
    ("css", "tailwind/tailwindcss bootstrap sass/scss styled_components css_modules emotion",
     "style css component class utility"),
    ("js-http", "axios fetch ky superagent", "http request client call api native"),
    ("py-http", "httpx aiohttp urllib requests_library", "http request client call"),
    ("dates", "moment/moment.js dayjs/day.js date_fns luxon", "date time format parse"),
    ("validation", "zod yup joi valibot", "validate validation schema input"),
    ("logger", "winston pino bunyan structlog loguru zap logrus slog zerolog", "log logger"),
    ("frames", "pandas polars", "dataframe data"),
    ("ml", "pytorch tensorflow jax", "model train framework"),
    ("paths", "pathlib os.path", "path file"),
    ("ci", "github_actions gitlab_ci circleci jenkins travis buildkite", "ci pipeline build"),
    ("host", "aws gcp azure vercel netlify heroku fly.io cloudflare railway digitalocean",
     "deploy host cloud provider infrastructure production"),
    ("infra", "terraform pulumi cloudformation cdk opentofu", "infrastructure provision"),
    ("containers", "docker podman", "container image build"),
    ("proxy", "nginx caddy traefik haproxy", "proxy reverse server"),
    ("monitor", "sentry datadog rollbar bugsnag", "error monitor track report"),
    ("tracker", "jira linear asana trello github_issues", "track tracker issue ticket bug task"),
    ("site", "mkdocs sphinx docusaurus vitepress hugo jekyll", "documentation build site generate"),
    ("shell", "bash zsh fish powershell sh", "shell script"),
    ("api", "rest graphql grpc trpc soap", "api endpoint"),
    ("data-format", "json yaml/yml toml xml ini csv protobuf", "format"),
    ("markup", "markdown rst/restructuredtext asciidoc", "format"),
    ("docstrings", "google numpy", "docstring style format"),
    ("language", "typescript/ts javascript/js python go_language/golang rust java kotlin ruby swift", "language"),
    ("typing", "typescript/ts javascript/js", "language plain"),
    ("tongue", "english/ingles portuguese/portugues spanish/espanol german french chinese japanese", "language"),
    ("spelling", "british american", "spell english"),
    ("indent", "tab/tabs/tabulacao/tabulaciones space/spaces/espacos/espacios", "indent"),
    ("quotes", "single_quotes double_quotes", "string literal"),
    ("case", "snake_case camelcase pascalcase kebab_case screaming_snake_case", "name convention case"),
    ("letters", "lowercase uppercase", "name"),
    ("number", "singular plural", "name noun"),
    ("endings", "lf crlf", "line end newline"),
    ("encoding", "utf_8/utf8 utf_16 latin_1 ascii", "encode"),
    ("modules", "esm commonjs/cjs", "module syntax import"),
    ("exports", "named_exports default_exports", "module"),
    ("imports", "absolute relative", "path"),
    ("components", "functional_components class_components", "react hook"),
    ("merging", "squash rebase merge_commits", "merge commit pr branch strategy history"),
    ("branch", "main master develop trunk", "branch"),
    ("versions", "semver calver", "version release scheme"),
    ("licence", "mit apache gpl agpl bsd mpl", "license"),
    ("zone", "utc local_time", "time timezone zone"),
    ("keys", "uuid/uuids ulid auto_increment", "primary key id integer"),
    ("hashing", "bcrypt argon2/argon2id scrypt pbkdf2", "hash password"),
    ("sessions", "jwt/jwts session_cookies", "auth token"),
    ("browser-store", "localstorage sessionstorage cookie/cookies", "httponly"),
    ("level", "debug_level info_level warn_level error_level", "level"),
    ("weekday", "monday/mondays tuesday/tuesdays wednesday/wednesdays thursday/thursdays friday/fridays", "day week"),
    ("period", "hourly daily/nightly weekly monthly quarterly yearly", ""),
    ("tense", "imperative past_tense", "mood"),
    ("theme", "dark light", "theme mode"),
    ("doubles", "mock/mocks/mocked/mocking/stub real", ""),
    ("means", "manually/manual automatically/automatic", ""),
    ("timing", "sync/synchronous/synchronously async/asynchronous/asynchronously", ""),
    ("access", "public private", ""),
    ("pinning", "exact/pin/pinned range/ranges/caret", "version"),
    ("removal", "soft_delete hard_delete", ""),
    ("length", "short/concise/brief/terse/small long/verbose/detailed/large", ""),
    ("keeping", "keep/kept/preserve/retain delete/deleted/remove/removed", ""),
)  # fmt: skip

# A tool that does two jobs is in two families, which share a key so that it meets the members of both.
SHARED_KEYS = {"py-lint": "py-style", "js-lint": "js-format", "typing": "language"}
# Families whose members name a place as often as a choice: "in Python", "on main", "for JSON".
ALSO_PLACES = frozenset(
    {"language", "data-format", "markup", "branch", "shell", "ui", "web", "access", "api", "database"}
)
# Families of everyday words, which are rivals only where the two notes name a subject and agree on all else.
EVERYDAY = frozenset({
    "keeping", "length", "access", "timing", "means", "doubles", "period", "weekday", "theme", "letters", "number",
    "branch", "data-format", "pinning", "imports", "browser-store", "language",
})  # fmt: skip
