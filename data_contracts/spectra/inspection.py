"""The ageing class that an inspection gives (Table 1 of the insulator paper)."""

import numpy as np
import pandas as pd

CLASSES = ("light", "medium", "severe")

# The table lists HC6 and HC7 under two classes and leaves gaps, so each finding has one class and the worst wins.
_CLASS_OF_WORD = {
    "hydrophobicity": {
        f"{scale}{grade}": rank for scale in ("hc", "wc", "") for grade, rank in enumerate([0, 0, 0, 1, 1, 2, 2], 1)
    },
    "gloss": {"glossy": 0, "reduced": 1, "lost": 1, "none": 1},
    "roughness": {"none": 0, "no": 0, "smooth": 0, "increased": 1, "high": 2},
    "chalking": {"none": 0, "no": 0, "slight": 1, "significant": 2, "severe": 2, "heavy": 2},
}
_MEDIUM_SHORE_A = (70, 80)
COLUMNS = (*_CLASS_OF_WORD, "hardness_shore_a")


def ageing_class(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The class of each row, missing without findings; and a complaint about each row with an unknown word.

    Such a word may stand for any class, so its row has none unless another finding is severe.
    """
    findings = rows.reindex(columns=COLUMNS)
    hardness = findings["hardness_shore_a"].where(findings["hardness_shore_a"].between(10, 100))
    is_past = [hardness > _MEDIUM_SHORE_A[1], hardness >= _MEDIUM_SHORE_A[0], hardness.notna()]
    worst = pd.Series(np.select(is_past, [2, 1, 0], np.nan), rows.index)
    complaint = pd.Series(index=rows.index, dtype="str")
    for name, classes in _CLASS_OF_WORD.items():
        words = findings[name].astype("str")
        words = words.mask(words.str.fullmatch(r"(?i)-+|n/?a", na=False))
        # Of a range such as HC3-HC4, the worse end counts.
        ranks = words.str.casefold().str.replace(r"^.*\d ?[-~/]|\.0$|[ -]", "", regex=True).map(classes).astype(float)
        choices = "HC1 to HC7" if name == "hydrophobicity" else ", ".join(classes)
        complaint = complaint.fillna((f'{name} cannot be "' + words + f'"; write {choices}').where(ranks.isna()))
        worst = np.fmax(worst, ranks)
    return worst.where(complaint.isna() | (worst == 2)).map(dict(enumerate(CLASSES))).astype("str"), complaint
