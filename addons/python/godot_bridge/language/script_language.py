"""Python as one of the engine's script languages."""

from godot import Script
from godot_bridge.language.extension import Extension
from godot_bridge.language.script_modules import read_source
from godot_bridge.language.script_resource import PythonScript


def _load_saved(script: PythonScript, again: bool) -> None:
    if script.path:
        script.source = read_source(script.path)
        script.load(again=again)


class PythonLanguage(Extension):
    name = "PythonLanguage"
    parent = "ScriptLanguageExtension"

    def _get_name(self) -> str:
        return "Python"

    def _get_type(self) -> str:
        return PythonScript.name

    def _get_extension(self) -> str:
        return "py"

    def _get_recognized_extensions(self) -> list[str]:
        return ["py"]

    def _create_script(self) -> Script:
        # The engine takes a bare pointer, so something must hold the script until it has a Ref.
        script: Script = PythonScript.create()
        self._newest_script = script
        return script

    def _reload_all_scripts(self) -> None:
        for script in PythonScript.living():
            _load_saved(script, again=False)

    def _reload_scripts(self, resources: list[Script], soft: bool) -> None:
        for script in filter(None, map(PythonScript.behind, resources)):
            # One that was only imported until now has no earlier text to compare with.
            _load_saved(script, again=True)
