"""Where a secret with no format of its own is written down, and what only looks like one."""

# A value is an unbroken run, or whatever stands between quotes.
_VALUE = (
    r"""(?:(?P<quote>["'`“‘「])(?P<quoted>[^"'`”’」\n]{1,200}+)["'`”’」]|(?P<bare>[^\s"'`，。；]{1,400}+))"""
)
_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code|wort)|(?<![a-z])(?:pwd?|pass|pin)|senha|contrase[nñ]a|palavra-passe"
    r"|mot de passe|密码|密碼|口令)"
)
_KEY = (
    r"(?:secret|token|credentials?|creds|(?<![a-z])(?:key|auth|pat|salt|pepper)|chave|clave|segredo|secreto"
    r"|(?:api|access|secret|private|signing|master|license|auth|app|account|encryption)key|密钥|密鑰|秘钥|令牌)"
)
_ASSIGN = r"""(?:[_-](?:base|value|data|prod|live|staging|\d))?["'`*\]]{0,3}[ \t]{0,8}(?P<sign>:=|=>|[:=：])\**[ \t]{0,8}"""
_IS = (
    r"(?:(?: (?:for|of|to|on|in|at|do|da|de|del|para)(?: \S{1,40}+){1,6}?)?"
    r"(?: (?:is|was|are|to|e|es|era|est|ist)(?: (?:now|still|currently|just|set to|agora|ahora))?:?|:| -| —| -?>)? "
    r"|\s?(?:是|为|為|改为|改成|设为)[:：]?\s?)"
)

_STRONG = r"""(?P<bare>(?-i:(?=\S{0,40}\d)(?=\S{0,40}[A-Z])(?=\S{0,40}[a-z]))\w[^\s"'`]{7,64}+)"""

_PASSWORD_MARKS = "pass pw pin senha contrase 密码 密碼 口令"
_KEY_MARKS = "secret token cred key auth pat salt pepper chave clave segredo 密钥 密鑰 秘钥 令牌"

# A row is (name, marks, pattern, judge, example). The judge says how secret the value must look:
# `given` where the syntax leaves no doubt, `password` for what people choose, `key` for what machines make,
# and `strong` where the value merely stands near the word.
PLACES: tuple[tuple[str, str, str, str, str], ...] = (
    (
        "url-password",
        "://",
        r"://[^\s:/@]{0,64}+:(?!\d{1,5}[/?])(?P<bare>[^\s/]{1,200})@[\w\[]",
        "given",
        "postgres://shop:{14}@db.example.com/shop",
    ),
    (
        "authorization",
        "bearer authorization",
        r"(?:bearer|authorization\W{1,4}(?:basic|token|bot|apikey)) (?P<bare>[\w+/=.~-]{12,400}+)",
        "key",
        "Send `Authorization: Bearer {32}`",
    ),
    ("password", _PASSWORD_MARKS, _PASSWORD + _ASSIGN + _VALUE, "password", "DB_PASSWORD={12}"),
    ("password", _PASSWORD_MARKS, _PASSWORD + _IS + _VALUE, "password", "The password for staging is {9}7!"),
    ("assignment", _KEY_MARKS, _KEY + _ASSIGN + _VALUE, "key", "api_key: {h32}"),
    ("assignment", _KEY_MARKS, _KEY + _IS + _VALUE, "key", "Our Datadog key is {h32}"),
    (
        "password",
        "curl",
        r"""curl\b[^\n]{0,200}? (?:-u|--user)[ =]?["']?[^\s:]{1,64}:(?P<bare>[^\s"'`]{1,200}+)""",
        "given",
        "curl -u admin:{12} https://ci.example.com",
    ),
    (
        "password",
        "mysql mariadb",
        r"(?:mysql|mariadb)[^\n]{0,120}? -(?-i:p)" + _VALUE,
        "given",
        "mysql -u root -p{12} shop",
    ),
    (
        "password",
        "sshpass redis-cli login mongo sqlcmd",
        r"(?:sshpass|redis-cli(?=[^\n]{0,80} -a )|docker login|az login|mongo(?:sh|dump)?|sqlcmd)"
        r"(?: [^\n]{0,100}?)? -[pa] (?!\d+\s)" + _VALUE,
        "password",
        "sshpass -p {11}4 ssh deploy@build",
    ),
    (
        "password",
        "identified",
        r"identified by " + _VALUE,
        "password",
        "CREATE USER shop IDENTIFIED BY '{12}'",
    ),
    (
        "password",
        "password",
        r"<password>(?P<bare>[^<\s]{1,200}+)</",
        "given",
        "<password>{12}</password>",
    ),
    (
        "password",
        "login log sign cred",
        r"(?:log ?in|sign in|credentials|creds)\b[^\n.]{0,50}?(?:with|as|are|is|using|:) `?[\w.@-]{2,40}+`?"
        r"(?: / |[/:])(?!/)(?P<bare>[^\s\"'`/]{6,64}+)(?!/)",
        "password",
        "Log in to Grafana with admin / {10}3!",
    ),
    (
        "password",
        _PASSWORD_MARKS,
        _PASSWORD + r"\b(?:\W{1,4}+\S{1,40}+){0,6}?\W{1,4}" + _STRONG,
        "strong",
        "Password, as of May: {9}7!",
    ),
    (
        "password",
        "password",
        r"(?<![^\s`])" + _STRONG + r"`? (?:is|as) (?:\w{1,20} ){1,3}password",
        "strong",
        "{9}7! is the VPN password",
    ),
    (
        "signed-url",
        "sig= signature=",
        r"[?&-]sig(?:nature)?=(?P<bare>[\w%+/=-]{20,400}+)",
        "key",
        "https://files.example.com/a?sv=2024&sig={44}",
    ),
)

