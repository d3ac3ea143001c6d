from typing import Any

from django.db import migrations


def empty_the_index(apps: Any, editor: Any) -> None:
    """Its terms are made in another way now. The worker fills it again."""
    apps.get_model("procedures_app", "RunTerms").objects.using(editor.connection.alias).all().delete()


class Migration(migrations.Migration):
    dependencies = [("procedures_app", "0039_one_name_for_the_matched_procedure")]

    operations = [migrations.RunPython(empty_the_index, migrations.RunPython.noop)]
