"""A small parallel corpus, in which some English words share their translations."""

import random
from itertools import product

SUBJECTS = [
    ("man", "Mann", "homme"),
    ("teacher", "Lehrer", "professeur"),
    ("doctor", "Arzt", "médecin"),
    ("physician", "Arzt", "médecin"),
]
VERBS = [("bought", "kaufte", "acheta"), ("purchased", "kaufte", "acheta"), ("saw", "sah", "vit")]
ADJECTIVES = [
    ("big", "großen", "grand"),
    ("large", "großen", "grand"),
    ("enormous", "großen", "grand"),
    ("red", "roten", "rouge"),
    ("", "", ""),
]
OBJECTS = [
    ("car", "Wagen", "véhicule"),
    ("automobile", "Wagen", "véhicule"),
    ("garden", "Garten", "jardin"),
    ("dog", "Hund", "chien"),
]


def sentences():
    """(English, German, French)."""
    rows = []
    for subject, verb, adjective, thing in product(SUBJECTS, VERBS, ADJECTIVES, OBJECTS):
        article = "an" if (adjective[0] or thing[0])[0] in "aeiou" else "a"
        texts = (
            f"The {subject[0]} {verb[0]} {article} {adjective[0]} {thing[0]}.",
            f"Der {subject[1]} {verb[1]} einen {adjective[1]} {thing[1]}.",
            f"Le {subject[2]} {verb[2]} un {adjective[2]} {thing[2]}.",
        )
        rows.append([" ".join(text.split()) for text in texts])
    random.Random(0).shuffle(rows)
    return rows


def write_corpora(folder):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / "en-de.tsv", folder / "en-fr.tsv"]
    for column, path in enumerate(paths, 1):
        path.write_text("".join(f"{row[0]}\t{row[column]}\n" for row in sentences()), "utf-8")
    return paths
