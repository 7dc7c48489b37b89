"""The English Web Treebank, joined with its PropBank frames and its Universal NER names."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from polytag.results import tags_of
from polytag_training.corpora.archives import Archives
from polytag_training.corpora.conllu import Entry, paragraphs, read_conllu
from polytag_training.corpora.skeletons import Skeleton, add_skeleton, read_skeletons
from polytag_training.data.examples import Passage, Sentence, Span, spans_of

# A merge and a split cancel out in this sentence, so its length matches but its words have shifted.
_SHIFTED = "answers-20111106144630AAadR8l_ans-0005"


def read_ewt(archives: Archives) -> Iterator[tuple[str, list[Passage]]]:
    """Yield a corpus for each split and genre, such as `ewt.dev.email`."""
    files = archives.read("ud-ewt", "not-to-release/*")
    skeletons = archives.read("propbank-skeletons", "data/google/ewt/*.gold_skel")
    for split in ("train", "dev", "test"):
        archive = "uner-ewt-train" if split == "train" else "uner-ewt-dev-test"
        names = _read_names(archives.text(archive, f"en_ewt-ud-{split}.iob2"))
        genres: dict[str, list[Passage]] = {}
        for path in files[f"not-to-release/file-lists/files.{split}"].split():
            genre, name = path.removesuffix(".conllu").split("/")
            entries = read_conllu(files[f"not-to-release/sources/{path}"], path)
            if skeleton := skeletons.get(f"data/google/ewt/{genre}/00/{name}.gold_skel"):
                _add_skeletons(entries, read_skeletons(skeleton))
            for entry in entries:
                if entry.name in names:
                    _add_names(entry.sentence, names[entry.name])
            genres.setdefault(genre, []).extend(paragraphs(entries))
        for genre, passages in genres.items():
            yield f"ewt.{split}.{genre}", passages


def _add_skeletons(entries: list[Entry], skeletons: list[Skeleton]) -> None:
    ours, theirs = [len(entry.sentence.words) for entry in entries], list(map(len, skeletons))
    pairs = [(i, i) for i in range(len(ours))]
    if len(ours) != len(theirs):  # the document's sentences were split anew
        blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
        pairs = [(i + k, j + k) for i, j, size in blocks for k in range(size)]
    for i, j in pairs:
        if ours[i] == theirs[j] and entries[i].name != _SHIFTED:
            add_skeleton(entries[i].sentence, skeletons[j])


def _read_names(text: str) -> dict[str, list[list[str]]]:
    sentences: dict[str, list[list[str]]] = {}
    for line in text.split("\n"):
        if line.startswith("# sent_id"):
            rows = sentences[line.split()[-1]] = []
        elif line[:1].isdigit():
            rows.append(line.split("\t")[1:3])
    return sentences


def _add_names(sentence: Sentence, rows: list[list[str]]) -> None:
    """Carry spans over by character offsets, since a few sentences were tokenized anew."""
    words, tags = zip(*rows, strict=True)
    if "".join(words) != "".join(sentence.words):
        return
    theirs = list(accumulate(map(len, words), initial=0))
    ours = {offset: i for i, offset in enumerate(accumulate(map(len, sentence.words), initial=0))}
    spans = []
    for start, end, label in spans_of(tags):
        if label in ("PER", "ORG", "LOC"):
            if theirs[start] not in ours or theirs[end] not in ours:
                return
            spans.append(Span(ours[theirs[start]], ours[theirs[end]], label))
    sentence.layers["name"] = tags_of(spans, len(sentence.words))
