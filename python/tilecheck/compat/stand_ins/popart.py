import sys

from tilecheck.compat import popart

sys.modules[__name__] = popart
