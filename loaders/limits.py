"""How much a source may hold. Each is far above real use, and stops a wrong file before it fills the memory."""

MAX_LINE = 1_000_000  # characters, in a line or in a quoted field
MAX_COLUMNS = 20_000  # a spreadsheet has 16,384
MAX_EXPANSION = 200  # unpacked bytes for each byte on disk; real tables have 3 to 30
ANY_EXPANSION = 50_000_000  # unpacked bytes that even the smallest file may have
MAX_RANKED = 1_000  # items in one ranked list
MAX_RANKED_CHOICES = 10_000_000  # choices that follow from the ranked lists of one table
