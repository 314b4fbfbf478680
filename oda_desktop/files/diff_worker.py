"""The child process of `diff`. Its standard input is the old text and then the new."""

import sys

from oda_desktop.files.diff import diff_here


def main(arguments: list[str]) -> int:
    """Given the old text's length and the lines before both, writes the counts and the patch."""
    old_bytes, skipped = map(int, arguments)
    patch = diff_here(sys.stdin.buffer.read(old_bytes), sys.stdin.buffer.read(), skipped)
    sys.stdout.buffer.writelines((b"%d %d\n" % (patch.added, patch.removed), patch.text))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
