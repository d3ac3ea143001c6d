from procedures_app.core.learning.observe.provenance import Provenance, Source


def test_an_id_is_found_after_long_rows_of_dots_and_dashes():
    provenance = Provenance()
    provenance.returned("run_tests", {"log": [f"{sign * 19_000} job-{at}" for at, sign in enumerate(".-/" * 20)]})
    assert provenance.source_of("job-59") == Source("result", "run_tests", "log")
