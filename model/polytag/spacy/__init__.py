"""A spaCy component, `nlp.add_pipe("polytag")`, that annotates spaCy's own tokens."""

from polytag.spacy.component import Component, make_component
from polytag.spacy.frames import Argument, Frame
from polytag.spacy.triples import Participant, Triple

__all__ = ["Argument", "Component", "Frame", "Participant", "Triple", "make_component"]
