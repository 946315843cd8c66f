"""The textures that a test's `texture` commands make."""

from collections.abc import Callable, Sequence

from .gl_state import Texture, Vector

RED, GREEN, BLUE, WHITE = WHEEL = ((1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1))
YELLOW, MAGENTA, CYAN, BLACK = (1, 1, 0, 1), (1, 0, 1, 1), (0, 1, 1, 1), (0, 0, 0, 1)


def texels(width: int, height: int, depth: int, color: Callable[[int, int, int], Vector]) -> tuple[Vector, ...]:
    return tuple(color(x, y, z) for z in range(depth) for y in range(height) for x in range(width))


def quadrants(width: int, height: int) -> Texture:
    return Texture("2D", width, height, 1,
                   (texels(width, height, 1, lambda x, y, _: WHEEL[(x >= width // 2) + 2 * (y >= height // 2)]),))


def strip() -> Texture:
    return Texture("1D", 4, 1, 1, (WHEEL,))


def cube_of_colors() -> Texture:
    return Texture("3D", 2, 2, 2, ((*WHEEL, YELLOW, MAGENTA, CYAN, BLACK),), wrap_r="clamp_to_edge")


def layers(target: str, width: int, height: int, count: int) -> Texture:
    return Texture(target, width, height, count, (texels(width, height, count, lambda x, y, z: WHEEL[z % 4]),))


def mipmaps() -> Texture:
    levels = tuple((color,) * (8 >> level) ** 2 for level, color in enumerate(WHEEL))
    return Texture("2D", 8, 8, 1, levels, min="nearest_mipmap_nearest")


def tiles(width: int, height: int, tile_width: int, tile_height: int, colors: Sequence[Vector]) -> Texture:
    """Repeats two by two tiles of four colours."""
    level = texels(width, height, 1, lambda x, y, _: colors[x // tile_width % 2 + y // tile_height % 2 * 2])
    return Texture("2D", width, height, 1, (level,),
                   wrap_s="clamp_to_border", wrap_t="clamp_to_border", border_color=RED)


def depth_ramp(target: str, width: int, height: int, count: int) -> Texture:
    level = texels(width, height, count, lambda x, y, z: (x / max(width - 1, 1),))
    return Texture(target, width, height, count, (level,), shadow=True)
