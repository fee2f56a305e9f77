"""TRANSITIONAL: run /tmp/team/fix-imports."""


def __getattr__(name):  # type: ignore[no-untyped-def]
    import importlib

    for module in ["programs.recipe.factories"] if name[0] != "_" else []:
        if hasattr(found := importlib.import_module(f"boss_core.{module}"), name):
            return getattr(found, name)
    raise AttributeError(name)
