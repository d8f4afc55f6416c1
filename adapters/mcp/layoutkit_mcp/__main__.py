from layoutkit_mcp.cli import main

main()
