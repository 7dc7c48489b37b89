"""What each label means, in plain words."""


def _table(text: str) -> dict[str, str]:
    entries = (entry.strip().partition(" ") for entry in text.split(";"))
    return {label: " ".join(gloss.split()) for label, _, gloss in entries}


PENN_TAGS = _table("""
    CC coordinating conjunction; CD number; DT determiner; EX existential "there"; FW foreign word;
    IN preposition or subordinating conjunction; JJ adjective; JJR comparative adjective;
    JJS superlative adjective; LS list marker; MD modal verb; NN singular or mass noun;
    NNS plural noun; NNP singular proper noun; NNPS plural proper noun; PDT predeterminer;
    POS possessive ending; PRP personal pronoun; PRP$ possessive pronoun; RB adverb;
    RBR comparative adverb; RBS superlative adverb; RP particle; SYM symbol; TO infinitival "to";
    UH interjection; VB verb, base form; VBD verb, past tense; VBG verb, -ing form;
    VBN verb, past participle; VBP verb, present, not third person singular;
    VBZ verb, present, third person singular; WDT wh-determiner; WP wh-pronoun;
    WP$ possessive wh-pronoun; WRB wh-adverb; ADD web or email address; AFX detached affix;
    GW part of a wrongly split word; HYPH hyphen; NFP emoticon or decorative punctuation;
    XX unknown; $ currency sign; . sentence-final punctuation; , comma or like mark;
    : colon or dash; `` opening quote; '' closing quote;
    -LRB- opening bracket; -RRB- closing bracket
""")
UNIVERSAL_TAGS = _table("""
    ADJ adjective; ADP adposition; ADV adverb; AUX auxiliary or copula;
    CCONJ coordinating conjunction; DET determiner; INTJ interjection; NOUN noun; NUM number;
    PART particle; PRON pronoun; PROPN proper noun; PUNCT punctuation;
    SCONJ subordinating conjunction; SYM symbol; VERB verb; X other
""")
CHUNKS = _table("""
    NP noun phrase; VP verb group; PP preposition; SBAR subordinator; ADJP adjective phrase;
    ADVP adverb phrase; PRT verb particle; CONJP conjunction of several words; INTJ interjection;
    LST list marker
""")
ENTITIES = _table("""
    PERSON person, real or fictional; NORP nationality, religious or political group;
    FAC building, road, airport or other facility; ORG company, agency or institution;
    GPE country, state or city; LOC other place, such as a region, mountain or sea;
    PRODUCT vehicle, device, food or other product; EVENT named war, storm, contest or other event;
    WORK_OF_ART title of a book, song or film; LAW named law or treaty; LANGUAGE named language;
    DATE date or period; TIME time shorter than a day; PERCENT percentage; MONEY amount of money;
    QUANTITY measurement; ORDINAL rank, such as "first"; CARDINAL other number
""")
MODIFIERS = _table("""
    ARGM-TMP time; ARGM-LOC place; ARGM-MNR manner; ARGM-CAU cause; ARGM-PRP purpose;
    ARGM-DIR direction; ARGM-GOL goal or beneficiary; ARGM-EXT extent; ARGM-COM companion;
    ARGM-NEG negation; ARGM-MOD modal; ARGM-DIS discourse marker; ARGM-ADV circumstance;
    ARGM-ADJ description; ARGM-PRD secondary predicate; ARGM-REC reflexive or reciprocal;
    ARGM-LVB light verb; ARGM-PRR what the light verb stands for; ARGM-CXN part of a construction
""")
_CORE_ROLES = _table("""
    V predicate; ARG0 agent, causer or experiencer; ARG1 patient or theme;
    ARG2 instrument, beneficiary or attribute; ARG3 starting point, beneficiary or attribute;
    ARG4 end point; ARG5 further numbered role; ARGA secondary agent; ARG1-DSP direct speech
""")
RELATIONS = _table("""
    root main word of the sentence; nsubj subject; nsubj:pass subject of a passive;
    nsubj:outer subject of "be" before a clause; csubj clause as subject;
    csubj:pass clause as subject of a passive;
    csubj:outer clause as subject of "be" before a clause;
    obj direct object; iobj indirect object; ccomp complement clause with its own subject;
    xcomp complement that borrows its subject; obl noun phrase that modifies a verb or adjective;
    obl:agent agent of a passive; obl:unmarked time or measure with no preposition;
    advcl adverbial clause; advcl:relcl relative clause about a whole clause; advmod adverb;
    vocative person addressed; expl empty "it" or "there"; dislocated phrase set outside its clause;
    discourse interjection or emoticon; aux auxiliary verb; aux:pass auxiliary of a passive;
    cop "be" as a linking verb; mark word that opens a subordinate clause;
    nmod noun phrase that modifies a noun; nmod:poss possessor;
    nmod:desc title or the like in a name;
    nmod:unmarked modifier of a noun with no preposition; appos second name for the same thing;
    nummod number that counts a noun; amod adjective that modifies a noun;
    acl clause that modifies a noun; acl:relcl relative clause; det determiner;
    det:predet word before a determiner, such as "all"; case preposition or possessive ending;
    compound part of a compound; compound:prt particle of a phrasal verb;
    flat later word of a name; fixed later word of a set phrase; conj later item of a coordination;
    cc coordinating conjunction; cc:preconj "both", "either" or "neither";
    list later item of a loose list; parataxis clause set beside another;
    orphan phrase whose verb is left out; goeswith later part of a wrongly split word;
    reparandum false start; punct punctuation; dep unspecified relation
""")
_BY_LAYER = {
    "xpos": PENN_TAGS,
    "upos": UNIVERSAL_TAGS,
    "chunk": CHUNKS,
    "ner": ENTITIES,
    "role": _CORE_ROLES | MODIFIERS,
    "relation": RELATIONS,
}
_LINKS = {"C-": "continuation of", "R-": "pronoun that refers to"}


def gloss(layer: str, label: str) -> str:
    """A label from a user's own data is its own gloss."""
    if layer == "role" and label[:2] in _LINKS:
        return f"{_LINKS[label[:2]]}: {gloss(layer, label[2:])}"
    return _BY_LAYER.get(layer, {}).get(label, label)
