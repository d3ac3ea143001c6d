#!/usr/bin/env python
from proclib.cli import main

if __name__ == "__main__":
    main()
