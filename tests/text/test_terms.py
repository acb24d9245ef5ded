import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.store.search import write
from stilltrue.text.terms import stem, terms, words


def terms_in(text):
    return [term for word in words(text) for term in terms(word)]


@pytest.mark.parametrize(
    "forms",
    [
        "deploy deploys deployed deploying deployment deployments",
        "commit commits committed committing",
        "configure configured configuring configuration",
        "validate validated validation",
        "migrate migrations migrating",
        "dependency dependencies",
        "cache caches cached caching",
        "type types typed typing",
        "format formats formatted formatting",
        "install installed installing installation",
        "document documented documentation",
        "serialise serialize serialization serialised",
        "class classes",
        "fix fixes fixed",
        "alias aliases",
        "sdk sdks",
        "резервная резервную резервный",
        "αντίγραφο αντίγραφα",
    ],
)
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len(set(terms_in(forms))) == 1


@pytest.mark.parametrize(
    "pair",
    [
        "not note",
        "set settings",
        "stage staging",
        "plan plane",
        "window windows",
        "import important",
        "go going",
    ],
)
def test_different_words_keep_different_stems(pair):
    one, other = pair.split()
    assert stem(one) != stem(other)


@pytest.mark.parametrize(
    ("identifier", "plain"),
    [
        ("parseHTTPHeader", "parse http header"),
        ("MAX_RETRY_COUNT", "max retry count"),
        ("src/billing/invoice-lines.py", "billing invoice lines"),
        ("UserError", "user error"),
        ("userID", "user id"),
        ("APIs", "api"),
    ],
)
def test_an_identifier_is_found_by_its_parts(identifier, plain):
    assert set(terms_in(plain)) <= set(terms_in(identifier))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Configuração", "CONFIGURACAO"),
        ("café", "cafe\u0301"),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("İstanbul", "istanbul"),
        ("РАЗВЁРТЫВАНИЕ", "развертывание"),
        ("ｄｅｐｌｏｙ", "deploy"),
        ("“deploy”—now", "deploy now"),
    ],
)
def test_case_and_accents_do_not_matter(one, other):
    assert terms_in(one) == terms_in(other)


@given(st.text(st.characters()))
def test_any_text_gives_terms_that_can_be_stored_between_spaces(text):
    found = terms_in(text)
    assert " ".join(found).encode().decode().split() == found


def test_no_word_of_a_concept_is_a_stop_word():
    for key, labels in write.compile_labels().items():
        if "stop" in labels.split():
            assert not any(label[0] in "@~" or label == "technical" for label in labels.split()), key


def test_a_listed_phrase_has_at_most_two_words():
    assert [key for key in write.compile_labels() if key.count(" ") > 1] == []
