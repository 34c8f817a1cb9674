from paraph.cli.app import main

main()
