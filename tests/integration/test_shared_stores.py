import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.commands import free_port, result_of, run, start, wait_until, without_id
from tests.programs import mlflow_server, program, running
from tests.stores import logged_shape
from tests.toys import write_problem

pytestmark = pytest.mark.integration

PASSWORD = "s3cret-word"


@pytest.fixture
def postgres():
    initdb = Path(program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))).resolve()
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    port = free_port()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o777)
        Path(scratch, "password").write_text(PASSWORD)
        options = {"user": user, "cwd": scratch}
        set_up = [initdb, "-D", "db", "-U", "ada", "-A", "scram-sha-256", "--pwfile=password", "-N"]
        subprocess.run([*set_up, "-E", "UTF8"], check=True, **options)
        server = [initdb.with_name("postgres"), "-D", "db", "-h", "127.0.0.1", "-p", port, "-k", ""]
        with running(*server, port=port, **options) as process:
            ready = [initdb.with_name("pg_isready"), "-h", "127.0.0.1", "-p", str(port)]
            wait_until(lambda: subprocess.run(ready).returncode == 0)
            yield f"postgresql://ada:{PASSWORD}@127.0.0.1:{port}/postgres"
            process.send_signal(2)
            process.wait()


@pytest.fixture
def server(tmp_path_factory):
    port = free_port()
    with mlflow_server(tmp_path_factory.mktemp("server"), port):
        yield f"http://ada:{PASSWORD}@127.0.0.1:{port}"


@pytest.mark.parametrize("store", ["server", "postgres"])
def test_tune_compare_and_report_through_a_shared_store(tuned, tmp_path, request, store):
    uri = request.getfixturevalue(store)
    where = f"tracking.uri={uri}"
    jobs = [
        start(*tuned.keys, where, *keys, cwd=tmp_path)
        for keys in ([], ["segmenter.name=weak", "protocol.n_params=1"])
    ]
    said = [job.communicate()[0] for job in jobs]
    assert [job.returncode for job in jobs] == [0, 0], said
    own = [shape for shape in logged_shape(uri=uri) if shape[0].startswith("toy")]
    assert own == logged_shape(tuned.folder)

    (elsewhere := tmp_path / "elsewhere").mkdir()
    compared = result_of("compare", "baseline=weak", "challenger=toy", where, cwd=elsewhere)
    assert compared["verdict"] == "challenger"
    reported = run("report", where, cwd=elsewhere)
    assert "weak" in (elsewhere / "report.html").read_text()
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(PASSWORD.encode() in content for content in written)
    assert PASSWORD not in "".join([*said, reported.out, reported.err])


WAITING = """\
import os, time
with open("calls", "a") as calls:
    calls.write(".")
while min_area == 20 and os.path.exists("wait"):
    open("waiting", "w").close()
    time.sleep(0.05)
"""


def test_a_server_that_goes_away_loses_nothing(tuned, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    port = free_port()
    uri = f"http://127.0.0.1:{port}"
    keys = write_problem(tmp_path, fault=WAITING)
    (tmp_path / "wait").touch()
    with mlflow_server(tmp_path, port):
        job = start(*keys, f"tracking.uri={uri}", cwd=tmp_path)
        wait_until((tmp_path / "waiting").exists)
    (tmp_path / "wait").unlink()
    said = job.communicate()[0]
    assert job.returncode == 2
    assert f"the MLflow store {uri} failed" in said
    assert "resume=" in said
    (tmp_path / "calls").unlink()
    with mlflow_server(tmp_path, port):
        result = result_of("resume=last", f"tracking.uri={uri}", cwd=tmp_path)
        assert logged_shape(uri=uri) == logged_shape(tuned.folder)
    assert without_id(result) == without_id(tuned.result)
    assert len((tmp_path / "calls").read_text()) == 4 + 3  # to recheck, and for pictures
