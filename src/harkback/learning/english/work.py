"""The words of each kind of work that a rule can be about."""

from harkback.learning.english.lists import phrases, stems

# A word marked `?` has everyday meanings too, and counts only in a text that is plainly about software.
# A hyphen joins two words that count only together.
KINDS = {
    "commit": """
        git commit push? merge? rebase squash pr pull-request cherry-pick amend force-push main? master?
        trunk? upstream? remote? gitignore land? ship? check-in? version-control
    """,
    "branch": "branch? checkout? worktree",
    "release": """
        deploy release? ship? rollout rollback production? staging? publish? changelog semver hotfix tag?
        cut-version the-version new-version version-number go-live roll-out roll-this roll-it
    """,
    "dependency": """
        dependency package? library? install? upgrade? bump? lockfile npm pnpm yarn? bun? pip uv poetry? conda
        cargo? venv virtualenv third-party pull-in pull-one crate? gem?
    """,
    "test": """
        test? coverage? mock? fixture? pytest unittest jest vitest playwright? cypress? flaky? e2e tdd stub?
        snapshot? regression? unit-test
    """,
    "database": """
        database sql schema migration? table? column? query? index? orm postgres mysql sqlite mongodb prisma
        sqlalchemy alembic transaction? row? foreign-key backfill dao nullable
    """,
    "api": """
        api endpoint route? handler? graphql http rest? controller? webhook openapi pagination grpc json
        status-code request-body
    """,
    "interface": """
        css tailwind component? react? vue svelte button? page? modal? form? layout? view? ui frontend html
        styling? restyle header? footer navbar screen? dialog? dropdown sidebar accessibility aria alt? logo?
        icon? image? photo? colour? color? font? jsx tsx widget i18n user-facing picker tooltip checkbox
        spinner? banner?
    """,
    "logging": "log? logger print? console? debug? telemetry trace?",
    "secret": """
        secret? credential? password token? api-key hardcode dotenv env? env-var environment-variable vault?
        private-key
    """,
    "access": "auth login signup sign-up oauth jwt password hash? permission? session? cookie?",
    "bug": "bug? bugfix crash? fix? regression? broken?",
    "error": "error? exception? error-handling catch? throw? raise? swallow? panic? unwrap? retry?",
    "docs": "docs docstring document? readme markdown guide? tutorial? wiki",
    "container": "docker dockerfile container? containerize containerise base-image compose? podman",
    "infrastructure": """
        terraform pulumi kubernetes kubectl helm? provision? infrastructure infra bucket? cluster? pod?
        manifest? ingress aws gcp azure iam vpc
    """,
    "ci": "ci pipeline? workflow? github-actions jenkins",
    "command": "cli subcommand command-line flag? option?",
    "shell": "bash shell? zsh shellcheck pipefail sudo cron",
    "deletion": "delete? rm wipe? purge? clean-up cleanup drop? truncate? destructive? erase? prune? remove?",
    "time": "timestamp utc timezone datetime date? created_at updated_at iso-8601",
    "money": "price? cost? money? currency? euro? dollar? cent? invoice? discount? tax? amount? refund?",
    "function": "function? argument? helper? docstring def signature?",
    "class": "class? docstring method? attribute? constructor subclass dataclass inheritance? struct",
    "code": """
        code? variable? import? module? script? comment? indent semicolon lint type-hint annotation? export?
        refactor constant? decorator? async callback? line-length snake_case camelcase file? quote? enum type?
        tab? spaces? ternary loop? nested? global? eval await const lambda? early-return f-string
    """,
}
# Rules about these say how to write code, and so govern only a task that writes some.
CODE = frozenset({"code", "function", "class"})
# A rule about how work ends governs any that changes something.
FINISHING = phrases(r"""
    before (?:you )?(?:\S+ ){0,4}(?:done|finish\w*)|after (?:every|each|any) (?:change|edit|task)
""")
# A rule about the manner of answering governs any work.
MANNER = phrases(r"""
    (?:answer|reply|respond|talk to me) (?:\w+ )?(?:in|with)|be (?:concise|brief|terse)|apologi[sz]e|call me
    (?:your|all|keep|short|long|in) (?:answers|replies|responses|explanations|summaries)
""")

# They belong to no kind, but make it likelier that a text is about software.
SOFTWARE = stems("""
    answer apologise apologize app array artifact ask boolean bug build cache callback codebase comment
    compiler config deprecated diff document emoji enum env explain expression feature field format generated
    global inline integer literal lock log loop middleware model mutation name nested null output parser
    payload pep promise regex reply repo request response return review runtime server service solution
    statement string syntax ternary thread ticket timeout vendor warning
""")
TASK_VERBS = stems("""
    add apply build change check create cut edit fix implement make new open patch rename run send set start
    update write
""")
# Languages whose names mean something else as well.
AMBIGUOUS_LANGUAGES = stems("python ruby swift java rust elixir")
# Any instruction or request might have them.
INSTRUCTING = stems("""
    always ask avoid can ensure ever every forward future get give going help include instead keep like make
    moving must need never new prefer provide remember rule sure thing time use want way whenever write
""")

ADDS_A_PACKAGE = phrases(r"add \S+ (?:to (?:the|this|our) (?:project|repo|app)|as a)")
IMPLEMENTS = phrases("implement|code up")
WRITES_CODE = phrases("""
    write|implement|create|build|refactor|rewrite|generate|scaffold|code up|port|add (?:a|an|another)
    (?:give|show) me (?:a|an)|(?:i|we) need (?:a|an)
""")
ASKS_HOW = phrases("should|best way|how to|do (?:we|i)")
# It wants to know something, and nothing done.
ONLY_ASKS = phrases(r"""
    (?:what|why|who|where|when|which)(?:'s| is| are| was| were| does| did| has| changed)|is|are|does|did
    explain|describe|summari[sz]e|how (?:does|did|many|much)|\w+(?:Error|Exception)
""")
