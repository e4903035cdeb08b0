"""Emoji, and faces that are typed as punctuation, as tokens.

A face is made of the signs at which texts are cut into words. So each one is first swapped for a
single stand-in character, and is swapped back once the text has been cut.
"""

import polars as pl

_PICTURE = r"[\p{Extended_Pictographic}☀-➿--[©®]--\p{N}]"
_SHADE = r"[\p{Emoji_Modifier}\ufe0f]*"
# A token leaves out a last skin tone, so that all thumbs are one token.
EMOJI = rf"\p{{Regional_Indicator}}{{2}}|{_PICTURE}(?:{_SHADE}\u200d{_PICTURE})*"
WRITTEN_EMOJI = rf"(?:{EMOJI}){_SHADE}"

# Each face as its token spells it, and how it may be typed. A nose or a doubled mouth makes no new
# face. \B and \b keep out the likes of "http://", "note:(a)" and "x<30".
_EYES = {":": "[:：]", ";": "[;；]", "=": "="}
_MOUTHS = {")": r"[)）]+\B", "(": r"[(（]+\B", "d": r"[dD]+\b", "p": r"[pP]\b"}
FACES = {
    eyes + mouth: (r"\B" if mouth.isalpha() else "") + f"{typed_eyes}-?{typed_mouth}"
    for eyes, typed_eyes in _EYES.items()
    for mouth, typed_mouth in _MOUTHS.items()
} | {
    ":'(": r":['’]-?\(+\B",
    ":')": r":['’]-?\)+\B",
    ":/": r"\B:-?/\B",
    ":|": r"\B:-?\|\B",
    ":o": r"\B:-?[oO]\b",
    "<3": r"\B<3+\b",
    "^_^": r"\^_*\^",
    "-_-": r"-_+-",
}
WRITTEN_FACE = "|".join(FACES.values())
_MAYBE_A_FACE = r"[:;=]['-]{0,2}(?:[()/|]|[dpo](?-u:\b)|dd)|<3|\^_*\^|-_+-"

# Unicode reserves these code points for a program's own use.
_STAND_INS = {face: chr(0xFDD8 + number) for number, face in enumerate(FACES)}
STAND_IN = r"[\ufdd8-\ufdef]"
FACE_OF = {stand_in: face for face, stand_in in _STAND_INS.items()}


def with_stand_ins(texts: pl.Series) -> pl.Series:
    """`texts` are normalised. Few have a face, so a quick pattern first picks out those."""
    if not len(rows := texts.str.contains(_MAYBE_A_FACE).arg_true()):
        return texts
    some = texts.gather(rows)
    for face, typed in FACES.items():
        if some.str.contains(typed.replace(r"\B", "").replace(r"\b", "")).any():
            some = some.str.replace_all(typed, f" {_STAND_INS[face]} ")
    return texts.clone().scatter(rows, some)


def is_symbol(tokens: pl.Series) -> pl.Series:
    """
    >>> is_symbol(pl.Series(["good", "🎉", ":)", "3"])).to_list()
    [False, True, True, False]
    """
    return tokens.is_in(list(FACES)) | tokens.str.contains(f"^(?:{EMOJI})$")
