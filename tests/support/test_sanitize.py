"""The runner of compute-sanitizer, with a stand-in for it, since the real one needs a GPU."""

import os
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Like the real one, it stays the parent of the program. `usual` is what it does when all is well.
STAND_IN = """#!/bin/bash
while [[ $1 == --* ]]; do case $1 in --log-file) log=$2;; --leak-check) leaks=$2;; esac; shift 2; done
[[ -n $UNDER_STAND_IN ]] && exit 99
export UNDER_STAND_IN=1
usual() { "$@"; status=$?; echo '========= ERROR SUMMARY: 0 errors' >> "$log"; exit $status; }
"""


@pytest.fixture
def sanitize(tmp_path):
    def run(behaviour, *arguments):
        stand_in = tmp_path / "stand in"
        stand_in.write_text(f'{STAND_IN}{behaviour}\nusual "$@"\n')
        stand_in.chmod(0o755)
        command = [ROOT / ".ci/sanitize.py", "--device", "cpu", "--sanitizer", stand_in, *arguments]
        environment = os.environ | {"TMPDIR": str(tmp_path)}
        done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300, env=environment)
        return done.returncode, done.stdout + done.stderr

    return run


def test_programs_are_checked_but_never_from_a_checked_parent(sanitize, tmp_path):
    status, output = sanitize(f'echo "${{1##*/}}" >> "{tmp_path}/checked"', "ContextTest", "RuntimeCudaTest")
    assert status == 0, output
    assert "1 clean" in output
    assert "1 left out" in output
    assert set((tmp_path / "checked").read_text().split()) == {"ivcuda", "inventor_cuda_tests"}


def test_a_program_without_cuda_keeps_its_status(sanitize):
    no_cuda = "========= Target application terminated before first instrumented API call"
    status, output = sanitize(
        f'[[ $1 == *ivcuda ]] && {{ "$@"; echo "{no_cuda}" > "$log"; exit 0; }}', "CommandLineTest"
    )
    assert status == 0, output
    assert "0 of which used CUDA" in output


def test_leaks_are_looked_for_except_where_a_case_says_that_it_has_them(sanitize, tmp_path):
    status, output = sanitize(f'echo "$leaks $2" >> "{tmp_path}/checked"', "HostsTest")
    assert status == 0, output
    runs = (tmp_path / "checked").read_text().splitlines()
    assert [run for run in runs if not run.startswith("full ")] == ["no a silent host"]


@pytest.mark.parametrize("victim", ["*ivcuda", "*--filenames-as-tags*"])
def test_a_finding_fails_though_the_tests_pass(sanitize, victim):
    status, output = sanitize(
        f'[[ $1 == {victim} || $* == {victim} ]] && echo "========= Invalid __global__ read" >> "$log"', "ContextTest"
    )
    assert status == 1
    assert "Invalid __global__ read" in output


@pytest.mark.parametrize(
    ("behaviour", "file", "message"),
    [
        ('exec "$@"', "FillTest", "gave no summary"),
        ('echo "========= COMPUTE-SANITIZER" > "$log"; exec "$@"', "ContextTest", "no summary of a program"),
        ("exit 3", "FillTest", "status 3 and no report"),
        ("exit 3", "ContextTest", "these cases failed"),
        ("", "RuntimeCudaTest", "1 left out"),
    ],
)
def test_what_was_not_checked_is_not_clean(sanitize, behaviour, file, message):
    status, output = sanitize(behaviour, file)
    assert status == 1
    assert message in output


def test_a_hang_is_ended_with_all_that_it_started(sanitize, tmp_path):
    status, output = sanitize(f'set -m; sleep 200 & echo $! > "{tmp_path}/id"; wait', "LayersTest", "--timeout", "5")
    assert status == 1
    assert "no end after 5 s" in output
    command_line = Path("/proc", (tmp_path / "id").read_text().strip(), "cmdline")
    time.sleep(1)
    assert not command_line.exists() or not command_line.read_text()


def test_an_unknown_file_is_named(sanitize):
    status, output = sanitize("", "NoSuchTest")
    assert status == 2
    assert "there is no test file NoSuchTest" in output
