from phraseloom.cli import main

main()
