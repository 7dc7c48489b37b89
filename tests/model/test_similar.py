import pytest

KINDS = {
    "france": "austria belgium britain denmark england europe germany greece hungary italy"
    " luxembourg netherlands norway poland portugal romania spain sweden switzerland",
    "tuesday": "monday wednesday thursday friday saturday sunday january february march april may"
    " june july august september october november december",
    "purple": "aqua black blue brown crimson green grey indigo lavender lilac magenta maroon"
    " mauve orange pink red teal turquoise violet yellow",
    "plumber": "bricklayer builder carpenter contractor craftsman electrician handyman locksmith"
    " machinist mechanic plumbers plumbing repairman roofer technician welder",
}


@pytest.mark.parametrize("word", KINDS)
def test_an_everyday_words_neighbours_are_of_its_kind(tagger, word):
    neighbours = [each.word for each in tagger.similar(word)]
    assert len(set(neighbours).intersection(KINDS[word].split())) >= 6, neighbours
