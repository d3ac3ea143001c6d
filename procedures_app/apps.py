from django.apps import AppConfig


class ProceduresConfig(AppConfig):
    name = "procedures_app"
    verbose_name = "Procedures"

    def ready(self) -> None:
        from orgchart.append_only import AppendOnly

        versions = AppendOnly("procedures_app.ProcedureVersion", erasable="text", unique=("procedure_id", "number"))
        versions.install_after_migrations(self)
