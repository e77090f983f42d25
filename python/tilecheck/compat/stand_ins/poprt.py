import sys

from tilecheck.compat import poprt

sys.modules.update({__name__: poprt, "poprt.compiler": poprt.compiler, "poprt.runtime": poprt.runtime})
