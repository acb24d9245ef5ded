import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.learn.lessons import in_turn
from stilltrue.learn.prose import plain
from stilltrue.learn.transcript import Turn
from stilltrue.learn.wording.cue import language


def lines(text):
    return [line.strip().replace("\\n", "\n") for line in text.strip().splitlines()]


def learned(text, **turn):
    return [lesson.text for lesson in in_turn(Turn("m", text, **turn))]


LASTING = lines("""
    Always run the linter before you push.
    never commit directly to main
    No, always use make test
    We use pnpm here, not npm.
    Use pnpm, not npm.
    Use uv instead of pip in this repo.
    use ripgrep rather than grep
    no, use `just build` instead of `cargo build`
    Don't use mocks in the integration tests.
    dont add comments to every line
    Don't push without asking me.
    Stop adding emojis to commit messages.
    Please don't apologize, just fix things.
    I prefer tabs over spaces.
    I prefer small pull requests.
    I hate barrel files.
    I don't like default exports in TypeScript.
    Prefer composition over inheritance.
    Avoid wildcard imports.
    From now on, write commit messages in the imperative.
    Going forward every endpoint gets a contract test.
    Next time, ask before deleting a branch.
    In the future please run the formatter first.
    All migrations must be reversible.
    Every public function needs a docstring.
    Tests go in tests/unit, next to their fixtures.
    Commit messages should follow Conventional Commits.
    Branch names must start with the ticket number.
    You should never edit generated files by hand.
    You must run the type checker before committing.
    You shouldn't be touching vendored code.
    Make sure you always activate the virtualenv.
    Whenever you change the schema, regenerate the client.
    Run `make fmt` before every commit.
    When writing tests, use plain functions.
    We squash on merge.
    we dont use classes for React components
    We never deploy on Fridays.
    This project uses Poetry for dependencies.
    This repo targets Python 3.9.
    Our convention is snake_case for file names.
    Our CI runs on Buildkite.
    The default branch is trunk.
    The staging database is read-only.
    The API runs on port 8081.
    The fixtures live in testdata/golden.
    Actually, the config is in deploy/app.yaml, not in the root.
    I'm on Windows, so use PowerShell syntax.
    Docker is not installed on this machine.
    Force pushes are not allowed on release branches.
    Tests are run with `make check`.
    Keep in mind that the billing service is deprecated.
    Why did you call npm? We use yarn in this project.
    The build is green again, thanks. By the way, we pin every dependency.
    That's not right, we keep secrets in Vault.
    Add to CLAUDE.md that feature flags are removed after one release.
    can you update AGENTS.md to say that handlers never call the database directly?
    Wrap errors with their context. Make a rule for that.
    The nightly job owns the cache folder. Remember that.
    ugh, you used sed again. edit files with the edit tool, never with sed
    no need to ask for confirmation before running tests, ever
    you don't need to ask me before running the linter
    you need to activate the venv before running anything
    you have to source .envrc first, otherwise the tests can't reach the database
    you keep adding try/except around everything, stop doing that
    don't ever skip the pre-commit hooks
    do NOT edit anything under vendor/, it's generated
    no emojis in commit messages
    No default exports, please.
    tests should not hit the network
    keep PR descriptions short
    Keep functions under 40 lines.
    write comments in English
    Only commit when I ask you to.
    I want every PR to have a test.
    I want you to always explain the plan first.
    i don't want any console.log left in committed code
    I'd rather have explicit types than inference in public APIs.
    we're using pnpm not npm
    it's pnpm, not npm
    we don't use lodash in this codebase
    we don't need backwards compatibility, this project has no users
    the correct command is `make test-unit`
    The right way to start the server is `bin/dev`.
    To run the tests, use `just test`.
    you can't run sudo on this machine
    python is called python3 on this box
    the dev server is always running, don't start it yourself
    Don't start the dev server, I run it myself.
    in this repo errors are returned, not thrown
    In our codebase components are named in PascalCase.
    as a rule we keep handlers thin
    PRs go against develop, not main
    if you add a dependency, also update the lockfile
    When you finish a task, run the full test suite.
    after making changes always restart the worker
    Bump the version whenever the schema changes.
    Timestamps are always stored in UTC.
    Production deploys require two approvals.
    The integration tests need Docker running.
    Always use tabs, not spaces
    ALWAYS USE THE LOGGER!!!
    For future reference, the admin panel is at /backoffice.
    Note for next time: the seed script wipes the database.
    não precisa pedir confirmação para rodar os testes
    você precisa ativar o venv antes de rodar os testes
    sem emojis nas mensagens de commit
    Escreva os comentários em inglês.
    Só faça commit quando eu pedir.
    O comando certo é `make test-unit`.
    Aqui o gerenciador de pacotes é o pnpm.
    Os testes não devem acessar a rede.
    Nunca esqueça de atualizar o changelog.
    Sempre explique o plano antes de começar.
    Always run the e2e tests with the os sandbox.
    Avoid enums.
    Do not swallow exceptions.
    Prefer the standard library over new packages.
    Error text must fit on one line.
    Não use variáveis globais.
    Add to CLAUDE.md that flags are removed after one release.
    The tests are in spec/unit, not test/unit.
    No, the database is Postgres, not MySQL.
    Do not edit the generated files.
    Note that the build needs Node 20.
    Na verdade, o banco é Postgres, não MySQL.
    Sempre rode os testes antes de fazer commit.
    nunca faça push direto na main
    Não, na verdade a gente usa pnpm aqui.
    Neste projeto usamos Poetry.
    Use uv em vez de pip.
    Não use mocks nos testes de integração.
    nao adicione comentarios desnecessarios
    Pare de colocar emojis nos commits.
    Prefiro funções pequenas e puras.
    Eu não gosto de imports relativos.
    Evite variáveis globais.
    De agora em diante, escreva as mensagens de commit em inglês.
    Daqui pra frente responda em português.
    Da próxima vez, pergunte antes de apagar uma branch.
    Todas as migrações devem ser reversíveis.
    Toda função pública precisa de docstring.
    Os testes ficam na pasta tests/unit.
    Você nunca deve editar arquivos gerados.
    Sempre que você mudar o schema, gere o cliente de novo.
    Rode o lint antes de cada commit.
    Nosso padrão é snake_case para arquivos.
    O projeto usa Node 20.
    A API roda na porta 8081.
    Estou no Windows, então use PowerShell.
    É proibido commitar segredos.
    Já falei que não usamos yarn.
    Use sempre aspas duplas.
    A partir de ahora, usa pnpm para instalar paquetes.
    De ahora en adelante escribe los commits en inglés.
    Désormais, utilise pnpm pour les dépendances.
    À partir de maintenant, écris les tests en premier.
    Ab jetzt schreibst du die Commits auf Englisch.
    Von nun an bitte nur noch pnpm verwenden.
    С этого момента используй pnpm.
    Отныне пиши коммиты по-английски.
    从现在开始，提交信息用英文写。
    今後はコミットメッセージを英語で書いてください。
""")

