import pytest

from stilltrue.checks.kinds.codegraph import defines
from tests.checks.checks import declare, result
from tests.sandbox import commit, git, write_files

DEFINED = {
    "a.py": ["def ship(): ...", "    async def ship(self): ...", "class ship:", "ship = 3", "ship: int = 3"],
    "a.ts": [
        "export default async function* ship() {}",
        "export const ship = (a: number) => a",
        "interface ship {}",
        "export type ship<T> = T",
        "class A {\n  private async ship(\n    a: () => void,\n  ): Promise<void> {}\n}",
        "const api = { ship: async (a) => a }",
        "module.exports.ship = make()",
        "log(`a ${dim(`\\`${b}\\` in src/*`)}`)\nfunction ship() {}",
        "enum Step { pack, ship }",
        "const quote = /'/\nfunction ship() { return 'x' }",
    ],
    "a.go": [
        "func ship[T any]() {}",
        "func (c *Cart) ship() {}",
        "type ship struct{}",
        "const (\n\tpack = iota\n\tship\n)",
        "type Carrier interface {\n\tship(a int) error\n}",
    ],
    "a.rs": [
        "pub(crate) async fn ship<'a>(a: &'a str) {}",
        "struct ship;",
        "macro_rules! ship {}",
        "static mut ship: u8 = 0;",
        "enum Step {\n    Pack { a: u8 },\n    ship(u8),\n}",
    ],
    "a.java": [
        "public record ship(int a) {}",
        "  public static <T> Map<String, List<T>> ship(T a) throws Bad {",
        "  int[] ship();",
        "class A { void ship() {} }",
        "  private static final int ship = 3;",
    ],
    "a.c": ["static char *ship(void) {"],
    "a.kt": ["suspend fun Cart.ship() {}"],
    "a.rb": ["def self.ship\nend"],
}
MENTIONED = {
    "a.py": [
        "# def ship(): ...",
        '"""\ndef ship(): ...\n"""',
        "from a import ship\nship()",
        "pack(\n    ship=1\n)",
        "def pack(\n    ship: int = 1,\n): ...",
        "def ship_it(): ...",
        "if ship == 3: ...",
    ],
    "a.ts": [
        "/* function ship() {} */",
        "const text = `\nfunction ship() {}\n`",
        "import { ship } from './a'\nship(() => {\n})",
        "import type ship from './a'",
        "const ship = require('./a')",
        "if (ship(a)) {\n}",
        "const a = b ? ship(c) : d;",
    ],
    "a.go": [
        "// func ship() {}",
        "func a() {\n\tship()\n}",
        "var a = `\nfunc ship() {}`",
        "func a(b ship) {}",
    ],
    "a.rs": ["use a::ship;", "/// fn ship() {}", 'let a = r#"fn ship() {}"#;', "fn a(b: &'static ship) {}"],
    "a.java": [
        "import a.b.ship;",
        "import static a.B.ship;",
        "  return ship(a);",
        "  a = new ship();",
        "  ship(a);",
        "  int a = b.ship(c);",
        '  log("void ship() {");',
        "  pack(a,\n    b, ship(c));",
    ],
}


def cases(table):
    return [(path, source) for path, sources in table.items() for source in sources]


@pytest.mark.parametrize(("path", "source"), cases(DEFINED))
def test_a_definition_counts(path, source):
    assert defines(source, path, "ship")


@pytest.mark.parametrize(("path", "source"), cases(MENTIONED))
def test_a_mention_does_not_count(path, source):
    assert not defines(source, path, "ship")


def test_a_qualified_name_needs_its_owner():
    source = "class Cart:\n    def total(self): ..."
    assert defines(source, "shop/cart.py", "Cart.total")
    assert defines(source, "shop/cart.py", "shop.cart::Cart")
    assert not defines(source, "shop/cart.py", "Order.total")


def test_a_symbol_may_move_but_not_vanish(project):
    spec = "codegraph symbol=ship"
    write_files(project, {"a.py": "def ship(): ...", "node_modules/b.js": "function ship() {}"})
    assert result(project, spec).result == "unrunnable"
    (project / "a.py").rename(project / "b.py")
    assert result(project, spec, trusted=True).detail == "ship is defined in b.py"
    write_files(project, {"b.py": "ship()", "README.md": "def ship(): ..."})
    assert result(project, spec).result == "failed"


def test_a_symbol_from_another_branch_or_an_unread_language_is_not_stale(project):
    git(project, "checkout", "-q", "-b", "feature")
    write_files(project, {"a.py": "def ship(): ..."})
    [spec] = declare(project, "codegraph symbol=ship")
    commit(project)
    git(project, "checkout", "-q", "main")
    git(project.parent, "clone", "-q", "--single-branch", "--no-local", str(project), "other")
    assert result(project.parent / "other", spec, trusted=True).result == "unrunnable"
    write_files(project, {"a.hs": "pack :: Int"})
    assert result(project, "codegraph symbol=ship", trusted=True).result == "unrunnable"
    assert result(project, "codegraph symbol=pack", trusted=True).result == "unrunnable"
