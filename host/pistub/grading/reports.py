"""Formats results as a table, CSV and JUnit XML, in which students' text stays text."""

import csv
import io
import textwrap
import unicodedata
from collections import Counter
from xml.etree import ElementTree

from pistub.grading.results import CheckResult, SubmissionResult, Verdict

TABLE_WIDTH = 80
TABLE_ROW = "{:<12}{:<8}"
MAX_DETAIL_LENGTH = 400
CSV_COLUMNS = ("submission", "lab", "result", "passed", "checks", "reason", "detail")
FORMULA_PREFIXES = ("=", "+", "-", "@")
JUNIT_TAGS = {Verdict.NOT_GRADED: "error", Verdict.SKIPPED: "skipped"}
JUNIT_COUNTERS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def escape_text(text: str) -> str:
    """Replaces control characters and bytes that are not UTF-8 by escapes, as \\x1b."""
    text = text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _format_detail(result: CheckResult) -> str:
    text = result.description
    ellipsis = "..." if len(text) > MAX_DETAIL_LENGTH else ""
    return escape_text(text[:MAX_DETAIL_LENGTH]) + ellipsis


def format_table(submissions: list[SubmissionResult]) -> str:
    """Shows each submission's first failure, or all failures of a single submission."""
    lines = []
    for title in dict.fromkeys(each.lab_title for each in submissions):
        lines += _wrap_text("", f"Lab: {escape_text(title) or 'unknown'}")
        lines.append(TABLE_ROW.format("Result", "Checks") + "Submission")
        for submission in submissions:
            if submission.lab_title == title:
                lines += _format_rows(submission, len(submissions) == 1)
        lines.append("")
    counts = Counter(each.status for each in submissions)
    summary = f"{counts['pass']} passed, {counts['fail']} failed"
    if counts["not graded"]:
        summary += f", {counts['not graded']} not graded"
    return "\n".join([*lines, summary + "."])


def _format_rows(submission: SubmissionResult, shows_all_failures: bool) -> list[str]:
    score = f"{submission.passed_count}/{submission.check_count}"
    prefix = TABLE_ROW.format(submission.status, score)
    lines = _wrap_text(prefix, escape_text(submission.name))
    for failure in submission.failures[: None if shows_all_failures else 1]:
        lines += _wrap_text(
            "    ", f"{failure.verdict.value}: {_format_detail(failure)}"
        )
    return lines


def _wrap_text(prefix: str, text: str) -> list[str]:
    width = TABLE_WIDTH - len(prefix)
    if any(unicodedata.east_asian_width(each) in "WF" for each in text):
        width //= 2  # such a character takes two columns
    first, *others = textwrap.wrap(text, width, break_on_hyphens=False) or [""]
    return [prefix + first, *(" " * len(prefix) + line for line in others)]


def format_csv(submissions: list[SubmissionResult]) -> bytes:
    output = io.StringIO()
    csv.writer(output).writerow(CSV_COLUMNS)
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    for submission in submissions:
        failure = next(iter(submission.failures), None)
        writer.writerow(
            [
                _escape_formula(escape_text(submission.name)),
                _escape_formula(escape_text(submission.lab_title)),
                submission.status,
                submission.passed_count,
                submission.check_count,
                failure.verdict.value if failure else "",
                _escape_formula(_format_detail(failure)) if failure else "",
            ]
        )
    text = output.getvalue()
    # Without a byte-order mark, Excel does not read the file as UTF-8.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _escape_formula(text: str) -> str:
    return "'" + text if text.lstrip().startswith(FORMULA_PREFIXES) else text


def format_junit(submissions: list[SubmissionResult]) -> bytes:
    """A submission is a test suite, and a check is a test case."""
    root = ElementTree.Element("testsuites", name="pistub grade")
    for submission in submissions:
        name = escape_text(submission.name)
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        for result in submission.results:
            case_name = escape_text(result.name) or "build"
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name=case_name
            )
            if result.verdict is not Verdict.PASS:
                tag = JUNIT_TAGS.get(result.verdict, "failure")
                message = f"{result.verdict.value}: {_format_detail(result)}"
                element = ElementTree.SubElement(case, tag, message=message)
                if result.verdict is not Verdict.SKIPPED:
                    element.set("type", result.verdict.value)
                    element.text = message
    for element in [root, *root]:
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in JUNIT_COUNTERS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
