from layoutkit_fle.cli import main

main()
