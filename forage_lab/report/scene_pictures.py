"""Drawing a participant's screen as a picture, with no window."""

from functools import cache

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from forage_lab.scene import Circle, Picture, Rectangle, Scene, Size, Text


def draw_scene(scene: Scene, size: Size) -> Image.Image:
    """Stimuli have the window's own pixels. Text is in DejaVu Sans, so lines may break anew."""
    image = Image.new("RGB", size, scene.background)
    draw = ImageDraw.Draw(image)
    for shape in scene.shapes:
        match shape:
            case Rectangle(box, fill, outline, line):
                draw.rectangle(
                    (box.left, box.top, box.right, box.bottom), fill, outline, round(line)
                )
            case Circle(x, y, radius, fill, outline, line):
                draw.circle((x, y), radius, fill, outline, round(line))
            case Picture(_, box, render):
                left, top, width, height = map(round, box)
                picture = render().convert("RGBA").resize((width, height))
                image.paste(picture, (left, top), picture)
            case Text():
                _write(draw, shape)
    return image


def _write(draw: ImageDraw.ImageDraw, text: Text) -> None:
    box = text.box
    x = {"left": box.left, "center": box.x, "right": box.right}[text.align]
    anchor = {"left": "lm", "center": "mm", "right": "rm"}[text.align]
    for size in range(max(round(text.size), 1), 0, -1):
        font = _font(size, text.bold)
        lines = _wrapped(text.text, font, box.width)
        left, top, right, bottom = draw.multiline_textbbox((0, 0), lines, font)
        if right - left <= box.width and bottom - top <= box.height:
            break
    draw.multiline_text((x, box.y), lines, text.colour, font, anchor, align=text.align)


def _wrapped(text: str, font: ImageFont.FreeTypeFont, width: float) -> str:
    lines = []
    for paragraph in text.splitlines():
        first, *words = paragraph.split(" ")
        lines.append(first)
        for word in words:
            if font.getlength(f"{lines[-1]} {word}") <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
    return "\n".join(lines)


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    face = font_manager.FontProperties(family="DejaVu Sans", weight="bold" if bold else "normal")
    return ImageFont.truetype(str(font_manager.findfont(face)), size)
