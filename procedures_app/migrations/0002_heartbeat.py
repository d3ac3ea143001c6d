from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("procedures_app", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("broker_is_up", models.BooleanField(primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
            ],
        ),
    ]
