"""The kinds of check that a command can run on a project, and the words that name each."""

from procedures_app.core.text.words import word_set

EVERYTHING = "check everything"
CHECKS = {
    "check types": word_set("typecheck tsc mypy pyright types"),
    "lint": word_set("lint eslint clippy flake8 pylint vet rubocop staticcheck"),
    "format": word_set("fmt format gofmt prettier black"),
    "test": word_set("test tests runtests pytest unittest jest vitest rspec phpunit tox nextest"),
    "build": word_set("build compile"),
    EVERYTHING: word_set("verify check validate"),
}
# Any of these in a command's name makes it a check. Formatting and building may change files, and `types` is a noun.
CHECKERS = frozenset().union(*(CHECKS[kind] for kind in ("check types", "lint", "test", EVERYTHING)))
CHECKERS = CHECKERS - {"types", "nextest"} | word_set("audit shellcheck runtest doctest nosetests pester")
