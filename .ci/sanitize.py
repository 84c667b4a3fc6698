#!/usr/bin/env python3
"""Runs the tests, and the programs that they start, under compute-sanitizer. The status is 1 unless all is clean.

A program that draws can hang when its parent is under the sanitizer, so each file runs twice. First the test program
runs plainly, and starts our programs under the sanitizer. Then the cases that started none run under it themselves.
"""

import argparse
import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
LEFT_OUT = "~[large]~[slow]~[api-errors]~[linker]"
SANITIZER_OPTIONS = [
    *("--target-processes", "application-only"),
    *("--suppressions", str(ROOT / ".ci/compute-sanitizer.xml")),
    # Some programs are meant to fail, or never use CUDA. Their tests judge that.
    *("--check-exit-code", "no"),
    *("--require-cuda-init", "no"),
]
CLEAN_SUMMARY = "ERROR SUMMARY: 0 errors"
WITHOUT_CUDA = "Target application terminated before first instrumented API call"
HARMLESS_LINE = re.compile(
    rf"=+ *(COMPUTE-SANITIZER|{CLEAN_SUMMARY}|LEAK SUMMARY: 0 bytes .*|{WITHOUT_CUDA}"
    r"|Tracking kernels launched by child processes .*|)"
)

Verdict = Literal["clean", "FAILED", "left out"]


class NotCleanError(Exception):
    pass


def end_session(leader: int) -> None:
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(int(process.name)) == leader:
                os.kill(int(process.name), signal.SIGKILL)


def run_cases(command: list[str], report: Path, seconds: float, **settings: str) -> list[str]:
    """Gives the names of the cases, all of which have passed."""
    output = report.with_suffix(".out")
    with output.open("w") as stream:
        tests = subprocess.Popen(
            [*command, "--reporter", "xml", "--out", str(report)],
            cwd=ROOT,
            env=os.environ | settings,
            stdout=stream,
            stderr=stream,
            start_new_session=True,
        )
    try:
        tests.wait(seconds)
    except subprocess.TimeoutExpired:
        raise NotCleanError(f"no end after {seconds:g} s; see {report}") from None
    finally:
        end_session(tests.pid)
        tests.wait()
    try:
        cases = ElementTree.parse(report).findall(".//TestCase")
    except (OSError, ElementTree.ParseError):
        raise NotCleanError(f"status {tests.returncode} and no report: {output.read_text()[-500:].strip()}") from None
    failed = [case.attrib["name"] for case in cases if case.find("OverallResult[@success='true']") is None]
    if failed or (cases and tests.returncode != 0):
        raise NotCleanError(f"status {tests.returncode}, and these cases failed: {failed}; see {report}")
    return [case.attrib["name"] for case in cases]


def write_launcher(path: Path, sanitizer: list[str]) -> None:
    """For tests/support/Process.h. It leaves the name of the case beside each log."""
    path.write_text(f"""#!/bin/sh
place={shlex.quote(str(path.parent))}/program-$$
printf %s "$1" > "$place.case"
shift
# A signal to the group must leave the sanitizer the time for its summary.
trap exit TERM
{shlex.join(sanitizer)} --leak-check "${{INVENTOR_CUDA_TEST_LEAK_CHECK:-full}}" --log-file "$place.log" "$@"
status=$?
# The sanitizer gives 0 for any program that has not used CUDA, so only a second run tells its status.
command -p grep -qsF {shlex.quote(WITHOUT_CUDA)} "$place.log" && exec "$@" > /dev/null 2>&1
exit $status
""")
    path.chmod(0o755)


def text_of(log: Path) -> str:
    return log.read_text(errors="replace") if log.exists() else ""


def findings_in(folder: Path) -> list[str]:
    return [
        f"{log}:\n{text_of(log)[:1500]}"
        for log in sorted(folder.glob("*.log"))
        if not all(HARMLESS_LINE.fullmatch(line) for line in text_of(log).splitlines())
    ]


