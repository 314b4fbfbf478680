import io

import pytest
from pypdf import PdfReader
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject

from oda_desktop.files.pdf_pages import Pages
from tests.support.media import text_pdf


def pages_of(writer):
    buffer = io.BytesIO()
    writer.write(buffer)
    reader = PdfReader(buffer)
    return Pages(reader), reader


def texts(pages):
    return "".join(pages.get(index).extract_text().strip() for index in range(pages.total))


def branch(kids, count):
    entries = {
        "/Type": NameObject("/Pages"),
        "/Kids": ArrayObject(kids),
        "/Count": NumberObject(count),
    }
    return DictionaryObject({NameObject(key): value for key, value in entries.items()})


def test_a_deep_page_does_not_load_those_before_it():
    pages, reader = pages_of(text_pdf(map(str, range(200))))
    assert (pages.total, pages.get(150).extract_text().strip()) == (200, "150")
    assert len(reader.resolved_objects) < 10


def test_pages_keep_their_order_and_inherit_in_an_uneven_tree():
    writer = text_pdf("abcde")
    root = writer.root_object["/Pages"]
    a, b, c, d, e = root["/Kids"]
    turned = branch([b, branch([c, d], 2)], 3)
    turned[NameObject("/Rotate")] = NumberObject(90)
    root[NameObject("/Kids")] = ArrayObject([a, turned, e])
    pages, reader = pages_of(writer)
    assert texts(pages) == "abcde"
    assert [pages.get(index).rotation for index in range(5)] == [0, 90, 90, 90, 0]
    assert reader.flattened_pages is None


@pytest.mark.parametrize("count", [-1, 0, 2, 9])
def test_a_wrong_count_hides_no_page_and_invents_none(count):
    writer = text_pdf("abc")
    writer.root_object["/Pages"][NameObject("/Count")] = NumberObject(count)
    assert texts(pages_of(writer)[0]) == "abc"
