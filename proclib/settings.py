"""Every setting has a default that works on one machine. docs/configuration.md lists them."""

from pathlib import Path

import environ
from platformdirs import user_data_path

from procedures_app.core import limits

env = environ.Env()
_PACKAGE = Path(__file__).resolve().parent

PROCLIB_HOME = Path(env.str("PROCLIB_HOME", "") or user_data_path("proclib")).expanduser().resolve()
SECRET_KEY = env.str("PROCLIB_SECRET_KEY", "")
DEBUG = env.bool("PROCLIB_DEBUG", False)
ALLOWED_HOSTS = env.list("PROCLIB_ALLOWED_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])

PROCLIB_EMBEDDED_DATABASE = not env.str("DATABASE_URL", "")
DATABASES = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": PROCLIB_HOME / "library.sqlite3"}
    if PROCLIB_EMBEDDED_DATABASE
    else env.db("DATABASE_URL")
}
DATABASES["default"]["CONN_MAX_AGE"] = None
if "sqlite" in str(DATABASES["default"]["ENGINE"]):
    # A deferred transaction fails at once when it meets another writer; an immediate one waits its turn.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

PROCLIB_JOB_LEASE_SECONDS = env.float("PROCLIB_JOB_LEASE_SECONDS", 120)
PROCLIB_USE_BATCH_SECONDS = 0.5

INSTALLED_APPS = [
    "proclib",
    "procedures_app",
    "orgchart",
    "unfold",
    "unfold.contrib.simple_history",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "simple_history",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
ROOT_URLCONF = "proclib.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # In a clone the templates are beside this package; in a wheel they are inside it, where APP_DIRS finds them.
        "DIRS": [] if (_PACKAGE / "templates").is_dir() else [_PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # No collectstatic step.
TIME_ZONE = env.str("PROCLIB_TIME_ZONE", "UTC")
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "procedures_app.api.rest.openapi.Schema",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Procedure Library",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    "POSTPROCESSING_HOOKS": [],
}