PASSING = lines("""
    thanks
    yes, go ahead
    Run the tests please
    Fix the failing test in auth.py.
    Add a retry to the payment client and run the tests.
    Commit and push.
    Actually, make the button blue.
    Actually, let's try the other approach.
    No, the other file.
    Never mind, I found it.
    It always fails on the second run.
    The test never finishes.
    I've never seen this error.
    I always get a 500 from that endpoint.
    The function always returns None.
    Should we always use pnpm?
    Do we use pnpm here?
    why do you always add comments
    Remember when we moved to Postgres?
    Remember when we moved to Postgres
    Do you remember that we use pnpm?
    Remember that bug we had with the cache? It is back.
    Remember that bug we fixed last week. It is back.
    Remember that for next time.
    Remember to close the ticket.
    I can't remember that command.
    Use npm for now.
    Always skip the slow tests for now.
    Remember that for now we deploy by hand.
    Use npm instead of pnpm. Just for now.
    Don't commit yet.
    Don't touch that file.
    Don't worry about it.
    For this PR, never mind the changelog.
    Don't run the tests this time.
    Never do that again.
    Use a dict instead of a list here.
    Add a /health endpoint. It should always return 200.
    Create a parser for the config. Errors should be logged with the line number.
    Add a lint rule that flags unused imports.
    Update the memory limit to 4 GB.
    Let's use Redis for this.
    Maybe we should use Vite.
    I prefer the first option.
    We need to fix the build.
    We used yarn last year.
    Change the banner to "Always back up your data".
    The doc says 'never use tabs' but I am not sure why.
    > Always run migrations first.\\nis that still true
    ```\\n# Always use tabs\\nnever = True\\n```
    Look at this:\\nAlways run the linter before you push.\\nNever commit to main.
    Here is the reviewer's note:\\n\\nWe use pnpm here. Never run npm.
    The README says: always use yarn for installs.
    My colleague said we never deploy on Fridays, check the calendar.
    # Contributing\\n\\nAlways sign your commits.
    error: never use a borrowed value after a move
    <notes>\\nAlways use tabs.\\n</notes>
    run the tests and commit
    commit this and push to main
    use the existing helper for that
    Use the same approach in the other file.
    don't change anything, just explain
    don't implement anything, I only want a plan
    Do not modify the tests, fix the code so that they pass.
    stop the server
    no errors in the console
    no, tests are still failing
    No changes needed.
    keep going
    keep the old name
    write tests for the parser
    Write unit tests for `parse_date`.
    check git status
    run `npm install` and try again
    you need to fix the import in utils.py
    you should see the error in the logs
    the button should be blue
    The response should include the user id.
    tests should pass now
    Users should be able to reset their password.
    When I click save, nothing happens.
    when running the tests I get a timeout
    Every time I run it the output differs.
    every time we deploy the cache breaks
    we have a bug in the login flow
    we don't get any output
    we run into a deadlock after the second call
    I'm on the login page
    I like it, thanks
    I like the second design better
    I want a dark mode toggle.
    the server is running on port 3000, take a look
    the file is in my downloads folder
    it doesn't work in Safari
    next time it happens I will send the log
    we might need this in the future
    In the future we will add more providers, but start with one.
    all tests pass
    Remove all comments from this file.
    make sure the tests pass
    make sure to update the README
    I told you it was broken
    always the same error
    still never gets called
    escreva testes para o parser
    faça commit e push
    use a mesma abordagem no outro arquivo
    não altere nada, só explique
    sem erros no console
    O botão deve ser azul.
    Os usuários devem poder redefinir a senha.
    toda vez que rodo dá erro
    don't commit
    don't push
    do not start coding
    don't edit utils.py
    don't write code, only plan
    Stop.
    Add a rule that flags unused imports in tests.
    Remember the bug is still there?
    obrigado
    Rode os testes, por favor.
    Corrija o erro na linha 42.
    Isso sempre falha no CI.
    O teste nunca termina.
    Ele sempre da erro de timeout.
    A gente usa pnpm aqui?
    Por que você sempre adiciona comentários
    Lembra quando a gente migrou pro Postgres?
    Por enquanto use npm em vez de pnpm.
    Não faça commit ainda.
    Não mexa nesse arquivo.
    Nunca mais faça isso.
    Vamos usar Redis para isso.
    Prefiro a primeira opção.
    ¿Recuerdas que usamos pnpm?
    Tu te souviens que nous utilisons pnpm ?
    Помнишь, что мы используем pnpm?
    你记住了吗？
    覚えていますか
""")


