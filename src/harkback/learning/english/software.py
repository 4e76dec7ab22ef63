"""What a programmer knows untold: which things are alternatives, and which tell subjects apart."""

from harkback.learning.english.lists import stems

# Within a family a project normally picks one. The words before the colon name what the family is for.
_FAMILIES = """
    package manager dependency install: npm pnpm yarn bun
    package manager dependency install python: pip uv poetry pipenv conda pdm hatch pip-tools
    test runner framework unit: jest vitest mocha jasmine ava karma
    test runner framework unit: pytest unittest nose
    test runner framework unit: rspec minitest
    test runner framework unit: junit testng
    test browser e2e framework: cypress playwright selenium puppeteer
    database data store: postgres mysql mariadb sqlite mongodb dynamodb cockroachdb oracle mssql cassandra
    cache store: redis valkey memcached
    queue message broker event: kafka rabbitmq sqs nats pulsar activemq kinesis pubsub
    job queue background task: celery rq sidekiq resque bullmq dramatiq
    search engine index: elasticsearch opensearch solr meilisearch typesense algolia
    orm: prisma sequelize typeorm drizzle knex sqlalchemy peewee hibernate gorm
    ci pipeline build: jenkins circleci travis buildkite teamcity drone github-actions gitlab-ci
    repository host code: github gitlab bitbucket gitea
    host cloud deploy provider: aws gcp azure heroku vercel netlify fly.io digitalocean hetzner railway linode
    container deploy orchestration: kubernetes nomad ecs swarm fargate
    container: docker podman
    infrastructure: terraform pulumi cloudformation cdk opentofu
    proxy server web: nginx apache caddy traefik haproxy envoy
    build bundler tool: webpack vite rollup esbuild parcel turbopack rspack
    build tool: maven gradle bazel cmake meson
    lint linter: eslint biome oxlint tslint flake8 pylint ruff
    format formatter code: prettier biome black yapf autopep8 ruff
    type checker: mypy pyright
    framework frontend ui: react vue angular svelte preact ember jquery
    framework web backend: django flask fastapi express fastify koa nestjs rails sinatra laravel hono
    state management: redux zustand mobx recoil jotai
    style css: tailwind bootstrap sass scss styled-components
    http client request: axios httpx aiohttp
    date library: moment dayjs luxon date-fns
    log logger: winston pino bunyan loguru structlog log4j logback
    monitor metric error: datadog prometheus sentry rollbar bugsnag honeycomb splunk
    email provider: sendgrid postmark mailgun ses resend
    payment provider: stripe paypal braintree adyen paddle
    auth login provider: auth0 okta cognito keycloak clerk
    ticket issue tracker: jira trello asana youtrack
    api protocol: graphql grpc trpc soap
    cdn: cloudfront cloudflare fastly akamai
    feature flag: launchdarkly unleash flagsmith
    docs site: mkdocs sphinx docusaurus vitepress
    editor ide: vim neovim emacs vscode pycharm intellij helix
    monorepo tool: lerna turborepo nx
    format: json yaml toml xml csv protobuf avro parquet msgpack
    hash password: bcrypt argon2 scrypt pbkdf2 md5 sha1 sha256
    license: mit gpl agpl bsd mpl
    level log: debug info warn
    indent indentation: tabs spaces
    quote: single double
    execution: synchronous asynchronous
    case name: camelcase snake_case pascalcase kebab-case uppercase lowercase all_caps screaming_snake_case
    language: english german french spanish italian portuguese dutch japanese chinese
    spelling: british american
    language code: python typescript javascript golang rust java kotlin swift ruby php c# c++ scala elixir
"""

# Two statements that differ in one of these are about different things.
SCOPES = stems("""
    admin android argument attribute backend canary ci class client column constant desktop development e2e
    end enterprise external free frontend function inbound integration internal ios laptop legacy linux local
    locally macos maximum method minimum mobile module outbound paid preview primary private production public
    qa read replica sandbox staging start table unit variable web windows write
""")
NAMED_THINGS = stems("""
    argument attribute branch class column component constant enum field file function interface key method
    module package property table test variable
""")
# Written in capitals, but common nouns.
ACRONYMS = stems("api pr cpu gpu ram url ui cli sdk id db ci vpn orm ttl os ide dns cdn ssh sql qa vm ip")
LANGUAGES = stems("python typescript javascript golang rust java kotlin swift ruby php c# c++ scala elixir")


def _families() -> tuple[dict[str, frozenset[str]], dict[str, frozenset[str]]]:
    rivals: dict[str, frozenset[str]] = {}
    purposes: dict[str, frozenset[str]] = {}
    for line in _FAMILIES.strip().splitlines():
        purpose, members = map(stems, line.split(":"))
        for member in members:
            rivals[member] = rivals.get(member, frozenset()) | (members - {member})
            purposes[member] = purposes.get(member, frozenset()) | purpose
    return rivals, purposes


RIVALS, _PURPOSES = _families()


def with_purposes(terms: frozenset[str]) -> frozenset[str]:
    """To speak of Jest is to speak of tests."""
    return terms.union(*(_PURPOSES[term] for term in terms if term in _PURPOSES))
