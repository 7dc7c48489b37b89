import json
import re
from pathlib import Path
from xml.etree import ElementTree

import polytag
from polytag.output.glosses import gloss


def drawn(document):
    return ElementTree.fromstring(document._repr_html_())


def cells(row):
    return [(cell.text, cell.find("small").text.strip()) for cell in row.iter("span")]


def test_the_tree_has_an_arrow_from_each_head_to_its_word(tagger):
    assert drawn(tagger.annotate("Maria sold the boat.")).find(".//svg") is None
    [sentence] = tagger.annotate("Maria sold the boat.", tasks=["parse"]).sentences
    tree = drawn(sentence).find(".//svg")
    relations, words = tree.findall("text")[::2], tree.findall("text")[1::2]
    assert [each.text for each in relations] == ["nsubj", "root", "det", "obj", "punct"]
    assert relations[0].find("title").text == "subject"

    def word_at(x):
        return min(words, key=lambda word: abs(int(word.get("x")) - int(x))).text

    arcs = re.findall(r"M(\d+) \d+ V(\d+) [^MH]*H(\d+)", tree.find("path").get("d"))
    heights = {(word_at(start), word_at(end)): -int(top) for start, top, end in arcs}
    assert list(heights) == [("sold", "Maria"), ("boat", "the"), ("sold", "boat"), ("sold", ".")]
    assert heights["boat", "the"] < heights["sold", "boat"] < heights["sold", "."]


def test_triples_are_drawn_without_the_markup(tagger):
    text = "<p>Maria has not sold the <i>old</i> caf&eacute;.</p>"
    *_, row = drawn(tagger.annotate(text, tasks=["triples"], markup="html")).iter("tr")
    subject, relation, thing = cells(row)
    assert (subject[0], relation[0], thing[0]) == ("Maria", "has not sold", "the old café")
    assert subject[1].startswith("subject")
    assert "negated" in relation[1]


def test_text_stays_text(tagger):
    words = ["<script>x</script>", "sold", '</svg><img src="x">', "&lt;"]
    page = drawn(tagger.annotate(tokens=[words], tasks=tagger.tasks))
    assert [each.text for each in page.findall(".//text")[1::2]] == words
    assert {"script", "img"}.isdisjoint(each.tag for each in page.iter())


def test_every_relation_has_its_meaning_in_the_manual():
    manifest = json.loads((Path(polytag.__file__).parent / "shipped/manifest.json").read_text())
    manual = (Path(__file__).parents[2] / "docs" / "labels.md").read_text()
    for relation in manifest["heads"]["_relations"]["labels"]["relation"]:
        assert f"`{relation}` | {gloss('relation', relation)} |" in manual
