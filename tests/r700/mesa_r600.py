"""Mesa's r600 driver, running on a card made of the simulator (radeon.h)."""

from tests.paths import BUILD

CARD = BUILD / "lib" / "libr700_radeon.so"
MODELS = ("RV730", "RV770", "RV670")


def environment(model: str, second_optimiser: bool = False) -> dict[str, str]:
    if not CARD.exists():
        raise SystemExit(f"{CARD} is missing: install libdrm-dev, and build with -DSWIZZLE_TESTS=ON")
    return {
        "LD_PRELOAD": str(CARD), "R700_MODEL": model,
        "MESA_LOADER_DRIVER_OVERRIDE": "r600", "MESA_SHADER_CACHE_DISABLE": "true",
        "R600_DEBUG": "notiling,nohyperz,nodma" + (",nirsb" if second_optimiser else ""),
        # The driver has GLSL 1.50 and 3.30 in the core profile alone, and the sets are compiled in one context.
        "MESA_GL_VERSION_OVERRIDE": "3.3COMPAT", "MESA_GLSL_VERSION_OVERRIDE": "330",
        # If the driver does not start, no software renderer may take its place.
        "GALLIUM_DRIVER": "none",
    }
