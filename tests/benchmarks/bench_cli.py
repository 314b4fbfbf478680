"""`oda run` from start to exit, against a bare script on the same SDK and the same server."""

import subprocess
import sys

from tests.benchmarks.harness import Figure, medians, timed
from tests.support.openai_server import OpenAIServer, Reply, call

# Streams each reply and applies its edit, with no checks, record or stored chat.
BARE_LOOP = """
import json, pathlib, sys
from openai import OpenAI

client, messages = OpenAI(base_url=sys.argv[1], api_key="-"), [{"role": "user", "content": "Go"}]
while True:
    arguments = ""
    for chunk in client.chat.completions.create(model="m", messages=messages, stream=True):
        delta = chunk.choices[0].delta
        print(delta.content or "", end="", flush=True)
        arguments += "".join(part.function.arguments for part in delta.tool_calls or ())
    if not arguments:
        break
    edit, name = json.loads(arguments), str(len(messages))
    path = pathlib.Path(edit["file_path"])
    path.write_text(path.read_text().replace(edit["old_string"], edit["new_string"]))
    call = {"id": name, "type": "function", "function": {"name": "edit", "arguments": arguments}}
    messages.append({"role": "assistant", "tool_calls": [call]})
    messages.append({"role": "tool", "tool_call_id": name, "content": "Updated."})
"""


def bench_run(scratch):
    (folder := scratch / "work").mkdir()
    file = folder / "a.txt"

    with OpenAIServer() as server:
        server.keeps_alive = True

        def turn(command, edits, answer):
            file.write_text("".join(f"<{n}>\n" for n in range(edits)))
            for n in range(edits):
                edit = call("edit", file_path="a.txt", old_string=f"<{n}>", new_string=f"[{n}]")
                server.queue(Reply(calls=[edit]))
            server.queue(answer)
            took = timed(
                lambda: subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE)
            )
            assert "<" not in file.read_text()
            server.requests.clear()
            return took

        oda = [sys.executable, "-m", "oda_desktop", "run", "Go", "--folder", "."]
        oda += ["--base-url", server.url, "--model", "m"]
        bare = [sys.executable, "-c", BARE_LOOP, server.url]
        for work, *script in (
            ("one edit", 1, "Done."),
            ("100 edits, a request each", 100, "Done."),
            ("a 50 KB reply in 7,000 pieces", 0, "A word. " * 6250),
        ):
            ours, baseline = medians(
                lambda script=script: turn(oda, *script),
                lambda script=script: turn(bare, *script),
                rounds=3,
            )
            yield Figure(f"oda run, {work}", ours, "a bare loop on the openai SDK", baseline)
