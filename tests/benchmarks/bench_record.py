"""Steps, rewinds and their storage, against checkpoints kept in a shadow git repository."""

import itertools
import os
import subprocess
from functools import partial

from oda_desktop import Oda
from oda_desktop.files.atomic import sync_folder
from tests.benchmarks.harness import Figure, medians, timed
from tests.benchmarks.samples import durable_write, must, source_text, source_tree

_numbers = itertools.count()


class ShadowGit:
    """The usual design elsewhere: a tree of the whole folder after each step."""

    def __init__(self, repository, folder):
        self.repository = repository
        self._folder = folder
        self._environment = {
            "PATH": os.environ["PATH"],
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_DIR": str(repository),
            "GIT_WORK_TREE": str(folder),
        }
        self._git("init", "--quiet")
        self.checkpoint()

    def checkpoint(self):
        self._git("add", "-A")
        return self._git("write-tree").strip()

    def restore(self, tree):
        self.checkpoint()
        self._git("read-tree", "--reset", "-u", tree)

    def _git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self._folder, env=self._environment)


def edit(chat, path):
    """A change that can be made to a sample file any number of times."""
    new = f"# Top\nrevision = {next(_numbers)}\n"
    must(chat.call("edit", file_path=str(path), old_string="# Top\n", new_string=new))


def plain_edit(path):
    path.write_text(path.read_text().replace("# Top\n", f"# Top\nrevision = {next(_numbers)}\n"))


def bench_1000_files(scratch):
    files = source_tree(scratch / "work", 1000)
    git = ShadowGit(scratch / "shadow", scratch / "work")
    with Oda(scratch / "data") as oda:
        chat = oda.new_chat(scratch / "work")
        yield _step(chat, git, files, at_most=1 / 5)
        yield _rewind(chat, git, files, 10, at_most=1 / 2)
        yield from _floors(scratch, chat, files)


def bench_50000_files(scratch):
    files = source_tree(scratch / "work", 50_000)
    git = ShadowGit(scratch / "shadow", scratch / "work")
    yield _space(scratch, git, files)
    with Oda(scratch / "data") as oda:
        chat = oda.new_chat(scratch / "work")
        yield _step(chat, git, files, at_most=1 / 100)
        yield _rewind(chat, git, files, 10, at_most=1 / 40)
        yield _rewind(chat, git, files, 500, at_most=1 / 2, rounds=3)


def bench_10_mb_file(scratch):
    (scratch / "work").mkdir()
    ours, bare = scratch / "work" / "ours.py", scratch / "work" / "bare.py"
    for path in (ours, bare):
        durable_write(path, source_text(10_000_000).encode())
    with Oda(scratch / "data") as oda:
        chat = oda.new_chat(scratch / "work")

        def first_edit():
            chat.add_prompt("Next")
            return timed(lambda: edit(chat, ours))

        def bare_edit():
            durable_write(bare, bare.read_bytes().replace(b"# Top\n", b"# Top\nx = 1\n"))

        cost, baseline = medians(first_edit, partial(timed, bare_edit), rounds=15)
    yield Figure("First edit of a 10 MB file", cost, "a bare durable write", baseline, at_most=2)


def bench_long_chat(scratch):
    files = source_tree(scratch / "work", 1000)
    with Oda(scratch / "short") as short, Oda(scratch / "long") as long:
        chats = [long.new_chat(scratch / "work"), short.new_chat(scratch / "work")]
        for chat, steps in zip(chats, (10_000, 10), strict=True):
            for number in range(steps):
                if number % 10 == 0:
                    chat.add_prompt("Next")
                edit(chat, files[number % 500 + (500 if steps == 10 else 0)])
        last = [chat.prompts()[-1].id for chat in chats]
        plans = medians(
            *(
                partial(timed, partial(chat.plan_rewind, prompt))
                for chat, prompt in zip(chats, last, strict=True)
            ),
            rounds=51,
        )
        steps = medians(
            lambda: timed(lambda: edit(chats[0], files[499])),
            lambda: timed(lambda: edit(chats[1], files[509])),
            rounds=51,
        )
    for work, (cost, baseline) in (("A step", steps), ("Planning a rewind of 10 files", plans)):
        yield Figure(f"{work}, after 10,000 steps", cost, "that after 10", baseline, at_most=1.5)


def _step(chat, git, files, at_most):
    """Each step is the first on its file, so it takes a copy. They run as a turn's do."""
    fresh = iter(files)

    def ours():
        chat.add_prompt("Next")
        return medians(lambda: timed(partial(edit, chat, next(fresh))), rounds=9)[0]

    def theirs():
        git.checkpoint()
        path = next(fresh)
        return timed(lambda: (plain_edit(path), git.checkpoint()))

    cost, baseline = medians(ours, theirs, rounds=15)
    return Figure(f"A step in {len(files):,} files", cost, "shadow git", baseline, at_most=at_most)


def _rewind(chat, git, files, count, at_most, rounds=15):
    changed = files[:: len(files) // count]

    def theirs():
        tree = git.checkpoint()
        for path in changed:
            plain_edit(path)
        git.checkpoint()
        return timed(lambda: git.restore(tree))

    cost, baseline = medians(partial(_timed_rewind, chat, changed), theirs, rounds=rounds)
    work = f"Rewind of {count} files in {len(files):,}"
    return Figure(work, cost, "shadow git", baseline, at_most=at_most)


def _floors(scratch, chat, files):
    """Shadow git syncs nothing. These baselines make just the syncs that Oda's promise needs."""
    changed = files[::100]

    def syncs(paths):
        with open(scratch / "log", "ab") as log:
            log.write(bytes(4096))
            log.flush()
            os.fsync(log.fileno())
        for path in paths:
            durable_write(path, path.read_bytes())
            sync_folder(path.parent)

    def step():
        chat.add_prompt("Next")
        return timed(partial(edit, chat, files[0]))

    for work, ours, paths in (
        ("A step", step, files[:1]),
        ("Rewind of 10 files", partial(_timed_rewind, chat, changed), changed),
    ):
        cost, baseline = medians(ours, partial(timed, partial(syncs, paths)), rounds=25)
        yield Figure(work, cost, "its syncs alone", baseline)


def _timed_rewind(chat, changed):
    prompt = chat.add_prompt("Next")
    for path in changed:
        edit(chat, path)
    chat.settle()  # As the end of a turn does.
    results = []
    cost = timed(lambda: results.append(chat.rewind(prompt.id)))
    assert len(results[0].restored) == len(changed), results[0].summary
    return cost


def _space(scratch, git, files):
    with Oda(scratch / "space") as oda:
        chat = oda.new_chat(scratch / "work")
        for number in range(100):
            chat.add_prompt("Next")
            for path in files[number * 499 :][:3]:
                edit(chat, path)
            git.checkpoint()
    # By length, not by blocks: git's many small files would make those far worse for it.
    ours, baseline = (
        sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
        for folder in (scratch / "space", git.repository)
    )
    work = f"Space after 100 prompts that each change 3 of {len(files):,} files"
    return Figure(work, ours, "shadow git", baseline, unit="MB", at_most=1 / 20)
