"""Families of words: names, places, numbers and dates, identity terms, and subjects."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from tellword.concepts.dates import is_date
from tellword.concepts.identity import IDENTITY_TERMS
from tellword.concepts.space import Space
from tellword.concepts.storage import built_in

# Concepts of the built-in space, model-labelled from their top words. All others are of no family:
# they hold verbs, qualities, feelings, insults and abstract nouns.
_PROPER = {
    "names": "0 7 8 17 34 51 54 60 70 105 128 180 201 213 234 256 291 312 313 351 368 375 376 387 "
    "400 421 429 446 459 485 492 509 517 543 547 553 554 564 566 573 575 590 603 608 619 631 632 "
    "642 663 667 698 714 735 739 763 784 791 798 810 819 822 862 873 885 888 924 927 943 961 973 "
    "1017",
    "places": "25 86 120 123 125 127 155 203 216 271 322 362 377 464 481 484 514 542 557 571 596 "
    "658 659 660 662 688 758 780 811 823 854 860 880 894 898 918 921 934 985 1018",
}
SUBJECTS = {
    "Animals": "79 183 306 330 366 369 383 384 621 793 851 900 919 965",
    "Plants and farming": "276 339 718 865 883 964",
    "Food and drink": "45 74 177 272 320 390 445 645 665 715 777 890 982",
    "Clothes": "9 233 261 277 473 534 540 711",
    "Colours": "36 335",
    "The body": "94 314 346 386 569 716 929 991 1004",
    "Medicine": "90 163 385 426 671 686 759 771 849 926 932 951 954",
    "Family": "41 189 562 668 770 829 952",
    "Buildings and rooms": "2 108 148 315 354 430 454 458 504 505 510 511 589 737",
    "Household things": "40 91 442 585 612 653 743 1015",
    "Tools and machines": "12 196 199 243 280 728 738 909 957",
    "Materials": "43 47 149 607 618 725 808",
    "Jewels": "424 1021",
    "Vehicles": "72 111 137 209 275 289 349 392 435 745 767 794",
    "Land and water": "14 84 121 266 371 447 545 661 713 762 1013",
    "Weather": "48 503 729 857 1012",
    "Outer space": "325 582 615",
    "Science": "64 305 329 535 693 778 804 826 833 962",
    "Schools": "1 52 283 529 538 577 599 815",
    "Computers": "65 116 126 139 248 402 496 633 707 723 788 923",
    "Music": "147 249 754 912 914 936 1009",
    "Sport": "56 63 304 323 337 341 344 486 565 601 609 637 655 740 945",
    "Books, art and the media": "18 35 352 431 499 512 524 652 746 884 994",
    "Fantasy and horror": "124 231 244 253 574 947",
    "Religion": "39 76 210 394 436 830 933",
    "The military": "3 235 311 624 760 1006",
    "Weapons": "218 525 648 799",
    "Politics": "230 255 294 301 438 614 701 781 910 925 940 963 995 1023",
    "Law and crime": "518 916 1001",
    "Money and trade": "109 217 240 361 414 502 613 700 877 902 975 980",
    "Jobs": "26 134 259 393 742 801",
}
THINGS = {"names", "places", *SUBJECTS}
_SMALL_WORDS = 170  # The built-in space lists its words from the common to the rare.
_NUMBER = re.compile(r"\d+(?:s|st|nd|rd|th)?")


def families_of(words: Sequence[str], space: Space, share: float = 0.5) -> list[str | None]:
    """For each word: names, places, dates, numbers, identity, a key of `SUBJECTS`, or None.

    A word has a family if over `share` of its code lies in concepts that have one. A space that was
    built from the data starts with the built-in concepts, so this also holds in other languages.
    """
    english, groups, lang = built_in(), _PROPER | SUBJECTS, space.about.get("lang", "en")
    if not space.name.endswith("(from the data)"):
        space = english
    codes = space.codes_of(space.lookup(words))[:, : english.dims].power(2)
    concepts = np.zeros((english.dims, len(groups)), np.float32)
    for column, dims in enumerate(groups.values()):
        concepts[list(map(int, dims.split())), column] = 1
    masses = codes @ concepts
    has_family = masses.sum(axis=1) > share * np.maximum(codes.sum(axis=1), 1e-9)
    likeliest = np.array(list(groups))[masses.argmax(axis=1)].tolist()
    return [
        _listed(word, lang) or (family if is_clear else None)
        for word, family, is_clear in zip(words, likeliest, has_family, strict=True)
    ]


def are_small(words: Sequence[str]) -> bool:
    """Whether most of the first few are among the commonest words, which have no subject."""
    return 2 * sum("'" in word or word in _small_words() for word in words[:5]) > len(words[:5])


@cache
def _small_words() -> frozenset[str]:
    return frozenset(built_in().words.head(_SMALL_WORDS))


def _listed(word: str, lang: str) -> str | None:
    if word in IDENTITY_TERMS:
        return "identity"
    if is_date(word, lang):
        return "dates"
    return "numbers" if _NUMBER.fullmatch(word) else None
