import re

from evosmith.errors import missing_extra


def test_a_missing_extra_names_a_command_for_those_with_a_clone_and_those_without():
    commands = re.findall("pip install (.*)", str(missing_extra("bbob", "BBOB")))
    assert [re.sub(r">=[\d.]+", "", command) for command in commands] == ['".[bbob]"', '"ioh"']
