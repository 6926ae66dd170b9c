"""Writes small PDF files with text at given places."""

import zlib

HEIGHT = 800
WIDTH_OF_A_LETTER = 0.6  # in Courier, of its size


def text(x, y, words, size=8, bold=False, centred=False):
    """`y` runs down the page."""
    x -= centred * len(words) * size * WIDTH_OF_A_LETTER / 2
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return f"BT /F{bold:d} {size} Tf {x} {HEIGHT - y} Td ({escaped}) Tj ET\n"


def rule(y):
    return f"20 {HEIGHT - y} 750 0.5 re f\n"


PICTURE = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"
QUARTER_TURN = f"0 1 -1 0 {HEIGHT} 0 cm\n"


def pdf(*pages, shown=HEIGHT):
    """Each page is a list of drawing commands. It is cropped to the height that is `shown`."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/{}/Encoding/WinAnsiEncoding>>".format
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        content = zlib.compress("".join(page).encode("cp1252")).decode("latin-1")
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 800 {HEIGHT}]/Contents {len(objects) + 2} 0 R"
            f"/CropBox[0 {HEIGHT - shown} 800 {HEIGHT}]"
            f"/Resources<</Font<</F0 {font('Courier')}/F1 {font('Courier-Bold')}>>>>>>",
            f"<</Length {len(content)}/Filter/FlateDecode>>\nstream\n{content}\nendstream",
        ]
    body, offsets = "%PDF-1.4\n", ""
    for number, each in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    body += (
        f"xref\n0 {size}\n0000000000 65535 f \n{offsets}"
        f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    )
    return body.encode("latin-1")
