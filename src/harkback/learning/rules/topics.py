"""The kinds of work that a text is about. This is how "push this fix" meets "never commit to main"."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise

from harkback.learning.english.software import LANGUAGES, RIVALS, stem, stems
from harkback.text.english import STOP_WORDS
from harkback.text.terms import words

# A word marked `?` has everyday meanings too, and counts only in a text that is plainly about software.
_TOPICS = {
    "commit": """git commit push? merge? rebase squash branch? pr pull-request cherry-pick amend force-push main?
        master? trunk? upstream? remote? gitignore land? check-in""",
    "release": """deploy release? ship? rollout rollback production? staging? publish? changelog semver hotfix tag?
        version? go-live prod roll-out roll-this roll-it""",
    "dependency": """dependency package? library? install upgrade? bump? lockfile npm pnpm yarn bun? pip uv poetry?
        conda cargo? venv virtualenv requirements? third-party pull-in""",
    "test": """test? coverage? mock? fixture? pytest unittest jest vitest playwright? cypress? flaky? e2e tdd stub?
        snapshot? regression?""",
    "database": """database sql schema migration? table? column? query? index? orm postgres mysql sqlite mongodb
        prisma sqlalchemy alembic transaction? row? foreign-key backfill""",
    "api": "api endpoint route? handler? graphql http rest? controller? webhook openapi pagination? grpc json status-code",
    "interface": """css tailwind component? react? vue svelte button? page? modal? form? layout? ui frontend html
        styling? header? footer navbar screen? dialog? dropdown sidebar accessibility aria alt? logo? icon? image?
        colour? color? font? jsx tsx widget i18n user-facing""",
    "logging": "log? logger logging print? console? debug? output? telemetry tracing?",
    "secret": """secret? credential? password token? api-key hardcode dotenv env? env-var environment-variable vault?
        private-key""",
    "access": "auth login? signup sign-up oauth jwt password hash? permission? session? cookie?",
    "bug": "bug? bugfix crash? fix? regression? broken?",
    "error": "error? exception? error-handling catch? throw? raise? swallow? panic? unwrap? retry? except?",
    "docs": "docs readme documentation document? markdown guide? tutorial? wiki",
    "container": "docker dockerfile container? containerize containerise base-image compose? podman",
    "infrastructure": """terraform pulumi kubernetes kubectl helm? provision? infrastructure infra bucket? cluster?
        pod? manifest? ingress aws gcp azure iam vpc""",
    "ci": "ci pipeline? workflow? github-actions jenkins",
    "shell": "bash shell? zsh shellcheck pipefail sudo cron",
    "deletion": "delete? rm wipe? purge? clean-up cleanup drop? truncate? destructive? erase? prune? remove?",
    "time": "timestamp utc timezone datetime date? created_at updated_at iso-8601",
    "money": "price cost? money currency euro dollar cent invoice? discount? tax? amount? refund?",
    "reply": "answer? reply? respond? response? explanation? summary? concise brief? emoji? apologize?",
    "function": "function? argument? helper? def docstring? signature?",
    "class": "class? method? attribute? constructor subclass dataclass inheritance? interface? struct",
    "code": """code coding variable? import? module? script? comment? indent semicolon lint naming? type-hint typing?
        annotation? export? refactor constant? decorator async callback? line-length snake_case camelcase file?
        quote? enum formatter type?""",
}
_SOFTWARE = stems("""
    bug repository diff feature app server service config timeout request cache thread string loop null boolean
    warning compiler runtime array integer regex callback promise mutation global enum repo codebase ticket
    review vendor generated deprecated inline nested return payload env log lock
""")
_TASK_VERBS = stems("""
    fix change implement build run add update create
    write make open set new edit patch rename cut start send apply check
""")
_INSTRUCTING = stems("""
    always never ever use make sure want need like remember ensure going moving forward future instead rule prefer
    avoid ask give provide include help can must time every whenever new thing way get keep
""")
_UNMISTAKABLE_LANGUAGES = LANGUAGES - stems("python ruby swift java rust elixir")
_GENERAL = frozenset({"code", "reply"})
_CODE = frozenset({"code", "function", "class", "api", "interface", "error"})
_WRITES_CODE = re.compile(
    r"\b(?:write|implement|create|add|build|refactor|rewrite|generate|scaffold)\b", re.I
)
_IDENTIFIER = re.compile(r"`|\w_\w|\w/|[a-z][A-Z]|\w\.[a-z]{1,4}\b|\w\(\)|\d\.\d")


def _tables() -> tuple[dict[str, set[str]], frozenset[str]]:
    topics, certain = defaultdict(set), set()
    for topic, listed in _TOPICS.items():
        for word in listed.split():
            term = "-".join(map(stem, word.rstrip("?").split("-")))
            topics[term].add(topic)
            if not word.endswith("?"):
                certain.add(term)
    return dict(topics), frozenset(certain)


_TOPICS_OF, _CERTAIN = _tables()


@lru_cache(maxsize=1024)
def terms_and_pairs(text: str) -> frozenset[str]:
    """Each word's stem, and each two neighbours joined by a hyphen."""
    singles = [stem(part) for word in words(text) for part in word.split("-") if part]
    return frozenset((*singles, *map("-".join, pairwise(singles))))


def topics_of(text: str) -> frozenset[str]:
    known = terms_and_pairs(text) & _TOPICS_OF.keys()
    in_a_pair = {part for term in known if "-" in term for part in term.split("-")} - _CERTAIN
    return frozenset(topic for term in known - in_a_pair for topic in _TOPICS_OF[term])


def names_in(text: str) -> str:
    """Its paths and identifiers."""
    return " ".join(word for word in text.split() if _IDENTIFIER.search(word))


def languages_of(text: str) -> frozenset[str]:
    named = terms_and_pairs(text) & LANGUAGES
    return named | {"golang"} if re.search(r"\w Go\b|\.go\b", text) else named


def is_about_work(text: str) -> bool:
    """Whether anything in it belongs to programming or to working with an assistant."""
    terms = terms_and_pairs(text)
    return any(term in _TOPICS_OF or term in RIVALS or term in _SOFTWARE for term in terms) or bool(
        _IDENTIFIER.search(text)
    )


def is_about_software(text: str) -> bool:
    """A stricter test, which "a yoga class" and "bird migration" fail."""
    terms = terms_and_pairs(text)
    if terms & _CERTAIN or terms & _UNMISTAKABLE_LANGUAGES or _IDENTIFIER.search(text):
        return True
    return len(terms & (_TOPICS_OF.keys() | _SOFTWARE | _TASK_VERBS | LANGUAGES)) > 1


def work_of_rule(rule: str) -> frozenset[str]:
    """A rule that names a kind of work is not about all code, and one that names a language is."""
    found = topics_of(rule)
    if found - _GENERAL:
        return found - _GENERAL
    return frozenset({"code"}) if "code" in found or languages_of(rule) or _IDENTIFIER.search(rule) else found


def work_of_task(prompt: str) -> frozenset[str]:
    found = topics_of(prompt)
    names_a_language = bool(languages_of(prompt))
    if (found and names_a_language) or (_WRITES_CODE.search(prompt) and (found & _CODE or names_a_language)):
        found |= {"code"}
    return found | {"reply"} if found else found


def telling_terms(text: str) -> frozenset[str]:
    """Without the words that any instruction or request might have."""
    return frozenset(stem(word) for word in words(text) if word.casefold() not in STOP_WORDS) - _INSTRUCTING
