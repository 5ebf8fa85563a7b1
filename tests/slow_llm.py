"""The LLM methods against real local servers, and a real fine-tuning on the CPU.

Its name keeps it out of `./dev test`. docs/fine-tuning.md says how to run it.
"""

import os
import signal
import socket
import subprocess
import time
import urllib.request
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from relatum.core.geodesy import distance_km
from relatum.core.llm import finetune
from relatum.core.settings import LLM_PATTERNS

MEMORY = "TEMPORARY_OUTPUT"
BASE_MODEL = "HuggingFaceTB/SmolLM2-135M"
TEST_ROWS = 100
# The other environment must not see QGIS's packages.
OUTSIDE = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | {
    "OMP_NUM_THREADS": "1"
}


def given(variable):
    return Path(os.environ.get(variable) or pytest.skip(f"{variable} is not set"))


@pytest.fixture
def serve(monkeypatch, tmp_path):
    @contextmanager
    def serve(program, *arguments):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        command = [given("RELATUM_LLM_ENV") / "bin" / program, *arguments, "--host", "127.0.0.1", "--port", str(port)]
        log = tmp_path / f"{program}.log"
        with log.open("w") as file, subprocess.Popen(command, env=OUTSIDE, stdout=file, stderr=file) as server:
            try:
                while not is_up(f"http://127.0.0.1:{port}/health"):
                    assert server.poll() is None, log.read_text()
                    time.sleep(1)
                monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
                monkeypatch.delenv("OPENAI_API_KEY", raising=False)
                yield {"LLM_CACHE": tmp_path / "answers.sqlite", "LLM_CONCURRENCY": 1}
            finally:
                server.terminate()

    return serve


def is_up(url):
    try:
        return urllib.request.urlopen(url, timeout=5).status == 200
    except OSError:
        return False


def test_both_jobs_against_llama_cpp(run, serve, sample, data):
    corpus = {"INPUT": data / "kansas/specimens.csv", "GAZETTEERS": [str(data / "kansas/gazetteer.csv")]}
    with serve("llama-server", "--model", given("RELATUM_LLM_GGUF"), "--threads", "1") as llm:
        llm |= {"LLM_MODEL": "smollm2", "LLM_ANSWER_TOKENS": 150}
        for method, variant in [("llm", "direct"), ("llm", "reasoning"), ("hybrid", "direct")]:
            rows = run("findplaces", **sample, **llm, METHOD=method, LLM_VARIANT=variant).rows("PLACES")
            statuses = Counter(row["status"] for row in rows)
            print(method, variant, dict(statuses))
            assert statuses["located"] and not statuses["no reply"]
        for method, pattern in [*(("llm", pattern) for pattern in LLM_PATTERNS), ("llm-grounded", LLM_PATTERNS[0])]:
            job = {"METHODS": [method], "LLM_PATTERN": pattern, "EXPERIMENTS": ["description length"], "TEST_ROWS": 5}
            outcome = run("evaluatelocalities", **corpus, **llm, **job, SCORES=MEMORY)
            print(method, pattern, outcome.rows("SCORES")[0])
            assert "The answers, stored ones included, took" in outcome.log and "No reply" not in outcome.log


def train(examples, output, *arguments, interrupt=False):
    python = given("RELATUM_LLM_ENV") / "bin/python"
    command = [python, finetune.__file__, examples, output, "--model", BASE_MODEL, *arguments]
    with subprocess.Popen(command, env=OUTSIDE, stdout=subprocess.PIPE, text=True) as process:
        while interrupt and not finetune.last_checkpoint(output / "checkpoints") and process.poll() is None:
            time.sleep(0.5)
        if interrupt:
            process.send_signal(signal.SIGINT)
        log = process.communicate()[0]
    assert process.returncode == (1 if interrupt else 0), log
    return log


def test_fine_tuning_resumes_and_its_model_georeferences(run, serve, data, table, tmp_path):
    examples = tmp_path / "examples"
    records = run("exporttrainingset", INPUT=data / "kansas/specimens.csv", OUTPUT=examples, RECORDS=MEMORY).rows(
        "RECORDS"
    )
    train(examples, tmp_path / "before", "--epochs", "0")
    small = ["--max-examples", "480", "--epochs", "1", "--batch", "8", "--validation-examples", "16"]
    train(examples, tmp_path / "after", *small, "--checkpoint-steps", "2", interrupt=True)
    assert "Resuming from" in train(examples, tmp_path / "after", *small, "--checkpoint-steps", "20")

    columns = ("locality", "country", "stateProvince", "county")
    rows = [row for row in records if row["split"] == "test"][:TEST_ROWS]
    unplaced = table([[row[column] for column in columns] for row in rows], columns)
    truth, trained = (positions(some) for some in (rows, [row for row in records if row["split"] == "train"][:480]))
    errors = {"always the training rows' median": distance_km(*np.median(trained, axis=1), *truth)}
    for stage in ("before", "after"):
        model = str(tmp_path / stage / "model")
        with serve("transformers", "serve", model, "--dtype", "float32") as llm:
            llm |= {"LLM_MODEL": model, "LLM_REACH_KM": 20_000}  # Unchecked, so that the model alone is measured.
            outcome = run("georeferencelocalities", INPUT=unplaced, METHOD="llm-tuned", **llm)
        assert "No reply" not in outcome.log, outcome.log
        errors[stage] = np.nan_to_num(distance_km(*positions(outcome.rows("OUTPUT")), *truth), nan=np.inf)
        print(stage, outcome.log)
    for name, km in errors.items():
        within = ", ".join(f"{np.mean(km <= limit):.0%} within {limit} km" for limit in (10, 100))
        print(f"{name}: {np.isfinite(km).sum()} of {len(km)} placed, median {np.median(km):.0f} km, {within}")
    assert np.median(errors["after"]) < min(np.median(errors["before"]), 500)


def positions(rows):
    return np.array([(row["decimalLatitude"], row["decimalLongitude"]) for row in rows], dtype=float).T
