"""What only looks like a secret, and the patterns that distinguish a real one."""

from stilltrue.text.word_lists import word_set

# A token that holds one of these is an illustration.
TOKEN_PLACEHOLDERS = word_set("xxxxx 0000000000 example your placeholder redacted changeme replace")

# A value that has one of these as a word is a placeholder, or says where the secret is.
PLACEHOLDER_WORDS = word_set("""
    your yours my example sample placeholder redacted changeme change replace dummy fake todo tbd xxx xxxx here
    insert mock masked hidden removed omitted sua seu tu aqui
""")
# Defaults of local services, and words that describe a password rather than give it.
NOT_SECRETS = word_set("""
    password passwd pass pwd pw secret token postgres postgresql mysql root admin guest test testing user username
    dev local localhost app demo default redis mongo minio minioadmin rabbitmq foo bar baz none null nil true false
    string str required optional empty blank undefined senha contraseña x-oauth-basic keyring keychain
    1password auth0 oauth2 argon2 argon2id argon2i pbkdf2 base64 base32 sha1 sha256 sha384 sha512 sha md5 aes256
    aes128 aes utf8 utf ed25519 hs256 rs256 es256 x509 k8s 2fa s3 ec2 e2e i18n pkcs12 scram keycloak bitwarden
""")
# What is said of a password in one word, where the word's ending does not give it away.
DESCRIBING = word_set("""
    hidden unknown invalid correct incorrect random unique strong stronger weaker simple complex longer shorter
    secure insecure unsafe private public stolen broken chosen written forgotten plaintext cleartext elsewhere
    inside offline online enough obsolete common custom unused lowercase uppercase numeric alphanumeric readonly
    bcrypt scrypt varchar boolean number integer object hashes whatever anything nothing everything
""")
ADJECTIVE = r"(?:ed|ing|[ai]ble|al|ive|ly|ous|less|ic|[ae]nt|[ao]ry|tion|ful)$"
GIVING = r"(?i)pass(?:word|phrase)(?:(?: (?:for|of|to|on)(?: \S{1,40}){1,3})? is(?: now)?:?|:) "
# What a random-looking value is, when one of these comes just before it.
PUBLIC_WORDS = word_set("""
    hash sha sha1 sha256 sha384 sha512 md5 h1 checksum digest integrity fingerprint commit revision rev etag nonce
    id ids uuid ulid cid public pubkey publishable rsa ed25519 nistp256 ecdsa base64 cache idempotency partition
    primary foreign sort site sitekey gpg pgp session trace request build verification address wallet cursor
""")
# Prefixes of values that are public even where they are called a key.
PUBLIC_VALUES = (
    "sha1-",
    "sha256-",
    "sha384-",
    "sha512-",
    "AAAAB3Nza",
    "AAAAC3Nza",
    "AAAAE2Vj",
    "age1",
    "pk_",
    "phc_",
)
# Prefixes of identifiers that are random but give no access.
PUBLIC_IDS = word_set("""
    msg_ toolu_ call_ req_ resp_ chatcmpl- asst_ thread_ run_ file- rs_ fc_ price_ prod_ cus_ sub_ pi_ acct_
    evt_ prj_ team_ dpl_ org_ org- user_ proj_ session_ ses_ Qm 0x iVBOR R0lGOD
""")

REFERENCE = "|".join(
    (
        r"\$[{(]|\$[A-Za-z_:]+\d?$|\$[A-Z_]{3}|%[\w(]+[%)]|%s|#\{",  # a variable of a shell or a template
        r"[<{\[(]|[*•]{3}|[xX]{3}",  # a blank to fill in
        r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|--?[a-z]",  # the name of a variable or a flag
        r"[A-Za-z_][\w.:]*[(\[<]|[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+!?$",  # code
        r"~?\.{0,2}/|[\w.@-]+(?:/[\w.@-]+)+/?$|[\w.-]+\.[a-z]{2,5}$|\.[a-z]|arn:",  # a path
    )
)
QUANTITY = r"(?i)v?\d+(?:[.-]\d+)+|\d+[+-]?[a-z-]+|\w+=.*"  # 20.11.1, 12-character, cost=12
IDENTIFYING = r"\b(?:commit|hash|sha|id|fingerprint)\b"

STATING = r"(?i) (?:is|was|e|es)(?: \w+){0,2}:? .?$|是|为"
MIXED = r"[A-Za-z][\W_]?\d|\d[\W_]?[A-Za-z]|\w[!@#$%^&*+?]."  # letters with digits or symbols
HEX = r"(?i)(?:[a-z]{2,8}[_-]){0,2}(?:0x)?[0-9a-f][0-9a-f-]{15,}"
MADE_UP = r"\d[a-z]{1,8}\d|\d{3}|\w[!@#$%]"
CHOSEN = r"[\w-]+[!@#$%^&*][\w!@#$%^&*]*|[A-Z][a-z]{3,}\d{4}"  # Tr0ub4dor&3, Winter2024
PART_OF_A_NAME = r"[a-z]{3}/[a-z]{3,20}/|[-_][0-9A-Fa-f]{16,64}$"  # a path, or a name with a hash after it
