"""Running one tool call in a turn, with somebody to answer its questions."""

from oda_desktop.chat.items import Step
from oda_desktop.models.protocol import AssistantMessage
from oda_desktop.models.scripted import ScriptedModel, call
from oda_desktop.tools.outcome import Decision

ALLOW = Decision(allowed=True)
ALLOW_FOR_CHAT = Decision(allowed=True, for_chat=True)


def call_answering(chat, answer, tool, /, *, sees_images=True, **arguments):
    """The step and its questions. `answer` is a Decision, or gets the questions so far."""
    questions = []

    def approver(step, cancellation):
        questions.append(step.question)
        return answer(questions) if callable(answer) else answer

    model = ScriptedModel(
        [AssistantMessage("", (call(tool, **arguments),)), AssistantMessage("Done.")]
    )
    model.accepts_images = sees_images
    chat.send("Go on", model, approver)
    return [item for item in chat.items() if isinstance(item, Step)][-1], questions
