"""What stands under a clause's highlights, read without the code that places them."""

import re
import unicodedata

import pypdfium2


def letters(text):
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", text).lower())


def highlighted(file, pages):
    """What PDFium itself reads under the boxes."""
    lines = []
    with pypdfium2.PdfDocument(file) as document:
        for marked in pages:
            page = document[marked.number - 1]
            text, (left, _, right, top) = page.get_textpage(), page.get_bbox()
            scale = (right - left) / marked.width
            for box in [*marked.lead_in, *marked.text]:
                x0, y0, x1, y1 = (side * scale for side in box)
                # The middle of the line, which no letter of the line above hangs into.
                y = top - (y0 + y1) / 2
                lines.append(text.get_text_bounded(left + x0, y - 2, left + x1, y + 2))
    return letters("".join(lines))
