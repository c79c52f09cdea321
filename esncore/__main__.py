from esncore.cli import main

main()
