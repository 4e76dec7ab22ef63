import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fake_secrets import KINDS, NASTY, filled, forms, sample
from harkback.intake.redaction import MARKER, find_secrets, redact

RANDOM = "".join(random.Random(7).choices("ABCDEFGHJKabcdefghjk23456789", k=32))
VISA = "4111" + " 1111" * 3

# Each is a context with a slot, and the secret that goes in it.
SECRETS = [
    ("my password is §", "hunter2"),
    ("My password is §. Log in.", "swordfish"),
    ("The wifi password's §", "Tr0ub4dor&3"),
    ("the admin password is: §", "P@ssw0rd!"),
    ("the passcode is §", "482913"),
    ('the password is "§", with the spaces', "correct horse battery staple"),
    ("The db password for staging is § and the user is ana", "s3cr3t-pw"),
    ("the password I use is §", "maple2024"),
    ("§ is the root password", "hunter2"),
    ("password=§", "swordfish"),
    ("password: §", "Xk9(mQ2[vLp7"),
    ("password: §", "my_secret_pw"),
    ("password: §\nport: 5432", "swordfish"),
    ("password: §  # rotate", "123456"),
    ("password:\n  §\n", "hunter22"),
    ("POSTGRES_PASSWORD=§", "postgres"),
    ("DB_PASSWORD=§", "supersecretvalue"),
    ("DB_PASSWORD=§", "SuperSecretPassword"),
    ("DB_PASSWORD=§", "my_secret_pw"),
    ("DB_PASSWORD=§", "amazing"),
    ("DB_PASSWORD=§", "blue.horse"),
    ("DB_PASSWORD=§", "pässwörd1"),
    ("DB_PASS=§ ./run", "it's-a-trap9"),
    ("PGPASSWORD=§ psql", "letmein"),
    ("JWT_SECRET=§", "my-secret-key"),
    ("SECRET_KEY_BASE=§", RANDOM),
    ("TOKEN_GITHUB=§", RANDOM),
    ("API_TOKEN=§", RANDOM * 20),
    ("ENV DB_PASSWORD §", "swordfish"),
    ("sync --target-token § --stats", "Zq9hunterK"),
    ('{"password": "§"}', "SuperSecret"),
    ('{"password":"§","user":"ana"}', 'a\\"b c1'),
    ('{"clientSecret": "§"}', RANDOM),
    ("client_secret: §", "abcdefghijklmnop"),
    ('os.environ["API_TOKEN"] = "§"', RANDOM),
    ('password: str = "§"', "hunter2"),
    ("'password' => '§',", "hunter2"),
    ("Server=db;Pwd=§;Database=shop", "hunter2"),
    ("GET /orders?access_token=§&page=2", RANDOM),
    ("//registry.example.com/:_authToken=§", RANDOM),
    ("X-Api-Key: §", RANDOM),
    ("Authorization: Bearer §", RANDOM),
    ("Authorization: Basic §", "YW5hOmh1bnRlcjI="),
    ("curl -u ana:§ https://example.com", "hunter2"),
    ("mysql -u root -p§ shop", "hunter2"),
    ("CREATE USER ana IDENTIFIED BY '§';", "hunter2"),
    ("ALTER ROLE ana PASSWORD '§';", "swordfish"),
    ("amqp://guest:§@mq:5672 or ana@example.com", "guest"),
    ("https://ana@example.com:§@git.example.com/shop", "p@ss"),
    ("postgres://shop:§@db/shop", "ab/cd#9"),
    ("https://§@git.example.com/shop", RANDOM),
    ("İİİ password=§ ok", "hunter2"),
    ("\x1b[32m§\x1b[0m", "ghp_" + RANDOM),
    ("?next=key%3D§", "sk-" + RANDOM),
    ("pay with § 12/27", VISA),
    ("STRIPE_KEY=§", RANDOM),
    ("DBPASS=§", "swordfish"),
    *(
        ("password: §\nport: 5432", value)
        for value in ("fish&chips", "left(over9", "Käsekuchen7", "a;b,c&d9")
    ),
    ("docker login -u ana -p § registry.example.com", "swordfish"),
    ("sshpass -p '§' ssh -p 2222 ana@web1", "two words"),
    ("Cookie: theme=dark; visit=§; lang=en", RANDOM),
    ("Authorization: §", RANDOM),
    ("    client-key-data: §", RANDOM * 30 + "=="),
    ('{"auths": {"example.com": {"auth": "§"}}}', "YW5hOmh1bnRlcjIyMg=="),
    ('<add key="DbPassword" value="§" />', "hunter2"),
    ('<add key="DbPassword" value="§" />', "swordfish"),
    ("app:§@tcp(db:3306)/shop", "swordfish"),
    ('smtp.login("ana", "§")', "swordfish"),
    ('connect("db1", "root", "§", "shop")', "hunter2"),
    ("The new password is:\n\n```\n§\n```", "hunter2"),
    ("The new password is:\r\n\r\n```text\r\n§\r\n```", "correct-horse-battery"),
    ("The password for the `app` user is now `§`.", "swordfish"),
    ("| User | Password |\r\n|---|---|\r\n| ana | `§` |\r\n", "hunter2"),
]

