from io import StringIO

from django.core.management import call_command


def proclib(*arguments):
    """What the command wrote to standard output."""
    output = StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()
