import json

from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest

from tests.support import ui
from tests.support.assistant import write_skill
from tests.support.settings import control, finish, open_page
from tests.support.ui import ask, click, see
from tests.support.wire import call


def test_the_model_loads_a_skill_and_its_files_on_demand(window, server, data_dir):
    skill = write_skill(data_dir / "skills", "release", body="THE STEPS")
    (skill / "style.md").write_text("THE STYLE")
    loads = call("skill", name="release"), call("skill", name="release", file="style.md")
    ask(window, server, "Prepare it", *loads)
    first, second = map(json.dumps, server.requests)
    words = "release: Writes release notes.", "THE STEPS", "THE STYLE"
    assert [each in first for each in words] == [True, False, False]
    assert all(each in second for each in words)
    assert len(ui.shown(window, name="Skill release, done")) == 2


def test_a_slash_offers_a_skill_and_runs_it(window, launch, server, folder):
    write_skill(folder / ".agents/skills", "release", body="THE STEPS")
    box = ui.message_box(window)
    QTest.keyClicks(box, "/rel")
    see(window, "Writes release notes.")
    QTest.keyClick(box, Qt.Key.Key_Tab)
    ask(window, server, "for 2.0")
    message = server.requests[0]["messages"][-1]["content"]
    assert "THE STEPS" in message
    assert message.endswith("/release for 2.0")

    window = launch()
    see(window.view.transcript, "/release for 2.0")
    assert "THE STEPS" not in ui.text_of(window)
    ask(window, server, "/release")
    assert json.dumps(server.requests[1]).count("THE STEPS") == 2


def test_a_skill_that_is_turned_off_stays_off(window, launch, server, folder, data_dir):
    write_skill(data_dir / "skills", "release", body="THE STEPS")
    page = open_page(window, "Skills")
    see(page, "Writes release notes.")
    click(page, "Use release")
    finish(window, page, "Done")

    window = launch(folder)
    ask(window, server, "/release now")
    assert "release notes" not in json.dumps(server.requests[-1])
    assert "THE STEPS" not in json.dumps(server.requests[-1])
    page = open_page(window, "Skills")
    assert not control(page, "Use release").isChecked()
    click(page, "Use release")
    finish(window, page, "Done")
    ask(window, server, "/release now")
    assert "THE STEPS" in json.dumps(server.requests[-1])


def test_the_page_says_what_is_wrong_and_which_skill_is_used(window, folder, data_dir):
    write_skill(data_dir / "skills", "broken", "'a' b")
    for root in (data_dir / "skills", folder / ".agents/skills"):
        write_skill(root, "release", "Writes <b>notes</b>.")
    page = open_page(window, "Skills")
    see(page, "not valid YAML at line 3")
    see(page, "Writes <b>notes</b>.")
    see(page, "The workspace's skill of this name is used instead.")


def test_the_skills_folder_is_made_when_it_is_first_opened(window, data_dir, opened):
    page = open_page(window, "Skills")
    see(page, "No skills yet")
    click(page, "Open skills folder")
    assert ui.until(lambda: opened) == [QUrl.fromLocalFile(data_dir / "skills").toString()]
    assert (data_dir / "skills").is_dir()
