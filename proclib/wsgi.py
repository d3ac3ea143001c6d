import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from proclib.bodies import with_bounded_bodies

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "proclib.settings")
application = with_bounded_bodies(get_wsgi_application())
import_module(settings.ROOT_URLCONF)  # Now, so that the first request does not wait for it.
