import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from graphql import build_client_schema, get_introspection_query
from pydantic.alias_generators import to_camel

from procedures_app.api import entries
from procedures_app.core.documents import document as core
from tests.cast import attached, document, published, republished
from tests.contract.interfaces import GraphQL

WHOLE = """{ name description trigger scope toolsUsed pitfalls verification examples overview metadata
  inputs { name type description } outputs { name type description }
  steps { title details tools optional } files { path sha256 size } }"""


@pytest.fixture
def curator(owner):
    return GraphQL(owner, "use,curate")


def test_the_types_have_the_keys_of_the_one_schema(curator):
    types = build_client_schema(curator.query(get_introspection_query())["data"]).type_map
    shapes = {"Guidance": core.Guidance, "Document": core.Document, "DraftInput": core.Document}
    shapes |= {"Version": entries.Version, "Entry": entries.Entry}
    for part in (core.Parameter, core.Step, core.AttachedFile):
        shapes |= {part.__name__: part, f"{part.__name__}Input": part}
    for name, shape in shapes.items():
        assert set(types[name].fields) - {"versions"} == set(map(to_camel, shape.model_fields)), name
    assert "examples" not in types["Procedure"].fields["document"].type.of_type.fields
    assert "examples" not in types["Invocation"].fields["document"].type.of_type.fields


def test_a_draft_comes_back_as_it_was_sent(owner, curator):
    parameter = {"name": "order_id", "type": "number", "description": "Numéro"}
    draft = document(trigger="返金", scope="org", toolsUsed=["a"], pitfalls=["b"], verification=["c"], examples=["d"])
    draft |= {"inputs": [parameter], "outputs": [], "overview": "# e", "metadata": {"snake_case": [1, {"f": None}]}}
    draft["steps"] = [{"title": "g", "details": "h\n", "tools": ["a"], "optional": True}]
    draft["files"] = [attached(owner, "notes.md", b"notes")]
    assert curator.field("createProcedure", f"{{ draft {WHOLE} }}", draft=draft)["draft"] == draft


def test_the_library_takes_as_many_queries_for_twelve_rows_as_for_one(owner, curator):
    def counted():
        with CaptureQueriesContext(connection) as queries:
            rows = curator.field(
                "library",
                f"""{{ results {{ agent canonicalVersion evidenceRuns draft {WHOLE}
                  versions(last: 2) {{ number status publishedAt document {{ description }} }} }} }}""",
            )["results"]
        return rows, len(queries)

    procedure = published(owner)
    for text in ("Second.", "Third."):
        republished(owner, procedure, description=text)
    counted()  # The token's first use is noted.
    _, for_one = counted()
    for number in range(11):
        republished(owner, published(owner, f"p{number}"), description="Again.")
    rows, for_twelve = counted()
    assert (len(rows), for_twelve) == (12, for_one)
    assert [(each["number"], each["status"]) for each in rows[0]["versions"]] == [(3, "canonical"), (2, "previous")]
    assert [each["number"] for each in rows[-1]["versions"]] == [2, 1]


def test_pages_follow_their_cursor_to_the_end(owner, curator):
    for name in "abcde":
        published(owner, name)
    pages, cursor = [], None
    while cursor or not pages:
        query = "query($cursor: Int) { library(limit: 2, cursor: $cursor) { results { name } next } }"
        page = curator.query(query, cursor=cursor)["data"]["library"]
        pages.append("".join(row["name"] for row in page["results"]))
        cursor = page["next"]
    assert pages == ["ab", "cd", "e"]


def test_a_refused_mutation_leaves_the_others_answer(curator):
    answer = curator.query(
        """mutation { createProcedure(draft: {name: "a", description: "b", steps: [{title: "c"}]}) { name }
                      unpublishProcedure(id: 0) { name } }"""
    )
    assert answer["data"] == {"createProcedure": {"name": "a"}, "unpublishProcedure": None}
    assert [(e["path"], e["extensions"]["code"]) for e in answer["errors"]] == [(["unpublishProcedure"], "not_found")]


def test_the_index_keeps_to_its_budget_and_names_its_audience(owner):
    for number in range(20):
        published(owner, f"p{number}")
    agent = GraphQL(owner, person="ada@example.com")
    index = agent.query("{ index(budget: 80) { tokens omitted procedures { name } audience { person role } } }")
    index = index["data"]["index"]
    assert index["tokens"] <= 80
    assert 0 < index["omitted"] == 20 - len(index["procedures"])
    assert index["audience"] == {"person": "ada@example.com", "role": None}


def test_a_variable_that_was_not_sent_is_left_out_of_a_json_value(owner, curator):
    published(owner, "a")
    answer = curator.query(
        """mutation($x: Int) { invokeProcedure(name: "a", inputs: {b: $x, c: [$x]}) { inputs }
          createProcedure(draft: {name: "b", description: "c", steps: [{title: "d"}], metadata: {e: $x}}) {
            draft { metadata } } }"""
    )["data"]
    assert answer == {"invokeProcedure": {"inputs": {"c": [None]}}, "createProcedure": {"draft": {"metadata": {}}}}
