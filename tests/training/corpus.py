"""A tiny corpus from a toy grammar, in the layout and formats of the real repositories."""

import io
import tarfile
from random import Random

PEOPLE = ["Ada", "Bruno", "Chen", "Dara", "Emil"]
PLACES = ["Quito", "Accra", "Hanoi", "Perth"]
THINGS = ["kite", "lamp", "drum", "rope", "cart", "vase"]
ADJECTIVES = ["red", "old", "small"]
VERBS = {"painted": "paint", "bought": "buy", "lifted": "lift", "dropped": "drop"}
WORDS = [
    word.lower() for word in (*PEOPLE, *PLACES, *THINGS, *ADJECTIVES, *VERBS, "the", "in", ".")
]
_UPOS = {
    "NNP": "PROPN",
    "VBD": "VERB",
    "DT": "DET",
    "JJ": "ADJ",
    "NN": "NOUN",
    "IN": "ADP",
    ".": "PUNCT",
}


def sentence(random):
    """Rows of word, tag, parse bit, role bit and name tag."""
    rows = [
        (random.choice(PEOPLE), "NNP", "(TOP(S(NP*)", "(ARG0*)", "B-PER"),
        (random.choice(list(VERBS)), "VBD", "(VP*", "(V*)", "O"),
        ("the", "DT", "(NP*", "(ARG1*", "O"),
        *[(random.choice(ADJECTIVES), "JJ", "*", "*", "O")] * random.randint(0, 1),
    ]
    if random.random() < 0.5:
        rows.append((random.choice(THINGS), "NN", "*))", "*)", "O"))
    else:
        rows.append((random.choice(THINGS), "NN", "*)", "*)", "O"))
        rows.append(("in", "IN", "(PP*", "(ARGM-LOC*", "O"))
        rows.append((random.choice(PLACES), "NNP", "(NP*)))", "*)", "B-LOC"))
    return [*rows, (".", ".", "*))", "*", "O")]


def raw_text(seed, n_sentences):
    random = Random(seed)
    words = (row[0] for _ in range(n_sentences) for row in sentence(random))
    return " ".join(words).replace(" .", ".")


def repositories():
    """For each archive's name, its files by path."""
    frames = {f"frames/{lemma}.xml": _frame_file(lemma) for lemma in VERBS.values()}
    archives = {"ud-ewt": {}, "propbank-skeletons": {}, "propbank-frames-3.1": frames}
    for split, size in ("train", 200), ("dev", 80), ("test", 40):
        random = Random(split)
        conllu = skeleton = names = ""
        for number in range(size):
            rows = sentence(random)
            conllu += "# newpar\n" * (number % 3 == 0) + f"# sent_id = {split}-{number}\n"
            names += f"# sent_id = {split}-{number}\n"
            for i, (word, tag, parse, role, name) in enumerate(rows):
                lemma, space = VERBS.get(word, word), "SpaceAfter=No" if i == len(rows) - 2 else "_"
                head, relation, features = _arc(rows, i)
                cells = i + 1, word, lemma, _UPOS[tag], tag, features, head, relation, "_", space
                conllu += "\t".join(map(str, cells)) + "\n"
                roleset = f"{lemma}.0{1 + (rows[3][1] == 'JJ')}" if word in VERBS else "-"
                skeleton += f"doc {number} {i} [WORD] {tag} {parse} - {roleset} {role}\n"
                names += f"{i + 1}\t{word}\t{name}\n"
            conllu, skeleton, names = conllu + "\n", skeleton + "\n", names + "\n"
        archives["ud-ewt"][f"not-to-release/file-lists/files.{split}"] = f"toy/{split}.xml.conllu"
        archives["ud-ewt"][f"not-to-release/sources/toy/{split}.xml.conllu"] = conllu
        archives["propbank-skeletons"][f"data/google/ewt/toy/00/{split}.xml.gold_skel"] = skeleton
        uner = "uner-ewt-train" if split == "train" else "uner-ewt-dev-test"
        archives.setdefault(uner, {})[f"en_ewt-ud-{split}.iob2"] = names
    return archives


def _arc(rows, i):
    """A word's head, counted from 1, its relation and its features."""
    tags = [row[1] for row in rows]
    noun = tags.index("NN") + 1
    return {
        "NNP": (2, "obl" if i else "nsubj", "Number=Sing"),
        "VBD": (0, "root", "Mood=Ind|Tense=Past"),
        "DT": (noun, "det", "Definite=Def"),
        "JJ": (noun, "amod", "_"),
        "NN": (2, "obj", "Number=Sing"),
        "IN": (i + 2, "case", "_"),
        ".": (2, "punct", "_"),
    }[tags[i]]


def write_archive(path, files, top=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, f"w:{path.suffix[1:]}") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(top + name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))


def write_wordnet(folder):
    """Things are kinds of one thing, and places of another."""
    folder.mkdir()
    for word_class in "noun", "verb", "adj", "adv":
        for name in f"index.{word_class}", f"data.{word_class}", f"{word_class}.exc":
            (folder / name).touch()
    nouns = [(word.lower(), kind) for kind, words in enumerate((THINGS, PLACES)) for word in words]
    index = (f"{word} n 1 1 @ 1 0 {100 + i}\n" for i, (word, _) in enumerate(nouns))
    data = (
        f"{100 + i} 06 n 01 {w} 0 001 @ {kind} n 0000 | a gloss\n"
        for i, (w, kind) in enumerate(nouns)
    )
    (folder / "index.noun").write_text("".join(index))
    (folder / "data.noun").write_text("".join(data))


def _frame_file(lemma):
    rolesets = "".join(
        f'<roleset id="{lemma}.0{sense}"><aliases><alias pos="v">{lemma}</alias></aliases>'
        f'<roles><role n="0" descr="one who does {lemma}"/><role n="1" descr="thing"/>'
        "</roles></roleset>"
        for sense in (1, 2)
    )
    return f"<frameset><predicate>{rolesets}</predicate></frameset>"
