"""Seeded files for benchmarks to work on, and the plain operations that serve as baselines."""

import os
import random

_WORDS = [
    *("total", "count", "index", "value", "name", "result", "path", "item", "line", "size"),
    *("order", "price", "user", "limit", "start", "end", "buffer", "state", "entry", "key"),
]


def source_text(size, seed=0):
    """About `size` bytes that compress much as source code does. The first line is `# Top`."""
    chance = random.Random(seed)
    lines = [f"# Top\n# Sample {seed}\n"]
    while size > 0:
        a, b, c, d = chance.choices(_WORDS, k=4)
        lines.append(f"    {a}_{b} = {c}({d}, {chance.randrange(1000)})\n")
        size -= len(lines[-1])
    return "".join(lines)


def source_tree(folder, count):
    """`count` different files of 2 KB, a hundred to a folder."""
    bodies = [source_text(2000, seed) for seed in range(100)]
    paths = [folder / f"part{number // 100}" / f"file{number}.py" for number in range(count)]
    for number, path in enumerate(paths):
        if number % 100 == 0:
            path.parent.mkdir(parents=True)
        path.write_text(f"{bodies[number % 100]}number = {number}\n")
    os.sync()  # Or the first measured syncs would wait for all of this.
    return paths


def durable_write(path, data):
    temporary = path.with_suffix(".new")
    with open(temporary, "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    os.replace(temporary, path)


def must(step):
    """A refusal is quick, and must not pass for speed."""
    assert step.ok, step.text
    return step
