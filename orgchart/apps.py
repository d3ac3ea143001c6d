from django.apps import AppConfig


class OrgchartConfig(AppConfig):
    name = "orgchart"
    verbose_name = "People and access"

    def ready(self) -> None:
        from orgchart.append_only import AppendOnly

        AppendOnly("orgchart.AuditEvent").install_after_migrations(self)
