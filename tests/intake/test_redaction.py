import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fake_secrets import KINDS, sample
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
]

ORDINARY = [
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
    "Send a Bearer token in the Authorization header.",
]

FRAGMENTS = st.sampled_from(
    [*"\"'`\\=:@/.-_ \n{(<é", "password", "TOKEN", "key", " is ", "://", "sk-", "eyJ", RANDOM, VISA, MARKER]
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


@given(st.lists(FRAGMENTS | st.text(max_size=3), max_size=30).map("".join))
def test_spans_are_ordered_apart_and_inside_the_text(text):
    edges = [edge for span in find_secrets(text) for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)


@given(st.lists(FRAGMENTS, max_size=15).map("".join), st.lists(FRAGMENTS, max_size=15).map("".join))
def test_no_surrounding_text_hides_a_provider_token(before, after):
    secret = RANDOM[::-1]
    assert secret not in redact(f"{before} ghp_{secret} {after}")
