"""Every setting has a default that works on one machine. docs/configuration.md lists them."""

from pathlib import Path

import environ
from django.utils.functional import SimpleLazyObject

from procedures_app.core import limits
from proclib import environment, login_settings
from proclib.admin_settings import *  # noqa: F403
from proclib.login_settings import *  # noqa: F403

env = environ.Env()  # For settings modules that extend this one.
_PACKAGE = Path(__file__).resolve().parent

PROCLIB_HOME = environment.home()
# Lazy, so that a command which signs nothing needs no home.
SECRET_KEY = environment.secret("PROCLIB_SECRET_KEY") or SimpleLazyObject(
    lambda: environment.stored_secret_key(PROCLIB_HOME)
)
DEBUG = environment.flag("PROCLIB_DEBUG", False)
ALLOWED_HOSTS = [
    *environment.text("PROCLIB_ALLOWED_HOSTS").replace(",", " ").split(),
    "localhost",
    "127.0.0.1",
    "[::1]",
]
PROCLIB_ADMIN_EMAIL = environment.text("PROCLIB_ADMIN_EMAIL", "admin@example.com")

PROCLIB_PUBLIC_URL = environment.web_address("PROCLIB_PUBLIC_URL")
PROCLIB_RATE_LIMIT = environment.whole_number("PROCLIB_RATE_LIMIT", 0, 0, 10_000_000)
PROCLIB_METRICS_TOKEN = environment.secret("PROCLIB_METRICS_TOKEN").strip()
PROCLIB_WEBHOOK_ALLOWED_HOSTS = environment.text("PROCLIB_WEBHOOK_ALLOWED_HOSTS").lower().replace(",", " ").split()

PROCLIB_HTTPS = environment.flag("PROCLIB_HTTPS", False)
if PROCLIB_HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^health$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading, bind other sites too: they are for the domain's owner to set at the proxy.
    SILENCED_SYSTEM_CHECKS = [*login_settings.SILENCED_SYSTEM_CHECKS, "security.W005", "security.W021"]

PROCLIB_EMBEDDED_DATABASE = not environment.text("DATABASE_URL")
DATABASES = {"default": environment.database(PROCLIB_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

PROCLIB_BROKER_URL = environment.text("CELERY_BROKER_URL")
PROCLIB_QUEUE = environment.text("PROCLIB_QUEUE", "proclib")
PROCLIB_JOB_LEASE_SECONDS = environment.seconds("PROCLIB_JOB_LEASE_SECONDS", 120)
PROCLIB_TRACE_QUIET_SECONDS = environment.seconds("PROCLIB_TRACE_QUIET_SECONDS", 10)
PROCLIB_USE_BATCH_SECONDS = 0.5
PROCLIB_EMBEDDING_MODEL = environment.text("PROCLIB_EMBEDDING_MODEL", "Xenova/all-MiniLM-L6-v2")
PROCLIB_LLM_BASE_URL = environment.text("PROCLIB_LLM_BASE_URL")
PROCLIB_LLM_MODEL = environment.text("PROCLIB_LLM_MODEL")
PROCLIB_LLM_API_KEY = environment.secret("PROCLIB_LLM_API_KEY")
PROCLIB_LLM_TIMEOUT = environment.seconds("PROCLIB_LLM_TIMEOUT", 300)
PROCLIB_BRIEF_SIZE = environment.whole_number("PROCLIB_BRIEF_SIZE", 48_000, 8_000, 1_000_000)

INSTALLED_APPS = [
    "proclib",
    "procedures_app",
    "orgchart",
    "unfold",
    "django.contrib.admin.apps.SimpleAdminConfig",  # urls.py loads the pages, so commands start without them.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "simple_history",
    "axes",
    *login_settings.SIGN_ON_APPS,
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
    *login_settings.SIGN_ON_MIDDLEWARE,
    "axes.middleware.AxesMiddleware",
]
if "postgresql" in DATABASES["default"]["ENGINE"]:
    MIDDLEWARE.insert(0, "proclib.stalls.EndStalledRequests")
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
TIME_ZONE = environment.text("PROCLIB_TIME_ZONE", "UTC")
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES

PROCLIB_LOG_FORMAT = environment.one_of("PROCLIB_LOG_FORMAT", ["text", "json"])
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {"()": "proclib.logs.formatter", "log_format": PROCLIB_LOG_FORMAT, "is_discreet": not DEBUG}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # A refusal is the caller's to see. Logging each would let anyone fill the disk.
    "loggers": {"django": {"handlers": [], "level": "WARNING"}, "django.request": {"level": "ERROR"}},
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["procedures_app.api.rest.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["procedures_app.api.rest.authentication.HasNeededPermission"],
    "DEFAULT_PARSER_CLASSES": ["procedures_app.api.rest.content.StorableJsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["procedures_app.api.rest.content.JsonRenderer"],
    "EXCEPTION_HANDLER": "procedures_app.api.rest.errors.exception_handler",
    "DEFAULT_SCHEMA_CLASS": "procedures_app.api.rest.openapi.Schema",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Procedure Library",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_AUTHENTICATION": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    "POSTPROCESSING_HOOKS": [],
}
