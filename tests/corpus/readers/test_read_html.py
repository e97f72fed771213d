import gzip

import pytest

from spacy_tallor import Source, convert
from spacy_tallor.corpus import read_corpus
from spacy_tallor.errors import InputError

PAGES = {
    "<p>acute renal\r\n   <b>fail</b>ure <i>now</i></p>": "acute renal failure now",
    "<title>T</title><style>p{}</style><script>a<b; '<p>x'</script><!-- c -->Seen": "Seen",
    "<p>Zoë &amp; Zo&euml; &#945; &lt;b&gt;": "Zoë & Zoë α <b>",  # noqa: RUF001
    "<h1>morphine</h1>aspirin<div>heparin</div>": "morphine\n\naspirin\n\nheparin",
    "<ul><li>a<li>b<ol><li>c</ol></ul>d": "a\n\nb\n\nc\n\nd",
    "<table><tr><th>a<th>b<tr><td> c </td>\n<td>d</table>": "a\tb\n\nc\td",
    "a<br>\nb<br><br>c": "a\nb\n\nc",
    "<pre>\na\n  b\n</pre>c": "a\n  b\n\nc",
    "a<p hidden>b<b>c</b></p><i style='display: none'>d</i><template><p>e</template> f": "a f",
    "<p>a<img hidden src=x.png> b<p hidden>c<p>d": "a b\n\nd",
    "<?xml version='1.0' encoding='latin-1'?><html><body>Zoë</body></html><p>b": "Zoë\n\nb",
    "<meta charset=latin-1><nav>a</nav><main>é<wbr>b</main>": "a\n\néb",
}


@pytest.mark.parametrize("page", PAGES)
def test_a_page_gives_its_visible_text(read, write, page):
    assert read(write("a.html", page)) == [(PAGES[page], None)]


def test_unclosed_tags_lose_nothing(read, write):
    assert read(write("a.html", "<font>a " * 5000)) == [(" ".join("a" * 5000), None)]


def test_a_folder_of_pages(write, tmp_path):
    write("in/a.HTM", "<p>One")
    write("in/b/c.html.gz", gzip.compress(b"<p>Two"))
    write("in/b/c_files/style.css", "p {}")
    write("in/d.txt", "Three")
    assert convert(tmp_path / "in", tmp_path / "out.jsonl") == 3
    found = {record.fields["id"]: record.text for record in read_corpus(tmp_path / "out.jsonl")}
    assert found == {"a.HTM": "One", "b/c.html": "Two", "d": "Three"}


def test_a_page_by_another_name_or_encoding(read, write):
    assert read(write("page", "<!DOCTYPE html>\n<p>Zoë")) == [("Zoë", None)]
    path = write("a.php", "<p>Zoë".encode("cp1252"))
    assert read(Source(path, format="html", encoding="cp1252")) == [("Zoë", None)]


@pytest.mark.parametrize(
    ("page", "message"),
    [("<!-- a -->", "is empty"), ("<p>" + "long\n" * 250_000, "line .*Split it")],
    ids=["empty", "long"],
)
def test_bad_page(read, write, page, message):
    with pytest.raises(InputError, match=f"a.html.*{message}"):
        read(write("a.html", page))
