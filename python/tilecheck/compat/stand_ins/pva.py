import sys

from tilecheck.compat import pva

sys.modules[__name__] = pva
