"""Short ways to take steps and to look at a folder."""

import os


def done(step):
    assert step.ok, step.text
    return step.text


def refusal(step):
    assert not step.ok, step.text
    return step.text


def edit(chat, name, old, new, **options):
    return chat.call("edit", file_path=name, old_string=old, new_string=new, **options)


def write(chat, name, content, **options):
    return chat.call("write", file_path=name, content=content, **options)


def read(chat, name, **options):
    return chat.call("read", file_path=name, **options)


def editor(chat, command, path, **options):
    return chat.call("str_replace_editor", command=command, path=path, **options)


def turn(chat, *edits):
    """A prompt, and a step for each (name, old, new). An `old` of None creates the file."""
    prompt = chat.add_prompt("Go on")
    for name, old, new in edits:
        done(write(chat, name, new) if old is None else edit(chat, name, old, new))
    return prompt


def put(path, data):
    """Save a file as the user would."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def retype(path, old, new):
    """Change part of a file as the user would."""
    data = path.read_bytes()
    assert old.encode() in data
    path.write_bytes(data.replace(old.encode(), new.encode()))


def numbered(count):
    """Lines that each hold a different `<n>`."""
    return "".join(f"<{number}>\n" for number in range(1, count + 1))


def contents(folder):
    """Every regular file below a folder, hidden ones too."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not path.is_symlink()
    }


def names(entries):
    return sorted(entry.path.name for entry in entries)


def reasons(entries):
    return {entry.path.name: entry.reason for entry in entries}


def mode(path):
    return os.stat(path).st_mode & 0o7777
