"""Outcomes that a trace, an export or a Harbor trial already holds."""

import json
from pathlib import Path

import pytest

from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.scores import verdict_of
from proclib.run_files import read_run_files
from tests.core.transcripts.samples import chat_span, export, span, tool_span

ERROR = {"status": {"code": 2, "message": "boom"}}


@pytest.mark.parametrize(
    ("name", "value", "label", "verdict"),
    [
        ("correctness", 1.0, None, True),
        ("task_success", False, None, False),
        ("user-feedback", 0, None, False),
        ("user-feedback", 1, None, None),
        ("user-feedback", True, None, True),
        ("user_score", 1, None, None),
        ("thumbs_up", 1, None, True),
        ("IntentResolution", 4.0, "Pass", True),
        ("judge", "incorrect", None, False),
        ("user_feedback", 0, "thumbs_up", True),
        ("correctness", 0, "partly", None),
        ("correctness", 0.6, None, None),
        ("correctness", 4, None, None),
        ("toxicity", 0, None, None),
        ("toxicity", 0, "pass", None),
        ("hallucination", 1, "True", None),
        ("not_resolved", 1, None, None),
        ("tool_call_accuracy", 1, None, None),
        (["correctness"], {}, 3, None),
    ],
)
def test_a_score_counts_only_if_its_name_or_label_says_what_it_means(name, value, label, verdict):
    assert verdict_of(name, value, label) is verdict


def evaluation(label, **more):
    return {"gen_ai.evaluation.name": "judge", "gen_ai.evaluation.score.label": label, **more}


def evaluated(*evaluations):
    return {
        "events": [{"name": "gen_ai.evaluation.result", "attributes": span(1, e)["attributes"]} for e in evaluations]
    }


@pytest.mark.parametrize(
    ("spans", "success"),
    [
        ([span(1, {})], None),
        ([span(1, {}, **ERROR)], False),
        ([span(1, {}), tool_span(4, "refund", **ERROR), chat_span(5, "Again", **ERROR)], None),
        ([span(1, {}, **evaluated(evaluation("pass")))], True),
        ([span(1, evaluation("fail"))], False),
        ([span(1, {}), span(9, evaluation("pass"))], True),
        ([span(1, {}, **evaluated(evaluation("pass")), **ERROR)], True),
        ([span(1, {"proclib.success": True}, **evaluated(evaluation("fail")), **ERROR)], True),
        ([span(1, {}, **evaluated(evaluation("pass"), evaluation("fail")))], None),
        ([span(1, {}, **evaluated(evaluation("fail", **{"error.type": "timeout"})))], None),
        ([span(1, {}), tool_span(4, "refund", **evaluated(evaluation("fail")))], None),
    ],
)
def test_a_trace_has_its_stated_outcome_or_else_its_evaluations_or_else_its_roots_error(spans, success):
    assert read_report(export(chat_span(2, "Refund W1"), tool_span(3, "get_order"), *spans)).success is success


def langsmith(root=None, tool=None):
    child = {"id": "b", "trace_id": "a", "parent_run_id": "a", "run_type": "tool", "name": "refund"}
    return [{"id": "a", "trace_id": "a", "run_type": "chain", "name": "agent", **(root or {})}, child | (tool or {})]


@pytest.mark.parametrize(
    ("runs", "success"),
    [
        (langsmith({"feedback_stats": {"correctness": {"n": 1, "avg": 1.0, "values": {}}, "cost": {"avg": 0}}}), True),
        (langsmith({"feedback_stats": {"correctness": {"n": 2, "avg": 0.5}}}), None),
        (langsmith({"feedback_stats": {"review": {"n": 1, "avg": None, "values": {"fail": 1}}}}), False),
        (langsmith({"error": "GraphRecursionError", "feedback_stats": [1]}), False),
        (langsmith(tool={"error": "boom", "feedback_stats": {"correctness": {"avg": 0}}}), None),
    ],
)
def test_a_langsmith_export_has_the_outcome_of_its_root_run(runs, success):
    assert read_report(runs).success is success


def langfuse(shape, scores, **root):
    observations = [
        {"id": "a", "traceId": "t", "type": "AGENT", "input": "Refund W1", **root},
        {"id": "b", "traceId": "t", "type": "TOOL", "name": "refund", "parentObservationId": "a"},
    ]
    trace = {"id": "t", "timestamp": "2026-01-01T00:00:00Z", "scores": scores}
    tops = {"api": trace, "page": {"trace": trace}, "download": {"scores": scores}}
    return tops[shape] | {"observations": observations}