# A token that holds one of these is an illustration.
TOKEN_PLACEHOLDERS = (
    "xxxxx",
    "0000000000",
    "example",
    "your",
    "placeholder",
    "redacted",
    "changeme",
    "replace",
)

# A value that has one of these as a word stands for a secret, or says where it is.
STAND_INS = """
    your yours my example sample placeholder redacted changeme change replace dummy fake todo tbd xxx xxxx here
    insert mock masked hidden removed omitted sua seu tu aqui
"""
# Defaults of local services, and words that describe a password rather than give it.
NOT_SECRETS = """
    password passwd pass pwd pw secret token postgres postgresql mysql root admin guest test testing user username
    dev local localhost app demo default redis mongo minio minioadmin rabbitmq foo bar baz none null nil true false
    string str required optional empty blank undefined senha contraseña x-oauth-basic keyring keychain
    1password auth0 oauth2 argon2 argon2id argon2i pbkdf2 base64 base32 sha1 sha256 sha384 sha512 sha md5 aes256
    aes128 aes utf8 utf ed25519 hs256 rs256 es256 x509 k8s 2fa s3 ec2 e2e i18n pkcs12 scram keycloak bitwarden
"""
# What a random-looking value is, when one of these comes just before it.
PUBLIC_WORDS = """
    hash sha sha1 sha256 sha384 sha512 md5 h1 checksum digest integrity fingerprint commit revision rev etag nonce
    id ids uuid ulid cid public pubkey publishable rsa ed25519 nistp256 ecdsa base64 cache idempotency partition
    primary foreign sort site sitekey gpg pgp session trace request build verification address wallet cursor
"""
# Prefixes of identifiers that are random but give no access.
PUBLIC_PREFIXES = (
    *("sha1-", "sha256-", "sha384-", "sha512-", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "age1", "Qm", "0x"),
    *(
        "pk_",
        "phc_",
        "msg_",
        "toolu_",
        "call_",
        "req_",
        "resp_",
        "chatcmpl-",
        "asst_",
        "thread_",
        "run_",
        "file-",
    ),
    *(
        "price_",
        "prod_",
        "cus_",
        "sub_",
        "pi_",
        "acct_",
        "evt_",
        "prj_",
        "team_",
        "dpl_",
        "org_",
        "org-",
        "user_",
    ),
    *("proj_", "session_", "ses_", "rs_", "fc_", "iVBOR", "R0lGOD"),
)
