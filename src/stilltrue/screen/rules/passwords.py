"""Where a secret with no format of its own is written down."""

from stilltrue.screen.rules.rows import patterns

# A value is an unbroken run, or whatever is between quotes.
_VALUE = r"""(?:(?P<quote>["'`])(?P<quoted>[^"'`\n]{1,200}+)["'`]|(?P<bare>[^\s"'`]{1,400}+))"""
_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code|wort)|(?<![a-z])(?:pwd?|pass|pin)|senha|contrasena|clave|palavra-passe"
    r"|mot de passe|密码|密碼|口令)"
)
_KEY = (
    r"(?:secret|token|credentials?|creds|(?<![a-z])(?:key|auth|pat|salt|pepper|seed)|chave|clave|segredo|secreto"
    r"|(?:api|access|secret|private|signing|master|license|auth|app|account|encryption)key|密钥|密鑰|秘钥|令牌)"
)
_ASSIGN = r"""(?:[_-](?:base|value|data|prod|staging|\d))?["'`*\]]{0,3}[ \t]{0,8}(?P<sign>:=|=>|[:=])\**[ \t]{0,8}"""
_IS = (
    r"(?:(?: (?:is in|we|that|used|for|of|to|on|in|at|do|da|de|del|para)(?: \S{1,40}+){1,6}?"
    r"(?=:| (?:is|was|are|e|es|-|—|-?>) ))?"
    r"(?: (?:is|was|are|to|e|es|era|est|ist)(?: (?:now|still|currently|just|set to|agora|ahora))?:?|:| -| —| -?>)? "
    r"|\s?(?:是|为|為|改为|改成|设为):?\s?)"
)

_STRONG = r"""(?P<bare>(?-i:(?=\S{0,40}\d)(?=\S{0,40}[A-Z])(?=\S{0,40}[a-z]))\w[^\s"'`]{7,64}+)"""

_PASSWORD_MARKS = "~passw ~passphrase passcode pass passe pw pwd pin senha contrasena clave 密码 密碼 口令"
_KEY_MARKS = (
    "~secret ~token ~credential creds ~key auth pat salt pepper seed chave clave segredo 密钥 密鑰 秘钥 令牌"
)

# The judge says how secret the value must look:
# `given` where the syntax leaves no doubt, `password` for what people choose, `key` for what machines make,
# and `strong` where the value is merely near the word.
_URLS = patterns(
    "url-password",
    (
        "://",
        r"://[^\s:/@]{0,64}+:(?!\d{1,5}[/?])(?P<bare>[^\s/]{1,200})@[\w\[]",
        "postgres://shop:{14}@db.example.com/shop",
        "given",
    ),
    (
        "://",
        r"://(?P<bare>[\w-]{24,200}+)(?::x-oauth-basic)?@(?:git|bit)",
        "https://{h40}@github.com/a/b",
        "key",
    ),
)
_HEADERS = patterns(
    "authorization",
    (
        "bearer authorization",
        r"(?:bearer|authorization\W{1,4}(?:basic|token|bot|apikey)) (?P<bare>[\w+/=.~-]{12,400}+)",
        "Send `Authorization: Bearer {32}`",
        "key",
    ),
)
_STATED_PASSWORDS = patterns(
    "password",
    (_PASSWORD_MARKS, _PASSWORD + _ASSIGN + _VALUE, "DB_PASSWORD={12}", "password"),
    (_PASSWORD_MARKS, _PASSWORD + _IS + _VALUE, "The password for staging is {9}7!", "password"),
)
_KEYS = patterns(
    "assignment",
    (_KEY_MARKS, _KEY + _ASSIGN + _VALUE, "api_key: {h32}", "key"),
    (_KEY_MARKS, _KEY + _IS + _VALUE, "Our Datadog key is {h32}", "key"),
)
_OTHER_PASSWORDS = patterns(
    "password",
    (
        "curl",
        r"""curl\b[^\n]{0,200}? (?:-u|--user)[ =]?["']?[^\s:]{1,64}:(?P<bare>[^\s"'`]{1,200}+)""",
        "curl -u admin:{12} https://ci.example.com",
        "given",
    ),
    (
        "mysql mysqldump mysqladmin mariadb",
        r"(?:mysql|mariadb)[^\n]{0,120}? -(?-i:p)" + _VALUE,
        "mysql -u root -p{12} shop",
        "given",
    ),
    (
        "sshpass redis login mongo mongosh mongodump sqlcmd",
        r"(?:sshpass|redis-cli(?=[^\n]{0,80} -a )|docker login|az login|mongo(?:sh|dump)?|sqlcmd)"
        r"(?: [^\n]{0,100}?)? -[pa] (?!\d+\s)" + _VALUE,
        "sshpass -p {11}4 ssh deploy@build",
        "password",
    ),
    (
        "zip unzip htpasswd",
        r"(?:zip (?-i:-P)|htpasswd -\w{0,3}b\w{0,3} \S{1,80} \S{1,40}) " + _VALUE,
        "zip -P {9}4 a.zip data",
        "password",
    ),
    ("identified", r"identified by " + _VALUE, "CREATE USER shop IDENTIFIED BY '{12}'", "password"),
    ("password", r"<password>(?P<bare>[^<\s]{1,200}+)</", "<password>{12}</password>", "given"),
    (
        "login log sign credentials creds",
        r"(?:log ?in|sign in|credentials|creds)\b[^\n.]{0,50}?(?:with|as|are|is|using|:) `?[\w.@-]{2,40}+`?"
        r"(?: / |[/:])(?!/)(?P<bare>[^\s\"'`/]{6,64}+)(?!/)",
        "Log in to Grafana with admin / {10}3!",
        "password",
    ),
    (
        _PASSWORD_MARKS,
        _PASSWORD + r"\b(?:\W{1,4}+\S{1,40}+){0,6}?\W{1,4}" + _STRONG,
        "Password, as of May: {9}7!",
        "strong",
    ),
    (
        "password",
        r"(?<![^\s`])" + _STRONG + r"`? (?:is|as) (?:\w{1,20} ){1,3}password",
        "{9}7! is the VPN password",
        "strong",
    ),
)
_SIGNATURES = patterns(
    "signed-url",
    (
        "sig= signature=",
        r"[?&-]sig(?:nature)?=(?P<bare>[\w%+/=-]{20,400}+)",
        "https://files.example.com/a?sv=2024&sig={44}",
        "key",
    ),
)
# The first rule that finds a secret names it.
VALUE_RULES = (*_URLS, *_HEADERS, *_STATED_PASSWORDS, *_KEYS, *_OTHER_PASSWORDS, *_SIGNATURES)

# A run that may be a token, unless it is a path or a name made of plain words.
ODD_RUN = r"[A-Za-z0-9_+/-]{16,}"
PLAIN_WORDS = r"(?:[A-Z]?[a-z]{1,15}+(?:[_/-]++|(?=[A-Z][a-z]{2})|$)|[_/-])*+"
# Plain words are a secret only where syntax says so, and most notes have neither syntax nor odd words.
MAY_HOLD_VALUE = (
    r"""[A-Za-z]\d|\d[\w-]{2}|[=@!#%&*"'<]|(?: is | e | es |: )`"""
    r"|\w: ?\w+[A-Z]|[a-z][A-Z][a-z]?[A-Z]|\w{20}|\w-\w{1,20}-\w| -p|(?: is|:) (?:now )?[a-z]{6,40}+(?![ ,-])"
)
VALUE_END = r"[;&,](?=[A-Za-z_ ]{2,20}=)|[^\x00-\xff]"
