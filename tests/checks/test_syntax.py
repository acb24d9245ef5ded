import pytest

from stilltrue.checks import source, syntax, values
from stilltrue.checks.syntax import Kind, Use
from tests.checks.checks import result
from tests.sandbox import commit, git, write_files

# Each has a type Cart with a method `total` that takes `tax`, and a constant LIMIT of 50.
CARTS = {
    "a.py": "LIMIT = 50\nclass Cart:\n    def total(self, tax): ...\n",
    "a.js": "const LIMIT = 50\nclass Cart { total(tax) {} }",
    "a.ts": "export const LIMIT: number = 50 as const\nclass Cart { total(tax?: number) {} }",
    "a.tsx": "const LIMIT = 50\nclass Cart { total(tax: number) { return <b/> } }",
    "a.vue": "<p>it's é</p>\n<script>\nconst LIMIT = 50\nclass Cart { total(tax) {} }\n</script>",
    "a.go": "package a\nconst (\n\tLOW, LIMIT = 1, 50\n)\ntype Cart struct{}\nfunc (c *Cart) total(tax int) {}\n",
    "a.rs": "const LIMIT: u8 = 50;\nstruct Cart;\nimpl Sum for Cart { fn total(&self, tax: u8) {} }",
    "a.java": "class Cart { static final int LIMIT = 50; int total(int tax) {} }",
    "a.cs": "class Cart { const int LIMIT = 50; int total(int tax) {} }",
    "a.cpp": "#define LIMIT 50\nclass Cart {};\nint Cart::total(int tax) {}",
    "a.rb": "class Cart\n  LIMIT = 50\n  def total(tax)\n  end\nend\n",
    "a.php": "<?php class Cart { const LIMIT = 50; function total($tax) {} }",
    "a.kt": "const val LIMIT = 50\nclass Cart\nfun Cart.total(tax: Int) {}\n",
    "a.swift": "let LIMIT = 50\nstruct Cart {}\nextension Cart { func total(tax: Int) {} }\n",
    "a.scala": "val LIMIT = 50\nclass Cart { def total(tax: Int) = 1 }\n",
}


@pytest.mark.parametrize("path", CARTS)
def test_each_language_gives_its_definitions(path):
    if path == "a.swift":
        pytest.importorskip("tree_sitter_swift")
    found = {each.name: each for each in syntax.parse(CARTS[path], path).definitions()}
    assert found["Cart"].kind == Kind.TYPE
    assert (found["total"].kind, found["total"].parents) == (Kind.FUNCTION, ("Cart",))
    assert (found["tax"].kind, found["tax"].parents) == (Kind.PARAMETER, ("Cart", "total"))
    assert (found["LIMIT"].kind, found["LIMIT"].value) == (Kind.VARIABLE, "50")


def test_a_definition_has_its_lines_and_its_body_without_comments():
    text = '# é\n@cache\ndef total():\n    """Sums."""\n    return "#"  # done\n\nx = 1\n'
    total = syntax.parse(text, "a.py").definitions()[0]
    assert (total.lines, total.body.split()) == ((3, 5), ["def", "total():", "return", '"#"'])


@pytest.mark.parametrize(
    ("path", "text", "use"),
    [
        ("a.py", "é = ship", Use.CODE),
        ("a.py", "f'{ship}'", Use.CODE),
        ("a.py", "a.ship(1)", Use.CODE),
        ("a.py", "def a(ship): ...", Use.DEFINITION),
        ("a.py", "from a import (\n  ship,\n)", Use.IMPORT),
        ("a.py", "a = 'ship'", Use.STRING),
        ("a.py", "a = 'to ship it'", Use.TEXT),
        ("a.py", "def a():\n  'ship'", Use.COMMENT),
        ("a.java", "class A { void a() { ship += 1; } }", Use.CODE),
        ("a.rs", "/// ship\nfn a() {}", Use.COMMENT),
        ("a.rs", "lazy_static! { static ref ship: u8 = 1; }", Use.UNKNOWN),
        ("a.vue", "<a @click='ship'/>", Use.UNKNOWN),
        ("a.hs", "ship :: Int", Use.UNKNOWN),
        ("Makefile", "a:\n\tcargo run -- ship", Use.UNKNOWN),
        ("a.toml", "# ship\na = 1", Use.COMMENT),
        ("a.yaml", "a: [ship]", Use.STRING),
        ("a.yaml", "a: {{ broken ship", Use.UNKNOWN),
    ],
)
def test_a_word_is_known_by_how_it_is_used(path, text, use):
    assert [each.use for each in syntax.parse(text, path).occurrences("ship")] == [use]


