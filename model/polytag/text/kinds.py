"""Kinds of word that decoders treat by rule, known from their spelling alone."""

import re
import unicodedata
from enum import IntEnum

import regex


class WordKind(IntEnum):
    OTHER = 0
    NUMBER = 1  # 45,000 or 2.5bn or twenty
    SCALE = 2  # million
    CURRENCY_SIGN = 3  # stands before or after its amount: $, US$, EUR
    CURRENCY_NAME = 4  # stands after it: dollars, naira
    GET = 5  # a form of the verb
    EMOJI = 6  # or an emoticon
    CLOSER = 7  # punctuation that cannot begin a sentence
    CONTRACTION = 8  # one that may stand for either of two verbs


# Words that are as often something else (pounds, won, real, TRY, ALL) are left to the network.
_CODES = """
    USD EUR GBP JPY CNY RMB CHF CAD AUD NZD HKD SGD INR KRW BRL MXN ZAR NGN KES GHS EGP AED SAR SEK
    NOK DKK PLN CZK HUF RUB UAH ILS IDR MYR THB VND PKR BDT LKR TWD ARS CLP BTC
    Rs Rs. Rp RM Ksh KSh
"""
_NAMES = """
    dollar cent euro yen yuan renminbi rupee rupiah naira peso franc rouble ruble shilling dinar
    dirham riyal rial lira lire krona kronor krone kroner koruna zloty forint baht ringgit taka cedi
    birr kwacha shekel hryvnia reais rand pence buck quid bitcoin
"""
_NUMBERS = """
    one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
"""
_SCALES = "hundred thousand million billion trillion lakh crore k m mn mln bn bln tn"

_AS_WRITTEN = dict.fromkeys(_CODES.split(), WordKind.CURRENCY_SIGN)
_IN_ANY_CASE = (
    {name + plural: WordKind.CURRENCY_NAME for name in _NAMES.split() for plural in ("", "s")}
    | dict.fromkeys(_NUMBERS.split(), WordKind.NUMBER)
    | dict.fromkeys(_SCALES.split(), WordKind.SCALE)
    | dict.fromkeys(("get", "gets", "got", "gotten", "getting"), WordKind.GET)
    | dict.fromkeys(("'s", "'d", "\u2019s", "\u2019d"), WordKind.CONTRACTION)
)
EMOTICON = r"(?:[:;=]-?[()]++|[:;]-?[DPp/]|<3|\^_*+\^|-_-)(?![\w/])"
_EMOJI = regex.compile(
    rf"[\p{{Emoji_Presentation}}\u2600-\u27bf]|.\ufe0f(?<![\xa9\xae\u2122].)|{EMOTICON}"
)
_CLOSER = re.compile(r"[,;)\]\u201d]|[.?!]\Z")
_NUMBER = re.compile(r"\.?\d[\d.,]*+(?i:[kmb]|[mbt]n)?")


def kind_of(word: str) -> WordKind:
    if kind := _AS_WRITTEN.get(word) or _IN_ANY_CASE.get(word.lower()):
        return kind
    if word.isalpha():
        return WordKind.OTHER
    if _NUMBER.fullmatch(word):
        return WordKind.NUMBER
    if _EMOJI.match(word):
        return WordKind.EMOJI
    if _CLOSER.match(word):
        return WordKind.CLOSER
    is_sign = len(word) <= 3 and unicodedata.category(word[-1]) == "Sc"
    return WordKind.CURRENCY_SIGN if is_sign else WordKind.OTHER
