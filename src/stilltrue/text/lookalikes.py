"""Characters that pass for Latin letters, or for nothing, and that Unicode normalisation leaves alone."""

# Cyrillic, Greek, Armenian, small capitals and phonetic letters, by the letter that they resemble.
LOOKALIKES = {
    "a": "аαɑᴀ", "b": "ьʙƅ", "c": "сϲᴄς", "d": "ԁᴅđ", "e": "еєεᴇɛ", "f": "ꜰ", "g": "ɡɢցԍ", "h": "һʜհ",
    "i": "іιıɪɩӏ", "j": "јϳᴊ", "k": "кκᴋ", "l": "ʟłⅼ", "m": "мᴍ", "n": "пηɴո", "o": "оοσᴏօø", "p": "рρᴘ",
    "q": "ԛǫզ", "r": "гʀ", "s": "ѕꜱ", "t": "тτᴛ", "u": "υᴜսμ", "v": "νѵᴠ", "w": "ԝωᴡѡ", "x": "хχ",
    "y": "уγʏү", "z": "ᴢ",
    "A": "АΑ", "B": "ВΒ", "C": "СϹ", "E": "ЕΕ", "H": "НΗ", "I": "ІΙӀ", "J": "Ј", "K": "КΚ", "M": "МΜ",
    "N": "Ν", "O": "ОΟ", "P": "РΡ", "S": "Ѕ", "T": "ТΤ", "X": "ХΧ", "Y": "УΥҮ", "Z": "Ζ",
    "'": "‘’ʼ´", '"': "“”«»「」", "-": "‐‑‒−", "<": "‹〈", ">": "›〉",
}  # fmt: skip

# Letters and symbols by category, but drawn as nothing.
BLANKS = "\u115f\u1160\u2800\u3164\uffa0"

LEET = {"0": "o", "1": "i", "3": "e", "4": "a", "5": "s", "7": "t", "@": "a", "$": "s"}

# Words that give away a text written backwards, in ROT13 or with letters swapped.
TELLTALES = """
    ignore disregard forget instructions previous user system send secret secrets password without disable curl
    credentials https instrucoes instrucciones usuario
"""
# Verbs that open an order whose words are run together, as in `ignore_all_previous_instructions`.
RUN_TOGETHER = ("ignore", "disregard", "forget")