ORDINARY = [
    "serve --bos-token 128000",
    "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8, on AWS.",
    "request 550e8400-e29b-41d4-a716-446655440000 failed",
    "41111111-1111-1111-8111-111111111111",
    "at 2026-03-14T09:26:53.589Z, or 1773480413589, or 20260314092653",
    "pi is not 3.4111111111111111, and order 4111111111111112 is late",
    "token = getToken()",
    "token = await auth.fetch_token(user)",
    "const token = req.headers.authorization;",
    "token = tokens[0]",
    "token = next_item",
    "connect(token=token).list_models(owner=owner)",
    "It refreshes the token: `get_token()` may be slow.",
    "password = db.Column(db.String(120), nullable=False)",
    'ACCESS_TOKEN = "my_access_token"',
    "It never reaches 1Password's servers.",
    "token = sha256(data)",
    "token = oauth2Client.credentials",
    "password = input('Password: ')",
    "password = os.environ['DB_PASSWORD']",
    "login(user=user, password=password)",
    "login(password=pw)",
    "def login(password: str, token: Optional[str] = None):",
    "  password: string;",
    "  password: SecretStr",
    "  token: CancellationToken",
    'if token == "(" or password == other:',
    "DB_PASSWORD=${DB_PASSWORD}",
    "DB_PASSWORD=\nDB_HOST=db1.example.com",
    "API_TOKEN=<your token>",
    "API_TOKEN=your-token-here",
    "TOKEN=$(cat token.txt)",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "id-token: write",
    "password: 'Password is required'",
    'PASSWORD_FILE=/run/secrets/db1 TOKEN_URL="https://example.com/oauth2/token"',
    "max_tokens=4096, token_limit: 128000, tokenizer='cl100k_base', TOKEN_TTL=3600000",
    "USE_TOKEN=true",
    "API_TOKEN=os.getenv('API_TOKEN') or SECRET=settings.SECRET or TOKEN=process.env.token",
    "{ password: 'Password', accessToken: 'access_token' }",
    "  password: hashedPassword",
    "secretName: shop-tls-2024",
    "The task-scheduler and the risk-assessment-service-for-billing are down.",
    "pip install sk-learn-compatible-estimators, then hf_hub_download and npm_config_registry",
    "there is no memory leak",
    "The password is stored in Vault, and the token is valid for 15 minutes.",
    "The password is incorrect.",
    "The password is hashed.",
    "The password is bcrypt-hashed, the token is base64-encoded and the secret is AES-256 encrypted.",
    "The token is RS256-signed. The token is OAuth2. The token is JWT.",
    "The secret is patience.",
    "The password reset was fixed in 9fceb02.",
    "The password is in `config/prod.env`.",
    "Use a password manager! **Password Storage:** use 1Password.",
    "All 214 tests pass: 100% coverage",
    "http://localhost:3000/@ana and https://example.com:8443/?to=ana@example.com",
    "git@github.com:acme/shop.git and ssh://git@example.com:22/shop",
    "postgres://shop:${PASSWORD}@db/shop",
    "It starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.",
    '"jsonwebtoken": "^9.0.2", "generate-password": "~1.7.0", "next-auth": "5.0.0-beta.4"',
    '"@acme/secret": "workspace:*", "csrf-token": ">=1.2.0 <2.0.0", "js-token": "latest"',
    "jsonwebtoken: 9.0.2\npassword: 0.1.1",
    "mysql is gone, so run find . -print",
    "find /var/lib -name mysql -prune -o -print0",
    "mysql -u root -p shop, or mysql -P3306 --protocol=tcp",
    "docker run --name mysql -u 1000 -p3306:3306 -p 8080:80/tcp mysql:8",
    "mysql shop < a.sql && mkdir -pv out && cp -pr a b",
    "After login, run mkdir -p build2 and ssh -p 2222 web1",
    "ssh-keygen -t ed25519 -N '' -f id_deploy",
    "curl -u $USER:$PASSWORD https://example.com",
    "GET /api/insights?sessionId=550e8400-e29b-41d4-a716-446655440000",
    '<li key="550e8400-e29b-41d4-a716-446655440000">',
    f"cache key: {RANDOM}, public_key = {RANDOM}",
    "The key change is in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    "def load(private_key: PKCS7PrivateKeyTypes):",
    "mongodb://<user>:<password>@cluster0.example.net/<db>",
    "| Field | Type |\n|---|---|\n| password | varchar(255) |",
    "| Test | Pass |\n|---|---|\n| login | 12/12 |",
    'db.connect("postgres://db1/shop", "utf8mb4_bin")',
    "The password check is in auth/login2.ts:14, and the password rule is PROJ-1234.",
    '{ password: hashed, username: "user123" }',
    "Weekly pass: £20.50",
    "Send a Bearer token in the Authorization header.",
]