@pytest.mark.parametrize("shape", ["api", "page", "download"])
@pytest.mark.parametrize(
    ("scores", "root", "success"),
    [
        ([{"name": "user-feedback", "dataType": "BOOLEAN", "value": 1, "stringValue": "True"}], {}, True),
        ([{"name": "review", "dataType": "CATEGORICAL", "value": 0, "stringValue": "correct"}], {}, True),
        ([{"name": "accuracy", "dataType": "NUMERIC", "value": 0, "observationId": "a"}], {}, False),
        ([{"name": "accuracy", "dataType": "NUMERIC", "value": 0, "observationId": "b"}], {}, None),
        ([{"name": "feedback", "dataType": "CORRECTION", "value": 0}, "an-id"], {}, None),
        ([], {"level": "ERROR"}, False),
    ],
)
def test_a_langfuse_export_has_the_outcome_of_its_trace(shape, scores, root, success):
    report = read_report(langfuse(shape, scores, **root))
    assert (report.id, report.transcript.request, report.success) == ("t", "Refund W1", success)


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2))


def trajectory(**keys):
    return {"schema_version": "ATIF-v1.6", "steps": [{"source": "user", "message": "Build it"}], **keys}


def rewarded(**rewards):
    return {"trial_name": "build__1", "verifier_result": {"rewards": rewards}, "exception_info": None}


def outcomes(*paths):
    return {
        Path(found.place.rpartition(":")[0]).name: found.problem or read_report(found.data).success
        for found in read_run_files(list(paths))
    }


@pytest.mark.parametrize(
    ("result", "success"),
    [
        (rewarded(reward=1.0), True),
        (rewarded(reward=0, style=1), False),
        (rewarded(tests=1, style=1), True),
        (rewarded(tests=1, style=0), None),
        (rewarded(reward=0.5), None),
        (rewarded(reward=0) | {"reward_valid": False}, None),
        ({"verifier_result": None, "exception_info": {"exception_type": "AgentTimeoutError"}}, False),
        ({"verifier_result": None, "exception_info": {"exception_type": "SandboxBuildFailedError"}}, None),
        ({"verifier_result": {"rewards": [1]}}, None),
    ],
)
def test_a_harbor_trajectory_has_its_trials_reward(tmp_path, monkeypatch, result, success):
    write(tmp_path / "build__1/agent/trajectory.json", trajectory())
    write(tmp_path / "build__1/result.json", result)
    write(tmp_path / "result.json", {"n_total_trials": 1})
    assert outcomes(tmp_path) == {"trajectory.json": success}
    monkeypatch.chdir(tmp_path / "build__1/agent")
    assert outcomes(Path("trajectory.json")) == {"trajectory.json": success}


def test_a_trials_reward_goes_to_the_trajectory_that_ends_it(tmp_path):
    write(tmp_path / "result.json", rewarded(reward=1))
    write(tmp_path / "agent/trajectory.json", trajectory(continued_trajectory_ref="trajectory.cont-1.json"))
    write(tmp_path / "agent/trajectory.summarization-1-summary.json", trajectory())
    write(tmp_path / "agent/trajectory.cont-1.json", trajectory())
    assert [name for name, success in outcomes(tmp_path).items() if success] == ["trajectory.cont-1.json"]


def test_each_step_of_a_trial_has_its_own_reward(tmp_path):
    steps = [rewarded(reward=1) | {"step_name": "plan"}, rewarded(reward=0) | {"step_name": "build"}]
    write(tmp_path / "result.json", rewarded(reward=0.5) | {"step_results": steps})
    for name, success in ("plan", True), ("build", False), ("other", None):
        write(tmp_path / f"steps/{name}/agent/trajectory.json", trajectory())
        assert outcomes(tmp_path / "steps" / name) == {"trajectory.json": success}


def test_a_damaged_result_is_named_once_and_its_run_still_goes_in(tmp_path):
    write(tmp_path / "agent/trajectory.json", trajectory())
    (tmp_path / "result.json").write_text('{"verifier_result": ')
    for path in tmp_path, tmp_path / "agent":
        found = list(read_run_files([path]))
        assert [Path(each.place).name for each in found if each.problem] == ["result.json:1"]
        assert [read_report(each.data).success for each in found if not each.problem] == [None]
