"""How large an input may be. Each limit is well above what a counter produces."""

MAX_BYTES = 128 * 2**20  # an uncompressed colour A4 page at 600 dpi is 100 MiB
MAX_PIXELS = 64_000_000  # that page has 35 million, a phone's photo up to 50
MAX_PAGES = 100
MAX_FILE_PIXELS = 350_000_000  # of all pages together: ten at 600 dpi, or forty at 300
MAX_PDF_STREAM_BYTES = 16 * 2**20  # of a page's drawing instructions, unpacked; a dense form has under one
MAX_TRACE_BYTES = 16 * 2**20
MAX_SAMPLES = 120_000  # a minute of pen at 500 Hz is 30,000
MAX_NESTING = 32  # of XML elements, and of JSON arrays and objects
MAX_XML_PARTS = 100_000  # tags and attributes; Word writes some twenty for a stroke
MAX_JSON_VALUES = 1_500_000  # a sample takes five
MAX_LINE_LENGTH = 2_000  # characters in a table's row or an InkML point
