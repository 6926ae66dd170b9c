from whodoes.cli import main

main()
