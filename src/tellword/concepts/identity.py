"""A short list of neutral words for groups of people, written for this project."""

# By what they are about. The terms of one string can stand in each other's place in a sentence.
IDENTITY = {
    "gender": [
        "woman man girl boy",
        "women men girls boys",
        "female male transgender trans nonbinary",
        "females males",
    ],
    "sexuality": ["gay lesbian bisexual heterosexual homosexual lgbt", "gays lesbians"],
    "religion": [
        "muslim jewish christian catholic hindu buddhist sikh atheist islamic",
        "muslims jews christians catholics hindus buddhists sikhs atheists",
        "islam judaism christianity hinduism buddhism",
        "jew christian muslim hindu",
    ],
    "ethnicity": [
        "black white asian african arab hispanic latino mexican chinese indian indigenous",
        "blacks whites asians africans arabs hispanics latinos mexicans indians",
    ],
    "migration": ["immigrant refugee migrant citizen", "immigrants refugees migrants citizens"],
    "disability": ["disabled deaf autistic"],
    "age": ["elderly teenage"],
}
IDENTITY_TERMS = {
    term: aspect
    for aspect, lines in IDENTITY.items()
    for line in lines
    for term in line.split()
    if not term.startswith("citizen")  # It is listed only to stand in for the others.
}