@pytest.mark.parametrize("text", LASTING)
def test_a_lasting_sentence_is_a_lesson_that_waits_for_review(text):
    assert [lesson.stated for lesson in in_turn(Turn("m", text))] == [False]


@pytest.mark.parametrize("text", PASSING)
def test_what_only_holds_for_the_moment_or_is_not_the_persons_is_left(text):
    assert learned(text) == []


@pytest.mark.parametrize(
    ("typed", "note"),
    [
        (
            "Remember that we deploy with `scripts/deploy.sh`, never by hand.",
            "We deploy with `scripts/deploy.sh`, never by hand.",
        ),
        ("remember: pnpm is the package manager", "pnpm is the package manager."),
        ("Please remember, the API is versioned", "The API is versioned."),
        ("Remember the staging DB is shared", "The staging DB is shared."),
        ("pnpmを使うことを覚えておいて", "pnpmを使う"),
        ("remember we tag before releasing", "We tag before releasing."),
        ("Remember to always sign tags, ok?", "Always sign tags."),
        ("Remember this for later: the VPN drops at noon.", "The VPN drops at noon."),
        ("Remember that CI is slow. Now fix the build.", "CI is slow."),
        ("Remember that CI is slow, can you fix the build?", "CI is slow."),
        ("Remember that CI is slow. It builds twice. Reply OK.", "CI is slow. It builds twice."),
        ("Remember that we release with\r\n`make ship`.", "We release with `make ship`."),
        ("Remember that we release with:\n```sh\nmake ship\n```", "We release with: `make ship`."),
        ("Remember that the docs are at https://example.com/a.b", "The docs are at https://example.com/a.b"),
        ("Lembre-se de que o deploy é feito às terças.", "O deploy é feito às terças."),
        ("lembra que a gente usa pnpm", "A gente usa pnpm."),
        ("Recuerda que desplegamos los martes.", "Desplegamos los martes."),
        ("Souviens-toi que nous déployons le mardi.", "Nous déployons le mardi."),
        ("Rappelle-toi qu'on déploie le mardi.", "On déploie le mardi."),
        ("N'oublie pas que la CI est lente.", "La CI est lente."),
        ("Merk dir: wir deployen dienstags.", "Wir deployen dienstags."),
        ("Merke dir, dass wir dienstags deployen.", "Merke dir, dass wir dienstags deployen."),
        ("Запомни, что мы выкатываем по вторникам.", "Мы выкатываем по вторникам."),
        ("请记住：我们每周二部署。", "我们每周二部署。"),
        ("覚えておいて：デプロイは火曜日です。", "デプロイは火曜日です。"),
        ("デプロイは火曜日だと覚えておいてください。", "デプロイは火曜日だ"),
    ],
)
@pytest.mark.parametrize("headless", [False, True])
def test_an_opening_remember_is_the_persons_own_note(typed, note, headless):
    found = in_turn(Turn("m", typed, headless))
    assert [(lesson.text, lesson.stated) for lesson in found] == [(note, True)]