def run_both_ways(name: str, folder: Path, options: argparse.Namespace) -> str:
    """Says what has run, or nothing if no case has."""
    sanitizer = [options.sanitizer, *SANITIZER_OPTIONS]
    tests = [str(options.program), "--device", options.device, "--filenames-as-tags"]
    launcher = folder / "launcher"
    write_launcher(launcher, sanitizer)
    command = [*tests, f"[#{name}]{LEFT_OUT}"]
    cases = run_cases(command, folder / "plain.xml", options.timeout, INVENTOR_CUDA_TEST_LAUNCHER=str(launcher))
    starts = list(folder.glob("program-*.case"))
    logs = [text_of(start.with_suffix(".log")) for start in starts]
    for start, text in zip(starts, logs, strict=True):
        if "ERROR SUMMARY" not in text and WITHOUT_CUDA not in text:
            raise NotCleanError(f'the sanitizer gave no summary of a program of "{start.read_text()}"; see {folder}')
    starters = {start.read_text() for start in starts}
    rest = [case for case in cases if case not in starters]
    if rest:
        log = folder / "tests.log"
        names = ",".join(f"[#{name}]" + re.sub(r'[\\,"\[\]~]', r"\\\g<0>", case) for case in rest)
        command = [*sanitizer, "--leak-check", "full", "--log-file", str(log), *tests, names]
        if run_cases(command, folder / "sanitized.xml", options.timeout) != rest:
            raise NotCleanError(f"other cases ran than were asked for; see {folder}")
        if "ERROR SUMMARY" not in text_of(log):
            raise NotCleanError(f"the sanitizer gave no summary; see {folder}")
    with_cuda = sum(WITHOUT_CUDA not in text for text in logs)
    programs = f", {len(starters)} of them through {len(starts)} programs, {with_cuda} of which used CUDA"
    return f"{len(cases)} cases{programs if starts else ''}" if cases else ""


def verdict_on(source: Path, options: argparse.Namespace) -> Verdict:
    folder = options.logs / source.stem
    folder.mkdir()
    start = time.monotonic()
    try:
        outcome, problems = run_both_ways(source.stem, folder, options), []
    except NotCleanError as error:
        outcome, problems = "", [str(error)]
    problems += findings_in(folder)
    verdict: Verdict = "FAILED" if problems else "clean" if outcome else "left out"
    details = "\n".join(problems) or outcome
    print(f"{source.stem:26}{time.monotonic() - start:4.0f} s  {verdict:9}{details}", flush=True)
    return verdict


def parse_options(known: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", metavar="NAMETest", help="the test files (all)")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/inventor_cuda_tests")
    parser.add_argument("--sanitizer", default="compute-sanitizer")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--jobs", type=int, default=4, help="files at a time (%(default)s)")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for each run of a file (%(default)s)")
    options = parser.parse_args()
    if unknown := set(options.files) - set(known):
        parser.error(f"there is no test file {', '.join(sorted(unknown))}")
    for key in ("program", "sanitizer"):
        found = shutil.which(getattr(options, key)) or parser.error(f"cannot find {getattr(options, key)}")
        setattr(options, key, str(Path(found).absolute()))
    # Where the toolkit has a script in front of it, that needs a PATH, which one test takes away.
    if (binary := Path(options.sanitizer).resolve().parent.parent / "compute-sanitizer/compute-sanitizer").is_file():
        options.sanitizer = str(binary)
    options.logs = Path(tempfile.mkdtemp(prefix="sanitize-"))
    return options


def main() -> int:
    sources = sorted(ROOT.glob("tests/*/*Test.cpp"))
    options = parse_options([source.stem for source in sources])
    sources = [source for source in sources if source.stem in options.files or not options.files]
    # They may share one display, and so its keyboard.
    with_windows = [source for source in sources if re.search(r"support/(Screen|Session)\.h", source.read_text())]
    with ThreadPoolExecutor(options.jobs) as pool:
        others = [pool.submit(verdict_on, source, options) for source in sources if source not in with_windows]
        verdicts = Counter(verdict_on(source, options) for source in with_windows)
        verdicts.update(other.result() for other in others)
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()) + f"; the logs are in {options.logs}")
    return 0 if verdicts["clean"] and not verdicts["FAILED"] else 1


if __name__ == "__main__":
    sys.exit(main())