@pytest.mark.parametrize(
    ("path", "text", "key", "value"),
    [
        ("a.py", "PORT = (\n    80\n)", "PORT", "80"),
        ("a.py", "PORT = 40 * 2", "PORT", None),
        ("a.py", "serve(port=80)", "port", "80"),
        ("a.ts", "const a = { server: { 'port': 80 } }", "server.port", "80"),
        ("a.json", '{"db": {"port": 1}, /* a */ "server": {"port": 80,}}', "server.port", "80"),
        ("a.toml", "server = { port = 80 }\ndb.port = 1", "server.port", "80"),
        ("a.toml", "ratio = 0.50", "ratio", "0.50"),
        ("a.yaml", "python:\n  3.10", "python", "3.10"),
        ("a.ini", "[server]\nport = 80 # usual", "server.port", "80"),
        (".env", "export PORT='80'", "PORT", "80"),
        ("Dockerfile", "ENV PORT 80", "PORT", "80"),
    ],
)
def test_a_value_is_read_however_it_is_laid_out(path, text, key, value):
    assert [each.value for each in values.settings(text, path, key)] == [value]


def test_yaml_aliases_are_not_multiplied():
    levels = "".join(f"k{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
    assert len(syntax.parse("k0: &a0 [x]\n" + levels, "a.yaml").definitions()) == 31


def test_a_member_in_a_language_without_a_grammar_may_still_be_there():
    assert source.read("class Cart { int total() => 1; }", "a.dart").role("Cart.total") == source.USED


@pytest.mark.parametrize(
    "spec",
    ["value key=LIMIT is=50 path=a.dart in=a.dart", "name symbol=LIMIT path=a.dart in=a.dart as=declared"],
)
def test_a_language_without_a_grammar_raises_no_alarm_while_it_has_the_word(project, spec):
    write_files(project, {"a.dart": "const int LIMIT = 50;\n", "b.py": "LIMIT = 9\n"})
    commit(project)
    spec += f" seen={git(project, 'rev-parse', 'HEAD')[:8]}"
    assert result(project, spec, trusted=True).result == "unrunnable"
    write_files(project, {"a.dart": ""})
    assert result(project, spec, trusted=True).result == "failed"


FUNCTIONS = "".join(f"@cache\ndef step_{n}():\n    return {n}  # a comment\n\n\n" for n in range(1000))


def test_a_definition_far_into_a_long_file_has_its_own_lines():
    [found] = syntax.parse(FUNCTIONS, "a.py").occurrences("step_900")
    assert (found.line, found.definition.lines, found.definition.parents) == (4502, (4502, 4503), ())
    assert found.definition.body.rstrip() == "def step_900():\n    return 900"


def test_code_in_a_string_of_a_long_file_is_text_wherever_the_file_is_cut():
    template = 'TEMPLATE = """\n' + "".join(f"def quoted_{n}(): ...\n\n" for n in range(200)) + '"""\n'
    for before in (130, 150):
        text = "\n\n\n".join(FUNCTIONS.split("\n\n\n")[:before]) + "\n" + template + FUNCTIONS
        file = syntax.parse(text, "a.py")
        assert {each.use for n in range(200) for each in file.occurrences(f"quoted_{n}")} == {Use.TEXT}
