"""Treebanks other than EWT, brought to its conventions: MASC, CRAFT and GUM."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from polytag.results import tags_of
from polytag.text.features import plain_form
from polytag_training.corpora.archives import Archives
from polytag_training.corpora.chunks import chunk_tags
from polytag_training.corpora.conllu import paragraphs, read_conllu
from polytag_training.corpora.skeletons import add_skeleton, read_skeletons
from polytag_training.corpora.trees import Tree, parse_trees
from polytag_training.data.examples import Passage, Sentence, spans_of

# MASC has no official split. These documents (news, travel, a letter, speech) are kept for dev.
MASC_DEV = {"Article247_327", "Article247_3500", "Article247_66", "HistoryJerusalem", "110CYL068",
            "PolkMaria"}  # fmt: skip
_MASC_BROKEN = {("lw1", 26), ("Day3PMSession", 29)}  # sentences whose skeletons are malformed
# Only genres and documents under licences that allow commercial use.
_GUM_GENRES = {
    "gum": ("academic", "bio", "court", "interview", "news", "voyage"),
    "gum-extra": ("speech", "textbook", "vlog"),
}
_CRAFT_ARTICLES = """
    14737183 15314655 15314659 15320950 15328533 15328538 15345036 15492776 15550985 15560850
    15588329 15615595 15619330 15630473 15676071 15760270 15819996 15836427 15850489 15876356
    15882093 15921521 15938754 16026622 16098226 16103912 16109169 16110338 16121255 16121256
    16216087 16255782 16279840 16362077 16410827 16433929 16462940 16504143 16504174 16507151
    16539743 16579849 16611361 16628246 16670015 16700629 16787536 16800892 16968134 17002498
    17020410 17022820 17029558 17078885 17083276 17194222 17201918 17206865 17244351 17425782
    17447844 17465682 17503968 17565376 17608565 17677002 17696610
"""


def read_masc(archives: Archives) -> Iterator[tuple[str, list[Passage]]]:
    trees = archives.read("masc", "*/MASC-3.0.0/original-annotations/Penn_Treebank/*.mrg*")
    trees = {PurePosixPath(path).name.split(".mrg")[0]: text for path, text in trees.items()}
    splits: dict[str, list[Passage]] = {"train": [], "dev": []}
    for path, text in archives.read("propbank-skeletons", "data/oanc/masc/*.gold_skel").items():
        name = PurePosixPath(path).stem
        if name.startswith("wsj") or name not in trees:
            continue
        pairs = zip(parse_trees(trees[name]), read_skeletons(text), strict=True)
        for number, (tree, rows) in enumerate(pairs):
            if (name, number) in _MASC_BROKEN:
                continue
            sentence = _sentence(tree)
            add_skeleton(sentence, rows)
            tags = sentence.layers["xpos"]
            if "predicate" in sentence.layers:
                # Nouns and adjectives were not annotated, and some verbs were passed over.
                marked = {frame.token for frame in sentence.frames}
                for i, tag in enumerate(tags):
                    if i not in marked and tag.startswith(("NN", "JJ", "VB")):
                        sentence.layers["predicate"][i] = ""
            if kept := [i for i, tag in enumerate(tags) if tag not in ("SU", "CODE")]:
                splits["dev" if name in MASC_DEV else "train"].append([_keep(sentence, kept)])
    return ((f"masc.{split}", passages) for split, passages in splits.items())


def read_craft(archives: Archives) -> Iterator[tuple[str, list[Passage]]]:
    files = archives.read("craft", "structural-annotation/treebank/penn/*.tree")
    articles = [
        [[_sentence(tree)] for tree in parse_trees(text)]
        for path, text in files.items()
        if PurePosixPath(path).stem in _CRAFT_ARTICLES.split()
    ]
    yield "craft.dev", [passage for article in articles[:2] for passage in article]
    yield "craft.train", [passage for article in articles[2:] for passage in article]


def read_gum(archives: Archives) -> Iterator[tuple[str, list[Passage]]]:
    split_of: dict[str, str] = {}
    for section in archives.text("gum", "splits.md").split("\n## ")[1:]:
        split_of |= dict.fromkeys(re.findall(r"GUM_\w+", section), section.split()[0])
    corpora: dict[str, list[Passage]] = {}
    for archive, genres in _GUM_GENRES.items():
        for path, text in archives.read(archive, "dep/GUM_*.conllu").items():
            name = PurePosixPath(path).stem
            genre = name.split("_")[1]
            source = "".join(re.findall(r"meta::sourceURL = (.*)", text))
            closed = "oyez.org" in source or (genre == "textbook" and "openstax" not in source)
            if genre in genres and not closed:
                passages = paragraphs(read_conllu(text, path))
                corpora.setdefault(f"gum.{split_of[name]}.{genre}", []).extend(passages)
    return iter(corpora.items())


def _sentence(tree: Tree) -> Sentence:
    leaves = tree.leaves()
    words = [plain_form(leaf.word or "") or "?" for leaf in leaves]
    chunks = chunk_tags(tree)
    tags = [
        "IN" if leaf.label == "TO" and chunk.endswith("-PP") else leaf.label  # as EWT has it
        for leaf, chunk in zip(leaves, chunks, strict=True)
    ]
    tags = [tag.replace("SB-", "RB-") for tag in tags]  # square brackets are tagged as round ones
    return Sentence(words, {"xpos": tags, "chunk": chunks})


def _keep(sentence: Sentence, kept: list[int]) -> Sentence:
    """Drop markup tokens, reopening any span that began on one."""
    sentence = sentence.select(kept)
    sentence.layers["chunk"] = tags_of(spans_of(sentence.layers["chunk"]), len(kept))
    for frame in sentence.frames:
        frame.roles = tags_of(spans_of(frame.roles), len(kept))
    return sentence
