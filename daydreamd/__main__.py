from daydreamd.cli import main

main()