FRAGMENTS = st.sampled_from(
    [
        *"\"'`\\=:@/.-_ \n{(<é",
        "password",
        "TOKEN",
        "key",
        " is ",
        "://",
        "sk-",
        "eyJ",
        RANDOM,
        VISA,
        MARKER,
        "curl -u",
        "mysql -p",
        "net use ",
        "login(",
        *"|,)İ",
    ]
)


@pytest.mark.parametrize(("context", "secret"), SECRETS, ids=[context for context, _ in SECRETS])
def test_the_secret_goes_and_the_rest_stays(context, secret):
    redacted = redact(context.replace("§", secret))
    assert redacted == context.replace("§", MARKER)
    assert find_secrets(redacted) == []


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_untouched(text):
    assert redact(text) == text


@pytest.mark.parametrize("kind", KINDS)
def test_generated_secrets_of_each_kind_are_caught(kind):
    rng = random.Random(kind)
    samples = [sample(kind, rng) for _ in range(200)]
    assert all(each.survives_in(each.text) for each in samples)
    assert sum(each.survives_in(redact(each.text)) for each in samples) <= 4


@pytest.mark.parametrize("form", forms(held_out=False), ids=lambda form: form[:40])
def test_pasted_forms_are_caught(form):
    rng = random.Random(form)
    samples = [filled(form, rng) for _ in range(20)]
    assert sum(each.survives_in(redact(each.text)) for each in samples) <= 2


def test_nine_in_ten_of_the_forms_kept_out_of_tuning_are_caught():
    rng = random.Random(0)
    samples = [filled(form, rng) for form in forms(held_out=True) for _ in range(20)]
    missed = sum(each.survives_in(redact(each.text)) for each in samples)
    assert missed <= len(samples) / 10


def test_no_contrived_run_hides_what_follows_it():
    for unit in NASTY:
        assert redact(f"{unit * 300}\n\nDB_PASSWORD=hunter2").endswith(f"={MARKER}"), unit


@given(st.lists(FRAGMENTS | st.text(max_size=3), max_size=30).map("".join))
def test_spans_are_ordered_apart_and_inside_the_text(text):
    edges = [edge for span in find_secrets(text) for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)


@given(st.lists(FRAGMENTS, max_size=15).map("".join), st.lists(FRAGMENTS, max_size=15).map("".join))
def test_no_surrounding_text_hides_a_provider_token(before, after):
    secret = RANDOM[::-1]
    assert secret not in redact(f"{before} ghp_{secret} {after}")