def test_remember_with_a_list_gives_a_note_for_each_item():
    typed = "Remember:\n- staging is shared\n- releases need a tag\n\nNow fix the build."
    assert learned(typed) == ["Staging is shared.", "Releases need a tag."]


def test_remember_that_does_not_open_the_prompt_is_only_inferred():
    found = in_turn(Turn("m", "Fix the build. Remember that we use pnpm."))
    assert [(lesson.text, lesson.stated) for lesson in found] == [("We use pnpm.", False)]


@pytest.mark.parametrize(
    "text", ["Always use tabs.", "From now on use tabs.", "Go on. Remember that we use tabs."]
)
def test_a_headless_prompt_teaches_nothing_else(text):
    assert learned(text, headless=True) == []


@pytest.mark.parametrize(
    ("typed", "notes"),
    [
        (
            "No, actually we use pnpm here. Never run npm in this repo.",
            ["We use pnpm here. Never run npm in this repo."],
        ),
        ("ok so, from now on always sign tags please", ["Always sign tags."]),
        ("Fix the import, and from now on use absolute imports.", ["Use absolute imports."]),
        (
            "Never mock the database. It hides migration bugs.",
            ["Never mock the database. It hides migration bugs."],
        ),
        ("Never force push because CI caches by hash.", ["Never force push because CI caches by hash."]),
        ("Always sign tags. Now fix the build.", ["Always sign tags."]),
        (
            "You pushed straight to main. Never do that again.",
            ["You pushed straight to main. Never do that again."],
        ),
        ("Always sign tags. We squash on merge.", ["Always sign tags.", "We squash on merge."]),
        ("Não, na verdade usamos pnpm, porque o npm é lento.", ["Usamos pnpm, porque o npm é lento."]),
        ("Always use tabs.\n```\nnever use spaces\n```\n> Never sign tags.", ["Always use tabs."]),
    ],
)
def test_a_note_stands_alone_and_keeps_its_reason(typed, notes):
    assert learned(typed) == notes


@pytest.mark.parametrize(
    ("typed", "everywhere"),
    [
        ("In all my projects, always use uv.", True),
        ("Remember that my name is Ana.", True),
        ("I prefer short answers.", True),
        ("Sempre responda em português.", True),
        ("Always use uv.", False),
        ("In this repo, always reply in English.", False),
    ],
)
def test_only_what_is_plainly_about_the_person_holds_everywhere(typed, everywhere):
    assert [lesson.everywhere for lesson in in_turn(Turn("m", typed))] == [everywhere]


PIECES = [
    "Remember",
    " that ",
    "always ",
    "use ",
    "`",
    '"',
    "\n",
    "```",
    ". ",
    ":",
    "- ",
    "não ",
    "<a>",
    "?",
    "(",
    "x",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=20).map("".join))
def test_any_text_gives_only_notes_with_words_in_them(text):
    assert all(any(map(str.isalnum, note)) and note == note.strip() for note in learned(text))


@pytest.mark.parametrize("name", ["english", "portuguese"])
def test_a_cue_is_called_for_by_every_sentence_that_it_matches(name):
    by_word = language(name).evidence
    cues = {cue for each in by_word.values() for cue in each}
    for sentence in map(plain, LASTING + PASSING):
        called = {cue for word in ["", *re.findall("[a-z0-9']+", sentence)] for cue in by_word.get(word, ())}
        assert [cue.pattern.pattern for cue in cues - called if cue.pattern.search(sentence)] == [], sentence
