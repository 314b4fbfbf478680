import signal

from oda_desktop.chat import items
from oda_desktop.chat.events import OutputShown, TextStreamed, Waiting
from tests.support import processes
from tests.support.editing import contents
from tests.support.models import KEY
from tests.support.provider_servers import every_provider
from tests.support.turns import (
    PATIENCE,
    calling,
    die_in_reply,
    die_in_second_step,
    events_of,
    of_kind,
    sending,
    sent,
    signal_on,
    statuses,
    writing,
)
from tests.support.wire import Failure, Pause, Reply, call


@every_provider
def test_stop_keeps_the_text_so_far_and_runs_none_of_its_calls(chat, connect, folder):
    server = connect(Reply("So far", [writing("a.txt")], "Hm.", pause=Pause()), "Going on.")
    arrived = signal_on(chat, lambda e: isinstance(e, TextStreamed) and not e.is_reasoning)
    with sending(chat, "Begin") as turn:
        assert arrived.wait(PATIENCE)
    assert turn.result().stopped
    assert [item.text for item in chat.items()] == ["Begin", "So far", "Stopped."]
    assert chat.send("Go on").ok
    assert "So far" in sent(server)
    assert contents(folder) == {}


@every_provider
def test_stop_between_a_call_and_its_result_closes_the_calls(chat, connect, folder):
    chat.set_mode("Full")
    slow = call("shell", command="echo begun; sleep 600")
    server = connect(calling(writing("a.txt"), slow, writing("b.txt"), reasoning="Hm."), "Fine.")
    begun = signal_on(chat, lambda event: isinstance(event, OutputShown))
    with sending(chat, "Begin") as turn:
        assert begun.wait(PATIENCE)
    assert turn.result().stopped
    assert statuses(chat.items()) == ["done", "interrupted", "interrupted"]
    assert chat.send("Go on").text == "Fine."
    assert "Interrupted before it ran." in sent(server)
    assert contents(folder) == {"a.txt": b"new"}


def test_stop_ends_the_wait_for_a_retry(chat, connect):
    server = connect(Failure(429, headers={"retry-after": 200}))
    waiting = signal_on(chat, lambda event: isinstance(event, Waiting) and event.noteworthy)
    with sending(chat, "Begin") as turn:
        assert waiting.wait(PATIENCE)
    assert turn.result().stopped
    assert len(server.requests) == 1


@every_provider
def test_a_kill_between_a_call_and_its_result_closes_the_calls(chat, connect, data_dir, folder):
    calls = writing("a.txt"), writing("b.txt"), writing("c.txt")
    server = connect(calling(*calls, text="Three files.", reasoning="Hm."), "Fine.")
    assert processes.exit_code(die_in_second_step, data_dir, chat.id) == -signal.SIGKILL
    assert chat.send("Go on").text == "Fine."
    assert statuses(chat.items()) == ["done", "interrupted", "interrupted"]
    assert "Interrupted, but its change had been made." in sent(server)
    assert sorted(contents(folder)) == ["a.txt", "b.txt"]
    chat.rewind(chat.prompts()[0].id)
    assert contents(folder) == {}


@every_provider
def test_a_dropped_connection_keeps_the_text_and_runs_no_call(chat, connect, folder):
    server = connect(Reply("Half a rep", [writing("a.txt")], drop=True), "Fine.")
    assert "was lost before the reply was complete" in chat.send("Begin").error
    reply, notice = chat.items()[1:]
    assert (reply.text, reply.streaming, notice.is_error) == ("Half a rep", False, True)
    assert len(server.requests) == 1
    assert chat.send("Go on").ok
    assert contents(folder) == {}


@every_provider
def test_a_reply_that_drops_before_any_text_is_asked_for_again(chat, connect, pauses):
    work = {"calls": [writing("a.txt")], "reasoning": "Write it."}
    server = connect(Reply(**work, drop=True), Reply(**work), "Done.")
    assert chat.send("Begin").text == "Done."
    assert (statuses(chat.items()), pauses) == (["done"], [1])
    assert sent(server).count("Write it.") == 1


@every_provider
def test_a_wrong_key_is_named_and_not_retried(chat, connect, pauses):
    server = connect("Fine.")
    server.key = "another"
    assert "key was not accepted" in chat.send("Begin").error
    assert (len(server.headers), pauses) == (1, [])
    server.key = KEY
    assert chat.send("Again").ok


@every_provider
def test_limits_and_server_errors_are_retried_visibly_and_repeat_no_step(chat, connect, pauses):
    limited = Failure(429, headers={"retry-after": 7})
    server = connect(calling(writing("a.txt")), limited, Failure(500), Failure(503), "Done.")
    events = events_of(chat)
    assert chat.send("Begin").text == "Done."
    assert pauses == [7, 2, 4]
    shown = [event.reason for event in events if isinstance(event, Waiting) and event.noteworthy]
    assert len(shown) == 3
    assert "(429)" in shown[0]
    assert shown[0].endswith("Trying again in 7 s…")
    assert statuses(chat.items()) == ["done"]
    assert server.requests[1:] == [server.requests[1]] * 4


def test_a_server_that_stays_down_ends_the_turn_with_its_changes_summed_up(chat, connect, pauses):
    connect(calling(writing("a.txt")), respond=lambda body: Failure(503, "Overloaded"))
    assert "(503). It said: “Overloaded”" in chat.send("Begin").error
    assert pauses == [1, 2, 4, 8, 16]
    assert len(of_kind(chat, items.Summary)) == 1


def test_a_long_wait_is_reported_and_not_sat_out(chat, connect, pauses):
    connect(Failure(429, headers={"retry-after": 3600}))
    assert "It asks to wait 60 minutes." in chat.send("Begin").error
    assert pauses == []


def test_a_kill_keeps_the_message_and_the_text_so_far(chat, connect, data_dir):
    connect("Said it all")
    assert processes.exit_code(die_in_reply, data_dir, chat.id) == -signal.SIGKILL
    chat.settle()
    prompt, reply, notice = chat.items()
    assert notice.text == "Interrupted before the reply was complete."
    assert (prompt.text, reply.text, reply.streaming) == ("Begin", "Said it", False)
