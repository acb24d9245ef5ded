import pytest

from stilltrue.checks import manifests, versions


@pytest.mark.parametrize(
    ("spelled", "stated", "is_allowed"),
    [
        (">=1.10,<3", "2", True),
        ("<3,>=1.10", "3", False),
        (">=4.2", "5.1", True),
        (">5.1.3,<5.2", "5.1", True),
        ("~=2.4", "3", False),
        ("==1.2.3.4", "1.2.3.5", False),
        ("^17 || ^18", "18", True),
        ("^17 | ^18", "18.2", True),
        ("^17 || ^18", "19", False),
        ("^18.3.0", "18.2", False),
        ("^0.4", "0.5", False),
        (">=1.2, <1.5", "1.4", True),
        ("~> 7.0", "7.1", True),
        ("~> 7.0.1", "7.1", False),
        ("1.23", "1.22", False),
        ("v1.8.0", "1.8", True),
        ("33.0.0-jre", "32.1", False),
        ("[1.0,2.0)", "3", False),
    ],
)
def test_a_range_is_judged_by_its_ecosystems_rules(spelled, stated, is_allowed):
    assert versions.allows(spelled, stated) is is_allowed


def test_a_url_gives_no_version():
    assert versions.lowest("git+https://example.com/2/shop.git#3abc") == ()


@pytest.mark.parametrize(
    ("path", "text", "name", "spelled"),
    [
        ("requirements.txt", "-r base.txt\nhttpx[http2]==0.27 \\\n  --hash=sha256:0  # x", "httpx", ["==0.27"]),
        ("pyproject.toml", '[tool.hatch.envs.a]\nextra-dependencies = ["ruff>=1"]', "ruff", [">=1"]),
        ("Cargo.toml", '[dependencies]\nrt = { package = "tokio", version = "1.38" }', "tokio", ["^1.38"]),
        ("a.csproj", '<Project><PackageReference Version="3.1" Include="Dapper"/></Project>', "Dapper", ["3.1"]),
        ("pom.xml", '<p xmlns="m"><a.v>3</a.v><d><version>${a.v}</version><artifactId>b</artifactId></d></p>',
         "b", ["3"]),
        ("pyproject.toml", '[tool.poetry.group.dev.dependencies]\na = { version = "^2" }', "a", ["^2"]),
        ("Pipfile", '[packages]\na = ">=2"', "a", [">=2"]),
        ("rust-toolchain.toml", '[toolchain]\nchannel = "1.80"', "rust", ["1.80"]),
        (".tool-versions", "python 3.11.4 3.12.1 # both\n", "python", ["3.11.4", "3.12.1"]),
        ("pnpm-workspace.yaml", "catalog: { react: '^18.2.0' }", "react", ["^18.2.0"]),
    ],
)  # fmt: skip
def test_a_manifest_is_read_by_its_formats_parser(path, text, name, spelled):
    assert [each.version for each in manifests.requirements(text, path)[manifests.key(name)]] == spelled
