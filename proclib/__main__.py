from proclib.cli import main

main()
