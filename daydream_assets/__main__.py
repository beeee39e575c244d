from daydream_assets.cli import main

main()
