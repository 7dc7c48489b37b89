"""The roleset table, from PropBank's frame files. Their example sentences are never read."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from xml.etree import ElementTree
from zlib import crc32

from polytag.bundle.lemmas import Lemmatizer
from polytag.bundle.rolesets import N_TRAIT_ROWS, N_TRAITS, Roleset, Rolesets
from polytag_training.data.examples import Sentence

_PARTICLES = "up out off on in down over back away through around along about to for with".split()
_N_RANKS = 4
_OTHER_PARTICLE = _N_RANKS + len(_PARTICLES)


def build_rolesets(
    frame_files: Iterable[str], sentences: Iterable[Sentence], lemmatize: Lemmatizer
) -> Rolesets:
    """A word's candidates are the rolesets that list it as an alias, and those seen with it."""
    meanings: dict[str, dict[str, str]] = {}
    traits: dict[str, tuple[int, ...]] = {}
    uses: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for text in frame_files:
        for element in ElementTree.fromstring(text).iter("roleset"):
            name = element.attrib["id"]
            meanings[name] = {
                f"ARG{role.attrib['n']}": " ".join(role.attrib["descr"].split())
                for role in element.iter("role")
                if role.attrib["n"].isdigit() and role.attrib["descr"].strip()
            }
            traits[name] = _traits(element)
            for alias in element.iter("alias"):
                word_class = alias.get("pos", "").upper()
                if word_class in ("V", "N", "J") and alias.text:
                    uses[word_class, alias.text.strip().lower().split("_")[0]][name] += 0
    for sentence in sentences:
        for frame in sentence.frames:
            word, tag = sentence.words[frame.token], frame.tag
            if tag[0] in "VNJ" and (frame.roleset in meanings or frame.roleset.endswith(".LV")):
                meanings.setdefault(frame.roleset, {})
                uses[tag[0], lemmatize(word, tag).lower()][frame.roleset] += 1

    rows = {name: row for row, name in enumerate(sorted(meanings))}
    candidates: dict[str, dict[str, tuple[int, ...]]] = {"V": {}, "N": {}, "J": {}}
    for (word_class, lemma), counts in sorted(uses.items()):
        ranked = sorted(counts, key=lambda name: ("_" in name, -counts[name], name[-2:], name))
        candidates[word_class][lemma] = tuple(
            number for rank, name in enumerate(ranked) for number in (rows[name], _kind(name, rank))
        )
    rolesets = [Roleset(name, meanings[name], traits.get(name, ())) for name in rows]
    return Rolesets(rolesets, candidates, _OTHER_PARTICLE + 1)


def _traits(roleset: ElementTree.Element) -> tuple[int, ...]:
    """They let a role head carry what it learned of "rise" over to "soar", which it never saw."""
    roles = {role.attrib["n"]: role for role in roleset.iter("role")}
    names = []
    for number in map(str, range(N_TRAITS // 2)):
        role = roles.get(number)
        link = None if role is None else role.find("vnrole")
        names.append(f"{number} is {'absent' if role is None else role.get('f', '').upper()}")
        names.append(f"{number} means {'' if link is None else link.get('vntheta', '').lower()}")
    return tuple(1 + crc32(name.encode()) % (N_TRAIT_ROWS - 1) for name in names)


def _kind(name: str, rank: int) -> int:
    particle = name.partition(".")[0].partition("_")[2]
    if not particle:
        return min(rank, _N_RANKS - 1)
    return _N_RANKS + _PARTICLES.index(particle) if particle in _PARTICLES else _OTHER_PARTICLE
