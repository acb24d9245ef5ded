from stilltrue.cli import main

main()
