"""`load_project` and `init_project`."""

from boundcalc._project.project import Project, load_project
from boundcalc._project.starter import init_project

__all__ = ["Project", "init_project", "load_project"]
