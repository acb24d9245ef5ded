import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.learn.lessons import in_turn
from stilltrue.learn.prose import plain
from stilltrue.learn.transcript import Turn
from stilltrue.learn.wording.cue import language


def messages(name):
    lines = (Path(__file__).parent / "samples" / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines]


def learned(text, **turn):
    return [lesson.text for lesson in in_turn(Turn("m", text, **turn))]


LASTING = messages("lasting.txt")
PASSING = messages("passing.txt")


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
        (
            "Remember that we ship weekly. Releases need a tag. Hotfixes are exempt.",
            "We ship weekly. Releases need a tag. Hotfixes are exempt.",
        ),
        (
            "Remember that we need Java 21. Gradle crashes on 17. Scan the logs.",
            "We need Java 21. Gradle crashes on 17.",
        ),
        ("Remember that CI is slow. Fix whatever fails.", "CI is slow."),
        ("Запомни: база общая. Без неё тесты падают. Почини сборку.", "База общая. Без неё тесты падают."),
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
    assert [(lesson.text, lesson.stated) for lesson in found] == [(note, not headless)]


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
        (
            "Add an export button, and always put strings in the locale files",
            ["Always put strings in the locale files."],
        ),
        (
            "Never edit the schema. The generator overwrites it.",
            ["Never edit the schema. The generator overwrites it."],
        ),
        ("Never push to main. Except for hotfixes.", ["Never push to main. Except for hotfixes."]),
        ("Always sign tags. But not on forks.", ["Always sign tags. Not on forks."]),
        ("yes always sign tags", ["Always sign tags."]),
        ("Update CLAUDE.md:\n- drop the intro section", []),
        ("Add a note to CLAUDE.md - money is kept in cents", ["Money is kept in cents."]),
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
        assert [cue.pattern for cue in cues - called if re.search(cue.pattern, sentence)] == [], sentence


def test_an_inferred_rule_keeps_its_condition_and_not_the_tasks():
    rule = "Never push to main. If it is urgent, ask Ana."
    assert learned(rule) == [rule]
    assert learned("Never push to main. If you're done, commit.") == ["Never push to main."]
