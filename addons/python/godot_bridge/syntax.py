"""Facts about Python's syntax that the language, its colours and its templates share."""

INDENT = "    "
CONTROL_FLOW = {
    *("if", "elif", "else", "match", "case", "for", "while", "break", "continue"),
    *("await", "return", "yield", "pass", "try", "except", "finally", "raise"),
}
