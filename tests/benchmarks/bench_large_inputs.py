"""Steps and rewinds on inputs far past the usual size, each against the least that it takes."""

import subprocess
import tracemalloc
from functools import partial
from itertools import pairwise

from oda_desktop import Oda
from tests.benchmarks.harness import Figure, medians, timed
from tests.benchmarks.samples import durable_write, must, source_text, source_tree

BARE = "a bare durable write"


def bench_2_gb_log(scratch):
    """A window near the end of a cached log. Memory is Python's peak, by tracemalloc."""
    block = source_text(1_000_000).encode()
    with open(log := scratch / "big.log", "wb") as file:
        file.writelines([block] * 2000)
    with Oda(scratch / "data") as oda:
        yield from _reading("a 2 GB log", oda.new_chat(scratch), log, offset=50_000_000)


def bench_enormous_line(scratch):
    """Reading it, and replacing one word in it. One round each."""
    text = b"left" + source_text(1_000_000).replace("\n", ";").encode() * 200
    durable_write(path := scratch / "line.txt", text)
    with Oda(scratch / "data") as oda:
        chat = oda.new_chat(scratch)
        yield from _reading("one line of 200 MB", chat, path)
        yield _editing("Edit in one line of 200 MB", chat, path, text, "left", "right", rounds=1)


def bench_replace_all(scratch):
    """A match on each of 100,000 lines or, "far apart", on every ninth of 900,000."""
    lines = source_text(3_700_000).splitlines()[:100_000]
    with Oda(scratch / "data") as oda:
        chat = oda.new_chat(scratch)
        for name, ending, gap in (("LF", "\n", 0), ("CRLF", "\r\n", 0), ("far apart", "\n", 8)):
            text = "".join(f"{line} # left{ending}" + "#\n" * gap for line in lines).encode()
            work = f"Replace all, {len(lines):,} matches, {name}"
            yield _editing(work, chat, scratch / f"{name}.py", text, "left\n", "right\n")


def bench_full_rewrite(scratch):
    """A `write` whose lines all differ, with its copy and patch, against git's diff alone."""
    texts = [source_text(3_700_000, seed) for seed in (1, 2)]
    for number, text in enumerate(texts):
        (scratch / f"{number}.py").write_text(text)
    compare = ["git", "diff", "--no-index", "--numstat", "0.py", "1.py"]
    with Oda(scratch / "data") as oda:
        chat = oda.new_chat(scratch)

        def rewrite():
            chat.add_prompt("Next")
            texts.reverse()
            return timed(lambda: must(chat.call("write", file_path="a.py", content=texts[0])))

        git = partial(subprocess.run, compare, cwd=scratch, capture_output=True)
        cost, baseline = medians(rewrite, partial(timed, git), rounds=3)
    yield Figure("Rewrite of all 100,000 lines of a file", cost, "git diff", baseline)


def bench_many_edits_of_one_file(scratch):
    """A turn's summary replays its 100 patches on a 2 MB file, and then diffs the result."""
    (scratch / "work").mkdir()
    lines = source_text(2_000_000).splitlines(keepends=True)
    for number in range(100):
        lines[number * 500] = f"<{number}>\n"
    for path in (scratch / "old.py", scratch / "work" / "a.py"):
        path.write_text("".join(lines))
    with Oda(scratch / "data") as oda:
        chat = oda.new_chat(scratch / "work")
        chat.add_prompt("Next")
        for number in range(100):
            must(chat.call("edit", file_path="a.py", old_string=f"<{number}>", new_string="x"))
        compare = ["git", "diff", "--no-index", "--numstat", "old.py", "work/a.py"]
        git = partial(subprocess.run, compare, cwd=scratch, capture_output=True)
        cost, baseline = medians(partial(timed, chat.changed_files), partial(timed, git), rounds=3)
    yield Figure("Summing up 100 edits of a 2 MB file", cost, "git diff", baseline)


def bench_5000_file_rewind(scratch):
    """One turn edits 5,000 files of 2 KB. The summary and the rewind are timed once."""
    files = source_tree(scratch / "work", 5000)
    with Oda(scratch / "data") as oda:
        chat = oda.new_chat(scratch / "work")
        prompt = chat.add_prompt("Next")
        for path in files:
            must(chat.call("edit", file_path=path, old_string="# Top", new_string="# New"))
        summing_up = timed(chat.settle)
        reading, planning = medians(
            partial(timed, lambda: [path.read_bytes() for path in files]),
            partial(timed, partial(chat.plan_rewind, prompt.id)),
            rounds=3,
        )
        results = []
        rewinding = timed(lambda: results.append(chat.rewind(prompt.id)))
        assert len(results[0].restored) == len(files)
    writing = timed(lambda: [durable_write(path, path.read_bytes()) for path in files])
    yield Figure("Summing up a turn of 5,000 files", summing_up, "reading them", reading)
    yield Figure("Planning its rewind", planning, "reading them", reading)
    yield Figure("Running it", rewinding, f"{BARE} of each", writing)


def bench_1000_moves(scratch):
    """Each file takes the place of the one before, which ties all together. Timed once."""
    files = source_tree(scratch / "work", 1000)
    places = [scratch / "work" / "first.py", *files]
    with Oda(scratch / "data") as oda:
        chat = oda.new_chat(scratch / "work")
        prompt = chat.add_prompt("Next")
        for new, old in pairwise(places):
            must(chat.call("move", file_path=old, new_path=new))
        chat.settle()
        results = []
        rewinding = timed(lambda: results.append(chat.rewind(prompt.id)))
        assert len(results[0].restored) == len(files)
    writing = timed(lambda: [durable_write(path, path.read_bytes()) for path in files])
    yield Figure("Rewind of a chain of 1,000 moves", rewinding, f"{BARE} of each", writing)


def _reading(what, chat, path, offset=1):
    def read(name=path, offset=offset):
        must(chat.call("read", file_path=name, offset=offset))

    count = partial(subprocess.check_output, ["wc", "-l", path])
    cost, baseline = medians(partial(timed, read), partial(timed, count), rounds=1)
    yield Figure(f"Read from {what}", cost, "wc -l", baseline)
    (small := path.with_name("small.log")).write_text(source_text(1_000_000))
    yield Figure("Its memory", _peak(read), "a 1 MB file's", _peak(lambda: read(small, 1)), "MB")


def _editing(work, chat, path, text, old, new, rounds=3):
    def ours():
        durable_write(path, text)
        chat.call("read", file_path=path, limit=1)
        chat.add_prompt("Next")
        arguments = {"old_string": old, "new_string": new, "replace_all": True}
        return timed(lambda: must(chat.call("edit", file_path=path, **arguments)))

    def bare():
        durable_write(path, text)
        before, after = old.strip().encode(), new.strip().encode()
        return timed(lambda: durable_write(path, path.read_bytes().replace(before, after)))

    cost, baseline = medians(ours, bare, rounds=rounds)
    return Figure(work, cost, BARE, baseline)


def _peak(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
